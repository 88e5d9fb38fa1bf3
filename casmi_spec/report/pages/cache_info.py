from casmi_spec.chem.cached import CacheInfo
from casmi_spec.core.errors import counted
from casmi_spec.report.page import Page, PageTable, Text


def page(result: CacheInfo) -> Page:
    held = f"{counted(sum(result.entries.values()), 'value')} in {result.bytes / 2**20:,.1f} MiB"
    limit = f"Past {result.limit_bytes / 2**20:,.0f} MiB, the oldest values are dropped."
    return Page.of(
        "Cache",
        [
            Text(f"The cache at {result.path} holds {held}.", "headline"),
            Text(limit if result.enabled else "It is switched off, so it is neither read nor written."),
            PageTable("", ["kind", "values"], list(result.entries.items()), name="entries"),
        ],
    )

from casmi_spec.chem.cached import CacheInfo
from casmi_spec.core.errors import counted
from casmi_spec.report.page import Page, PageTable, Text


def page(result: CacheInfo) -> Page:
    held = f"holds {counted(sum(result.entries.values()), 'value')} in {result.bytes / 2**20:,.1f} MiB"
    limit = f"When it grows past {result.limit_bytes / 2**20:,.0f} MiB, the oldest values are dropped."
    kinds = list(result.entries.items())
    return Page.of(
        "Cache",
        [
            Text(f"The cache at {result.path} {held if result.bytes else 'is empty'}.", "headline"),
            Text(
                "It keeps what was slow to work out about each structure, such as its key, and the indexes of "
                "spectral libraries. No result depends on it, so `casmi-spec cache clear` costs only time."
            ),
            Text(limit if result.enabled else "It is switched off, so it is neither read nor written."),
            PageTable("The values of each kind", ["kind", "values"], kinds, folded=True, name="entries"),
        ],
    )

"""The one form of a failed assertion: a headline, then the first few details."""

from collections.abc import Iterable

from casmi_spec.core.errors import printable

_DETAILS_SHOWN = 10


def failure(headline: str, details: Iterable[object]) -> AssertionError:
    listed = list(details)
    lines = [headline, *(f"  {detail}" for detail in listed[:_DETAILS_SHOWN])]
    if more := len(listed[_DETAILS_SHOWN:]):
        lines.append(f"  and {more:,} more")
    return AssertionError(printable("\n".join(lines)))

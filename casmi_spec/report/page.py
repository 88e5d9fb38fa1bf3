"""A result as blocks that any format can show.

The page for a result class `FooBar` is `page(result)` in `report/pages/foo_bar.py`.
"""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from importlib import import_module
from itertools import chain, count
from typing import TYPE_CHECKING, Literal, Self, TypeVar

from casmi_spec.core.results import Interval, Result

if TYPE_CHECKING:
    from matplotlib.axes import Axes


class Number(str):
    """A cell's text, with the value and the interval behind it, which DataFrames and saved tables hold."""

    value: "Cell"
    ci: Interval | None

    def __new__(cls, text: str, value: float | None = None, ci: Interval | None = None) -> Self:
        cell = super().__new__(cls, text)
        cell.value = text if value is None and ci is None else value
        cell.ci = ci
        return cell


Cell = str | int | float | None
_NUMERIC = (Number, int, float)


@dataclass(frozen=True)
class Text:
    text: str
    tone: Literal["plain", "headline", "heading", "good", "warning", "error", "note"] = "plain"
    terminal_only: bool = False


@dataclass(frozen=True)
class PageTable:
    title: str
    columns: Sequence[str]
    rows: Sequence[Sequence[Cell]]

    folded: bool = False
    """Too long for a terminal: left out there, and collapsed in HTML."""
    name: str = ""
    """What `to_frame` and saved files call it, if not its title. Give one where the title varies."""
    most_in_html: int | None = None
    """Keeps a web page small: it shows no more rows than this, and cuts long cells short."""
    note: str = ""
    """Explains the columns. It is shown below the table, and only where the table is."""

    def without_blank_columns(self) -> "PageTable":
        used = [at for at in range(len(self.columns)) if any(row[at] != "" for row in self.rows)]
        if len(used) == len(self.columns):
            return self
        return replace(
            self,
            columns=[self.columns[at] for at in used],
            rows=[[row[at] for at in used] for row in self.rows],
        )

    def is_numeric(self, column: int) -> bool:
        return any(isinstance(row[column], _NUMERIC) for row in self.rows[: self.most_in_html])


@dataclass(frozen=True)
class Chart:
    """Drawn only for HTML or a saved figure, so matplotlib is imported only then."""

    title: str
    draw: Callable[["Axes"], None]
    name: str = ""
    """What a saved figure is called, if not its title."""
    size: tuple[float, float] = (4.7, 3.1)
    """In inches."""


@dataclass(frozen=True)
class StructurePair:
    caption: str
    labels: tuple[str, str]
    smiles: tuple[str, str]


@dataclass(frozen=True)
class Gallery:
    """Shown in HTML only."""

    title: str
    pairs: Sequence[StructurePair]


@dataclass(frozen=True)
class Interactive:
    """Shown in a whole HTML page only. Its markup is not escaped, so it must escape users' text itself."""

    markup: Callable[[], str]
    script: str
    """The only script that the page is allowed to run."""


Block = Text | PageTable | Chart | Gallery | Interactive
Named = TypeVar("Named", PageTable, Chart)


@dataclass(frozen=True)
class Page:
    title: str
    blocks: Sequence[Block]

    @classmethod
    def of(cls, title: str, blocks: Iterable[Block]) -> "Page":
        """Without the tables, columns and galleries that have nothing in them."""
        kept = [block for block in blocks if getattr(block, "rows", True) and getattr(block, "pairs", True)]
        return cls(
            title, [each.without_blank_columns() if isinstance(each, PageTable) else each for each in kept]
        )


def snake_case(name: str) -> str:
    return re.sub(r"(?<!^)(?=[A-Z])", "_", name).lower()


def page_of(result: Result) -> Page:
    page: Page = import_module(f"casmi_spec.report.pages.{snake_case(type(result).__name__)}").page(result)
    return page


def by_name(page: Page, kind: type[Named]) -> dict[str, Named]:
    """A page's tables or charts, under distinct names that are safe in a file's name."""
    named: dict[str, Named] = {}
    for block in page.blocks:
        if isinstance(block, kind):
            stem = "_".join(re.findall(r"[a-z0-9]+", (block.name or block.title).lower()))[:60] or "summary"
            names = chain([stem], (f"{stem}_{number}" for number in count(2)))
            named[next(name for name in names if name not in named)] = block
    return named


def shown(cell: Cell) -> str:
    if isinstance(cell, bool):
        return "yes" if cell else "no"
    if isinstance(cell, int | float):
        return f"{cell:,}" if isinstance(cell, int) else f"{cell:.4f}"
    return "-" if cell is None else cell


def number(value: float | None, spec: str, unit: str = "") -> Number | None:
    """A number in a format of its own, such as `number(share, ".0%")`."""
    return None if value is None else Number(f"{value:{spec}}{unit}", value)


def signed(value: float) -> Number:
    return Number(f"{value:+.4f}" if round(value, 4) else "0.0000", value)


def p_value(p: float) -> Number:
    return Number("<0.0001" if round(p, 4) == 0 else f"{p:.4f}", p)


def band(low: float, high: float) -> Number:
    return Number(f"{low:g} to {high:g}", ci=(low, high))


def span(ci: Interval | None, sign: str = "") -> Number | None:
    return None if ci is None else Number(" to ".join(f"{end:{sign}z.4f}" for end in ci), ci=ci)


def estimate(value: float | None, ci: Interval | None, spec: str = ".3f") -> Number | None:
    """A number and its interval in one cell."""
    if value is None or ci is None:
        return number(value, spec)
    low, high = (format(end, spec) for end in ci)
    # A hyphen is narrower, but beside a sign it would be read as a minus.
    ends = f"{low}-{high}" if low[0].isdigit() else f"{low} to {high}"
    return Number(f"{value:{spec}} ({ends})", value, ci)

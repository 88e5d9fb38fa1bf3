"""A result as blocks that any format can show.

The page for a result class `FooBar` is `page(result)` in `report/pages/foo_bar.py`. A result with no such
module is shown as a table of its fields.
"""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from importlib import import_module
from importlib.util import find_spec
from typing import TYPE_CHECKING, Literal

from casmi_spec.core.results import Interval, Result

if TYPE_CHECKING:
    from matplotlib.axes import Axes


class Number(str):
    """A number that is formatted already. It is right-aligned, and never escaped as a user's text is."""


Cell = str | int | float | None


@dataclass(frozen=True)
class Text:
    text: str
    tone: Literal["plain", "headline", "good", "warning", "error", "note"] = "plain"
    terminal_only: bool = False


@dataclass(frozen=True)
class PageTable:
    title: str
    columns: Sequence[str]
    rows: Sequence[Sequence[Cell]]

    folded: bool = False
    """Too long for a terminal: left out there, and collapsed in HTML."""

    def without_blank_columns(self) -> "PageTable":
        used = [at for at in range(len(self.columns)) if any(row[at] != "" for row in self.rows)]
        return replace(
            self,
            columns=[self.columns[at] for at in used],
            rows=[[row[at] for at in used] for row in self.rows],
        )

    def is_numeric(self, column: int) -> bool:
        return any(isinstance(row[column], Number | int | float) for row in self.rows)


@dataclass(frozen=True)
class Chart:
    """Shown in HTML only, so matplotlib is imported only then."""

    title: str
    draw: Callable[["Axes"], None]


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


Block = Text | PageTable | Chart | Gallery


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
    name = snake_case(type(result).__name__)
    if find_spec(module := f"casmi_spec.report.pages.{name}"):
        page: Page = import_module(module).page(result)
        return page
    rows: list[tuple[Cell, Cell]] = []
    for field, value in result.model_dump(exclude={"signature"}).items():
        named = (
            {f"{field}: {key}": item for key, item in value.items()}
            if isinstance(value, dict)
            else {field: value}
        )
        rows += [(label.removeprefix("n_").replace("_", " "), _cell(item)) for label, item in named.items()]
    return Page(name.replace("_", " ").capitalize(), [PageTable("", ["", ""], rows)])


def _cell(value: object) -> Cell:
    return value if isinstance(value, int | float | None) else str(value)


def shown(cell: Cell) -> str:
    if isinstance(cell, bool):
        return "yes" if cell else "no"
    if isinstance(cell, int | float):
        return f"{cell:,}" if isinstance(cell, int) else f"{cell:.4f}"
    return "-" if cell is None else cell


def signed(value: float) -> Number:
    return Number(f"{value:+.4f}")


def span(ci: Interval | None, sign: str = "") -> Number | None:
    return None if ci is None else Number(f"{ci[0]:{sign}.4f} to {ci[1]:{sign}.4f}")

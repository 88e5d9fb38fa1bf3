"""Pages on a terminal."""

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text as Styled

from casmi_spec.core.errors import printable
from casmi_spec.core.results import Result
from casmi_spec.report.page import PageTable, Text, page_of, shown

_STYLES = {
    "plain": "",
    "headline": "bold",
    "good": "green",
    "warning": "yellow",
    "error": "bold red",
    "note": "dim",
}
_WIDTH_WHEN_PIPED = 200


def show(result: Result) -> None:
    """Print a result as the command line does."""
    console = Console(highlight=False, emoji=False, markup=False)
    if not console.is_terminal:
        console.width = _WIDTH_WHEN_PIPED
    after_table = False
    for block in page_of(result).blocks:
        if isinstance(block, Text):
            console.line(after_table)
            console.print(Styled(printable(block.text), _STYLES[block.tone]), soft_wrap=True)
            after_table = False
        elif isinstance(block, PageTable) and not block.folded:
            if block.title:
                console.print(Styled(f"\n{printable(block.title)}", "bold"), soft_wrap=True)
            console.print(_table(block))
            after_table = True
    console.print(Styled(f"\n{result.signature}", "dim"), soft_wrap=True)


def _table(grid: PageTable) -> Table:
    table = Table(
        box=box.SIMPLE_HEAD,
        show_edge=False,
        show_header=any(grid.columns),
        pad_edge=False,
        padding=(0, 1, 0, 0),
    )
    for index, name in enumerate(grid.columns):
        table.add_column(
            Styled(printable(name)), justify="right" if grid.is_numeric(index) else "left", overflow="fold"
        )
    for row in grid.rows:
        table.add_row(*(Styled(printable(shown(cell))) for cell in row))
    return table

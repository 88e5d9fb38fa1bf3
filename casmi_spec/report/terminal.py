"""Pages on a terminal."""

import re
from collections.abc import Iterable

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
    "heading": "bold underline",
    "good": "green",
    "warning": "yellow",
    "error": "bold red",
    "note": "dim",
}
_WIDTH_WHEN_PIPED = 200
_GAP = 2


class _Console(Console):
    def on_broken_pipe(self) -> None:
        # rich would exit with 1, which here means that the thing checked fails.
        raise BrokenPipeError


def show(result: Result) -> None:
    """Print a result as the command line does.

    Args:
        result: What any function of this package returned.
    """
    show_ending_with(result, [])


def show_ending_with(result: Result, remarks: Iterable[str]) -> None:
    console = _Console(highlight=False, emoji=False, markup=False)
    if not console.is_terminal:
        console.width = _WIDTH_WHEN_PIPED
    after_table = False

    def say(text: str, tone: str) -> None:
        # Other lines may hold a command or a path to copy, which a line break would spoil.
        between_words = tone == "note" and console.is_terminal
        console.print(Styled(printable(text), _STYLES[tone]), soft_wrap=not between_words)

    for block in page_of(result).blocks:
        if isinstance(block, Text):
            if after_table or block.tone == "heading":
                console.line()
            say(block.text, block.tone)
            after_table = False
        elif isinstance(block, PageTable) and not block.folded:
            if block.title:
                say(f"\n{block.title}", "headline")
            console.print(_table(block, console.width))
            if block.note:
                say(f"\n{block.note}", "note")
            after_table = True
    for remark in remarks:
        say(f"\n{remark}", "plain")
    console.print(Styled(f"\n{result.signature}", "dim"), soft_wrap=True)


def _table(block: PageTable, width: int) -> Table:
    rows = [[printable(shown(cell)) for cell in row] for row in [block.columns, *block.rows]]
    if sum(_longest_word(column) + _GAP for column in zip(*rows, strict=True)) > width:
        # An interval is parted at its hyphen, so that no number is.
        rows = [[re.sub(r" (\([\d.]+-)([\d.]+\))$", r"\n\1\n\2", text) for text in row] for row in rows]
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, padding=(0, 1, 0, 0))
    for index, name in enumerate(rows[0]):
        table.add_column(
            Styled(name), justify="right" if block.is_numeric(index) else "left", overflow="fold"
        )
    for row in rows[1:]:
        table.add_row(*map(Styled, row))
    return table


def _longest_word(texts: Iterable[str]) -> int:
    return max((len(word) for text in texts for word in text.split()), default=0)

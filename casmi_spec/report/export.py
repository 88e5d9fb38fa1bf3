"""A page's tables as Markdown, LaTeX or CSV, and saving a result by file name."""

import re
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

from casmi_spec.core.errors import InputError, printable
from casmi_spec.core.files import PathLike, write_text
from casmi_spec.core.results import Result
from casmi_spec.io.csv_text import csv_text
from casmi_spec.report.page import Cell, Number, PageTable, Text, page_of, shown

_LATEX = {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
_LATEX |= {
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "[": "{[}",
    "]": "{]}",
    "*": "{*}",
}
_LATEX |= {character: "\\" + character for character in "&%$#_{}"}


def _one_line(cell: Cell) -> str:
    return " ".join(printable(shown(cell)).split())


def _markdown_escaped(cell: Cell) -> str:
    return re.sub(r"([\\`*_\[\]<>|&$~#])", r"\\\1", _one_line(cell))


def _latex_escaped(cell: Cell) -> str:
    return "".join(_LATEX.get(character, character) for character in _one_line(cell))


def _spreadsheet_safe(cell: Cell) -> Cell:
    is_formula = (
        isinstance(cell, str) and not isinstance(cell, Number) and re.match(r"\s*[=+\-@]|[\t\r]", cell)
    )
    return f"'{cell}" if is_formula else cell


def to_markdown(result: Result) -> str:
    """A result's text and tables as Markdown."""

    def row(cells: Iterable[str]) -> str:
        return f"| {' | '.join(cells)} |"

    parts = []
    for block in page_of(result).blocks:
        if isinstance(block, Text) and not block.terminal_only:
            parts.append(_markdown_escaped(block.text))
        elif isinstance(block, PageTable):
            rule = row("---:" if block.is_numeric(index) else "---" for index in range(len(block.columns)))
            header, *body = (row(map(_markdown_escaped, cells)) for cells in [block.columns, *block.rows])
            parts += [f"**{_markdown_escaped(block.title)}**"] * bool(block.title) + [
                "\n".join([header, rule, *body])
            ]
    return "\n\n".join([*parts, f"`{result.signature}`"]) + "\n"


def _grids(result: Result) -> list[PageTable]:
    return [block for block in page_of(result).blocks if isinstance(block, PageTable)]


def to_latex(result: Result) -> str:
    """A result's tables as LaTeX `tabular`s, which need the booktabs package."""
    lines = [f"% {result.signature}"]
    for grid in _grids(result):
        header, *body = (
            " & ".join(map(_latex_escaped, cells)) + r" \\" for cells in [grid.columns, *grid.rows]
        )
        columns = "".join("r" if grid.is_numeric(index) else "l" for index in range(len(grid.columns)))
        lines += ["", f"% {_one_line(grid.title)}", rf"\begin{{tabular}}{{{columns}}}", r"\toprule", header]
        lines += [r"\midrule", *body, r"\bottomrule", r"\end{tabular}"]
    return "\n".join(lines) + "\n"


def to_csv(result: Result) -> str:
    """A result's tables, one below the other, with numbers unrounded and no cell that would run as a formula."""
    rows: list[Sequence[Cell]] = []
    for grid in _grids(result):
        rows += [[], [grid.title]] * bool(rows) + [grid.columns, *grid.rows]
    return csv_text(list(map(_spreadsheet_safe, row)) for row in rows)


def _html(result: Result) -> str:
    from casmi_spec.report.html import to_html

    return to_html(result)


_FORMATS: dict[str, Callable[[Result], str]] = {
    ".html": _html,
    ".md": to_markdown,
    ".tex": to_latex,
    ".csv": to_csv,
}


def format_of(path: PathLike) -> Callable[[Result], str]:
    suffix = Path(path).suffix.lower()
    if suffix not in _FORMATS:
        raise InputError(f"{path}: the extension names the format; use one of {', '.join(_FORMATS)}")
    return _FORMATS[suffix]


def save_report(result: Result, path: PathLike) -> None:
    """Write a result as HTML, Markdown, LaTeX or CSV, by the file's extension."""
    write_text(path, format_of(path)(result))

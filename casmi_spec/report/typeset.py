"""A report as Markdown, and its tables as LaTeX."""

import re
from collections.abc import Iterable

from casmi_spec.core.errors import printable
from casmi_spec.core.results import Result
from casmi_spec.report.page import Cell, PageTable, Text, by_name, page_of, shown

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


def to_markdown(result: Result) -> str:
    """A result's text and tables as Markdown.

    Args:
        result: What any function of this package returned.
    """

    def row(cells: Iterable[str]) -> str:
        return f"| {' | '.join(cells)} |"

    parts = []
    for block in page_of(result).blocks:
        if isinstance(block, Text) and block.tone == "heading":
            parts.append(f"## {_markdown_escaped(block.text)}")
        elif isinstance(block, Text) and not block.terminal_only:
            parts.append(_markdown_escaped(block.text))
        elif isinstance(block, PageTable):
            rule = row("---:" if block.is_numeric(index) else "---" for index in range(len(block.columns)))
            header, *body = (row(map(_markdown_escaped, cells)) for cells in [block.columns, *block.rows])
            if block.title:
                parts.append(f"**{_markdown_escaped(block.title)}**")
            parts.append("\n".join([header, rule, *body]))
            if block.note:
                parts.append(_markdown_escaped(block.note))
    return "\n\n".join([*parts, f"`{result.signature}`"]) + "\n"


def to_latex(result: Result) -> str:
    """A result's tables as LaTeX `tabular`s, which need the booktabs package.

    Args:
        result: What any function of this package returned.
    """
    lines = [f"% {result.signature}"]
    for table in by_name(page_of(result), PageTable).values():
        header, *body = (
            " & ".join(map(_latex_escaped, cells)) + r" \\" for cells in [table.columns, *table.rows]
        )
        columns = "".join("r" if table.is_numeric(index) else "l" for index in range(len(table.columns)))
        lines += ["", f"% {_one_line(table.title)}", rf"\begin{{tabular}}{{{columns}}}", r"\toprule", header]
        lines += [r"\midrule", *body, r"\bottomrule", r"\end{tabular}"]
    return "\n".join(lines) + "\n"

"""Saving a result in the format that a file's name says."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TypeVar

from casmi_spec.core.errors import InputError, suggestion
from casmi_spec.core.files import PathLike, atomic_path, refuse_overwrite, write_text
from casmi_spec.core.results import Result
from casmi_spec.report.figures import figure_bytes
from casmi_spec.report.html import to_html
from casmi_spec.report.page import Chart, by_name, page_of
from casmi_spec.report.typeset import to_latex, to_markdown

Part = TypeVar("Part")

PAGES = (".html", ".htm")
_DOCUMENTS: dict[str, Callable[[Result], str]] = {".md": to_markdown, ".tex": to_latex} | dict.fromkeys(
    PAGES, to_html
)
TABLES = (".csv", ".tsv", ".parquet", ".xlsx", ".md", ".tex")
FIGURES = (".svg", ".pdf", ".png")


def format_among(path: PathLike, formats: Sequence[str]) -> str:
    if (suffix := Path(path).suffix.lower()) not in formats:
        raise InputError(f"{path}: the extension names the format; use one of {', '.join(formats)}")
    return suffix


def save_report(
    result: Result, path: PathLike, name: str | None = None, *, keep: Iterable[object] = ()
) -> list[Path]:
    """Write a result's report, its tables or its figures, as the extension of `path` says.

    `.html`, `.md` and `.tex` give one document. `.csv`, `.tsv`, `.parquet` and `.xlsx` give one file for each
    table, and `.svg`, `.pdf` and `.png` one for each figure. The first goes to `path`, and the others go beside
    it under their names: `results.csv`, `results.pairs.csv` and so on.

    Args:
        result: What any function of this package returned.
        path: The file to write.
        name: Write only the table or figure of this name.
        keep: Paths that must not be replaced, such as the inputs.

    Returns:
        The files that were written.
    """
    target, kept = Path(path), list(keep)
    suffix = format_among(target, (*PAGES, *TABLES, *FIGURES))
    if suffix in FIGURES:
        return _save_figures(result, target, name, kept)
    if suffix not in _DOCUMENTS:
        return _save_tables(result, target, name, kept)
    if name is not None:
        raise InputError(f"{path}: a {suffix} file holds the whole report; save {name!r} as .csv or .svg")
    write_text(target, _DOCUMENTS[suffix](result), kept)
    return [target]


def _placed(parts: Mapping[str, Part], first: Path, keep: list[object]) -> dict[Path, Part]:
    paths = [first, *(first.with_suffix(f".{name}{first.suffix}") for name in list(parts)[1:])]
    refuse_overwrite(paths, keep)
    return dict(zip(paths, parts.values(), strict=True))


def _save_tables(result: Result, first: Path, name: str | None, keep: list[object]) -> list[Path]:
    from casmi_spec.io.write import write_table
    from casmi_spec.report.tables import report_tables

    tables = _placed(report_tables(result) if name is None else {name: result.to_arrow(name)}, first, keep)
    for path, table in tables.items():
        write_table(table, path, for_spreadsheet=True)
    return list(tables)


def _save_figures(result: Result, first: Path, name: str | None, keep: list[object]) -> list[Path]:
    charts = by_name(page_of(result), Chart)
    if not charts:
        raise InputError(
            f"{first}: this report has no figure; those of evaluate, compare, diagnose and pool sweep do"
        )
    if name is not None and name not in charts:
        raise InputError(f"this result has no figure {name!r}; {suggestion(name, charts)}")
    figures = _placed(charts if name is None else {name: charts[name]}, first, keep)
    for path, chart in figures.items():
        with atomic_path(path) as temporary:
            temporary.write_bytes(figure_bytes(chart, path.suffix.lower().removeprefix(".")))
    return list(figures)


def to_csv(result: Result, name: str | None = None) -> str:
    """One of a result's tables as CSV text, with its numbers unrounded.

    Text that a spreadsheet would run as a formula gets an apostrophe in front.

    Args:
        result: What any function of this package returned.
        name: One of `result.table_names()`. The default is the first of them.
    """
    from casmi_spec.io.write import write_table

    with TemporaryDirectory() as folder:
        write_table(result.to_arrow(name), path := Path(folder, "table.csv"), for_spreadsheet=True)
        return path.read_bytes().decode()

"""What every command does around its one call: shared flags, guarding outputs, printing, exit status."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from casmi_spec.cli.options import INPUT, OUTPUT, Several
from casmi_spec.core.errors import CheckFailedError
from casmi_spec.core.files import refuse_overwrite
from casmi_spec.core.settings import settings

if TYPE_CHECKING:
    from casmi_spec.core.results import Result


class Command(click.Command):
    """Its function returns a result. One whose `passed` is False exits with 1."""

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.params += [
            click.Option(
                ["--json", "as_json"], is_flag=True, help="Print one JSON document and nothing else."
            ),
            click.Option(["--html"], type=OUTPUT, help="Also write the report as one web page."),
            click.Option(
                ["--table"],
                type=OUTPUT,
                help="Also write the report's tables: all in one .md or .tex file, or a .csv, .tsv, .parquet or .xlsx "
                "file for each.",
            ),
            click.Option(
                ["--figure"],
                type=OUTPUT,
                help="Also write the report's figures: an .svg, .pdf or .png file for each.",
            ),
            click.Option(
                ["--jobs"], type=click.IntRange(1), help="How many processes to use.  [default: all cores]"
            ),
            click.Option(["--no-cache"], is_flag=True, help="Neither read nor write the cache."),
            click.Option(
                ["--allow-other-rdkit"],
                is_flag=True,
                help="Go on with another release of RDKit. The result then says so.",
            ),
        ]

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        ctx.meta["arguments"] = list(args)
        several = {name for param in self.params if isinstance(param, Several) for name in param.opts}
        spread: list[str] = []
        option = None
        for argument in args:
            if argument.startswith("-"):
                option = argument if argument in several else None
            elif option and spread[-1] != option:
                spread.append(option)
            spread.append(argument)
        given = [argument.partition("=")[0] for argument in spread]
        for param in (each for each in self.params if isinstance(each, click.Option)):
            # click would keep the last, and a check would then pass without having seen the other file.
            if param.type is INPUT and not param.multiple and sum(map(given.count, param.opts)) > 1:
                ctx.fail(
                    f"{param.opts[-1]} is given twice, but takes one path; for several tables, quote a glob"
                )
        return super().parse_args(ctx, spread)

    def _paths(self, ctx: click.Context, kind: click.Path) -> Iterator[str]:
        for param in self.params:
            if param.type is kind and (value := ctx.params.get(param.name or "")):
                yield from value if isinstance(value, tuple) else [value]

    def invoke(self, ctx: click.Context) -> None:
        inputs, outputs = list(self._paths(ctx, INPUT)), list(self._paths(ctx, OUTPUT))
        refuse_overwrite(outputs, inputs)
        before = {path: _stamp(path) for path in outputs}
        reports = _checked_reports(*(ctx.params.pop(name) for name in ("html", "table", "figure")))
        as_json, jobs, no_cache, other_rdkit = (
            ctx.params.pop(name) for name in ("as_json", "jobs", "no_cache", "allow_other_rdkit")
        )
        with settings(jobs=jobs, cache=not no_cache, allow_other_rdkit=other_rdkit):
            try:
                result = super().invoke(ctx)
            except CheckFailedError as failure:
                result = failure.result
        # An argument such as FORMAT:PATH is not itself the file that was read.
        inputs += getattr(result, "paths", ())
        # A result that has an `output` names it in its own verdict.
        named = getattr(result, "output", None)
        written = [path for path in outputs if _stamp(path) != before[path] and path != named]
        for path in reports:
            written += _saved(result, path, keep=[*inputs, *(other for other in outputs if other != path)])
        # A reader that stops early, as `head` does, changes no verdict.
        with suppress(BrokenPipeError):
            _print(result, as_json, written)
        ctx.exit(0 if getattr(result, "passed", True) else 1)


def _checked_reports(html: str | None, table: str | None, figure: str | None) -> list[str]:
    if not (html or table or figure):
        return []
    from casmi_spec.report.export import FIGURES, PAGES, TABLES, format_among

    wanted = [
        (path, formats) for path, formats in ((html, PAGES), (table, TABLES), (figure, FIGURES)) if path
    ]
    for path, formats in wanted:
        format_among(path, formats)
    return [path for path, _ in wanted]


def _stamp(path: str) -> tuple[int, int] | None:
    """It changes when the file is written, which an output of a failed check may not be."""
    if not Path(path).exists():
        return None
    status = Path(path).stat()
    return status.st_ino, status.st_mtime_ns


def _saved(result: "Result", path: str, keep: list[str]) -> list[str]:
    from casmi_spec.report.export import save_report

    return [str(each) for each in save_report(result, path, keep=keep)]


def _print(result: "Result", as_json: bool, written: list[str]) -> None:
    if as_json:
        click.echo(result.model_dump_json(by_alias=True).encode())
    else:
        from casmi_spec.report.terminal import show_ending_with

        show_ending_with(result, [f"Wrote {', '.join(written)}."] if written else [])


class Group(click.Group):
    command_class = Command

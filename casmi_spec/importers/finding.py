"""Which files of a folder hold an engine's candidates, and what their paths say about them."""

import fnmatch
import os
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from casmi_spec.core.errors import InputError, examples
from casmi_spec.core.files import bare_name, read_head, reading
from casmi_spec.importers.format import Format
from casmi_spec.importers.headers import Headers, may_be_table
from casmi_spec.importers.ion_modes import mode_of_folder


@dataclass(frozen=True)
class Found:
    path: Path
    relative: str
    """Its path from the folder that was named, with that folder."""
    name: str
    """What names the query, if no column does."""
    named_by: str
    """Whether that is the name of the `file` or of its `folder`."""
    form: Format
    part: str
    """Which of the run's lists it holds; empty for the main one."""
    mode: int
    """1 or -1 in a folder named for an ion mode, else 0."""


def find_files(paths: Sequence[Path], form: Format) -> tuple[list[Found], list[Path]]:
    """The files to read, and those passed over. A file that is named outright is always read."""
    roots: dict[Path, Path] = {}
    seen: list[Path] = []
    for root in paths:
        with reading(root):
            root.stat()
            inside = sorted(files_under(root)) if root.is_dir() else []
        chosen = _chosen(inside, form) if root.is_dir() else [root]
        if inside and not form.any_table:
            chosen = [path for path in chosen if not _is_our_own(path)]
        if not chosen:
            wanted = examples(form.files + form.other_files, 4)
            raise InputError(f"{root}: holds no file named like {wanted}; give {form.expects}")
        roots |= dict.fromkeys(chosen, root if inside else root.parent)
        seen += inside
    alike = len(roots) > 1 and len({path.name for path in roots}) == 1
    found = [_described(path, root, form, alike) for path, root in roots.items()]
    return found, [path for path in seen if path not in roots]


def _is_our_own(path: Path) -> bool:
    """An earlier import's output, left in the engine's folder."""
    return read_head(path, 32).startswith((b"molecule_id,channel,", b"molecule_id\tchannel\t"))


def legible(name: object) -> str:
    """A file's name need not be UTF-8."""
    return str(name).encode(errors="backslashreplace").decode()


def files_under(root: Path) -> Iterator[Path]:
    def fail(error: OSError) -> None:
        raise error

    entered = set()
    for folder, folders, files in os.walk(root, onerror=fail, followlinks=True):
        if (real := os.path.realpath(folder)) in entered:
            folders.clear()
            continue
        entered.add(real)
        folders[:] = sorted(name for name in folders if not name.startswith("."))
        yield from (Path(folder, name) for name in files if not name.startswith("."))


@cache
def _matcher(pattern: str) -> Callable[[str], object]:
    """A compressed file matches like the file inside it."""
    expression = fnmatch.translate(pattern).removesuffix(r"\Z").removesuffix(r"\z")
    return re.compile(expression + r"(\.(gz|bz2|zstd?|lz4|br))?", re.IGNORECASE).fullmatch


def _matching(paths: Sequence[Path], pattern: str) -> list[Path]:
    matches, depth = _matcher(pattern), pattern.count("/") + 1
    return [path for path in paths if matches("/".join(path.parts[-depth:]))]


def _chosen(paths: Sequence[Path], form: Format) -> list[Path]:
    chosen: list[Path] = []
    for each in (form, *form.other_lists.values()):
        covered: set[Path] = set()
        for pattern in each.files:
            fresh = [path for path in _matching(paths, pattern) if path.parent not in covered]
            covered.update(folder for path in fresh for folder in path.parents)
            chosen += fresh
    chosen = chosen or [path for pattern in form.other_files for path in _matching(paths, pattern)]
    return chosen or [path for path in paths if may_be_table(path) and Headers(path).show(form)]


def _part_of(path: Path, form: Format) -> str:
    """Which of a run's lists the file holds: by its name where the engine gave it, or else by its columns."""
    for part, each in {**form.other_lists, "": form}.items():
        if any(_matching([path], pattern) for pattern in each.files):
            return part
    headers = Headers(path) if form.other_lists else None
    return next((part for part, each in form.other_lists.items() if headers and headers.fit(each.marks)), "")


def _described(path: Path, root: Path, form: Format, names_alike: bool) -> Found:
    folders = [Path(os.path.abspath(root)).name, *path.parts[len(root.parts) : -1]]  # noqa: PTH100
    by_folder = form.named_by == "folder" or (names_alike and not mode_of_folder(folders[-1]))
    part = _part_of(path, form)
    return Found(
        path,
        relative=legible("/".join([*folders, path.name])),
        name=legible(folders[-1] if by_folder else bare_name(path)),
        named_by="folder" if by_folder else "file",
        form=form.other_lists.get(part, form),
        part=part,
        mode=next(filter(None, map(mode_of_folder, reversed(folders))), 0),
    )

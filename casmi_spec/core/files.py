"""Reading bytes within a limit, and writing without ever losing anything."""

import errno
import glob
import gzip
import io
import os
import zlib
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO, cast

from casmi_spec.core.errors import InputError, clipped
from casmi_spec.core.file_kinds import HEAD_BYTES, kind_by_content

PathLike = str | os.PathLike[str]

_COMPRESSIONS = {
    ".gz": "gzip",
    ".bz2": "bz2",
    ".zst": "zstd",
    ".zstd": "zstd",
    ".lz4": "lz4",
    ".br": "brotli",
}
_NEVER_TEXT = {".parquet", ".pq", ".feather", ".arrow", ".xlsx", ".xls", ".ods", ".docx", ".pdf", ".png"}
_NEVER_TEXT |= {".pkl", ".pickle", ".joblib", ".zip", ".xz", ".7z", ".tar", ".tgz"}


def bundled(relative: str) -> Path:
    """A shipped policy, schema or fixture: inside the package in a wheel, beside it in a checkout."""
    package = Path(__file__).parent.parent
    root = package / "bundled"
    return (root if root.is_dir() else package.parent) / relative


def compression_of(path: Path) -> str | None:
    """Arrow's name for the compression that the last extension names."""
    return _COMPRESSIONS.get(path.suffix.lower())


def _uncompressed_name(path: Path) -> Path:
    return path.with_suffix("") if compression_of(path) else path


def format_suffix(path: Path) -> str:
    """The extension that names the format: `.csv` for `a.CSV.gz`."""
    return _uncompressed_name(path).suffix.lower()


def bare_name(path: Path) -> str:
    return _uncompressed_name(path).stem


def open_bytes(path: Path) -> BinaryIO:
    """The file's content, decompressed."""
    if compression_of(path) is None:
        return path.open("rb")
    if compression_of(path) == "gzip":
        # Without Arrow, so that an audit starts quickly.
        return cast(BinaryIO, gzip.open(path))
    import pyarrow as pa

    return io.BufferedReader(pa.input_stream(str(path), compression_of(path)))


@contextmanager
def reading(path: Path) -> Iterator[None]:
    """Turn a failure to read `path` into a message."""
    try:
        yield
    except FileNotFoundError:
        raise InputError(f"{path}: no such file; check the path") from None
    except (OSError, EOFError, zlib.error) as error:
        if path.is_dir():
            raise InputError(f"{path}: is a folder; name a file in it") from None
        reason = getattr(error, "strerror", None) or error
        raise InputError(f"{path}: cannot be read ({reason}); check the file, or copy it again") from None


def read_head(path: Path, size: int) -> bytes:
    """Up to `size` bytes, decompressed."""
    with reading(path), open_bytes(path) as stream:
        return stream.read(size)


class EncodingError(InputError):
    """A file is not UTF-8 text."""

    def __init__(
        self,
        name: object,
        line: int,
        problem: str = "the file's encoding is not UTF-8",
        remedy: str = "save it as UTF-8 (in Excel, 'CSV UTF-8')",
    ) -> None:
        super().__init__(f"{name}:{line}: {problem}; {remedy}")
        self.line, self.problem, self.remedy = line, problem, remedy


def require_text(head: bytes, name: object) -> None:
    """Name the kind of a file whose first bytes show that it is something other than plain text."""
    if kind := kind_by_content(head):
        raise EncodingError(name, 1, f"the file is {kind[0]}, not plain text", kind[1])


def unreadable_as(path: Path, error: Exception) -> InputError:
    """For a file that the reader of its extension gave up on."""
    suffix, kind = format_suffix(path), kind_by_content(read_head(path, HEAD_BYTES))
    if kind and not kind[1].endswith(suffix):
        return InputError(f"{path}: is not readable as {suffix}, because it is {kind[0]}; {kind[1]}")
    return InputError(
        f"{path}: is not readable as {suffix} ({clipped(str(error), 200)}); check that it is whole, "
        "that each column has one type, and that its extension names its format"
    )


def decoded(content: bytes, name: object, first_line: int = 1) -> str:
    try:
        text = content.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        raise EncodingError(name, first_line + content.count(b"\n", 0, error.start)) from None
    if "\0" in text:
        raise EncodingError(name, first_line + text.count("\n", 0, text.index("\0")))
    return text


def read_text(path: Path, limit: int) -> str:
    content = read_head(path, limit + 1)
    require_text(content, path)
    if len(content) > limit:
        size = f"{limit >> 20} MiB" if limit >> 20 else f"{limit >> 10} KiB"
        raise InputError(f"{path}: is over the limit of {size} for this kind of file; is it the right one?")
    return decoded(content, path)


def matching_paths(pattern: PathLike) -> list[Path]:
    """The files of a glob (Windows shells do not expand them), or else the path itself."""
    text = os.fspath(pattern)
    matches = [] if os.path.exists(text) else sorted(glob.glob(text, recursive=True))  # noqa: PTH110
    return [Path(match) for match in matches or [text]]


def _paths_in(sources: Iterable[object]) -> Iterator[Path]:
    for source in sources:
        if isinstance(source, list | tuple):
            yield from _paths_in(source)
        elif isinstance(source, str | os.PathLike):
            yield from matching_paths(source)


def refuse_overwrite(outputs: Iterable[PathLike | None], inputs: Iterable[object]) -> None:
    """Fail early if an output is an input or another output, or has nowhere to go.

    An input is a path, a glob or a list of them. Other inputs, and outputs that are None, are passed over.
    """
    targets = [Path(output) for output in outputs if output is not None]
    sources = list(_paths_in(inputs)) if any(target.exists() for target in targets) else []
    for index, target in enumerate(targets):
        if target.is_dir():
            raise InputError(f"{target}: is a folder; name the file to write")
        if not target.parent.is_dir():
            raise InputError(f"{target}: the folder {target.parent} does not exist; create it first")
        if target.exists() and any(source.exists() and target.samefile(source) for source in sources):
            raise InputError(f"{target}: is also an input; write to another path")
        if any(target.resolve() == other.resolve() for other in targets[:index]):
            raise InputError(f"{target}: is named for two outputs; give each its own path")


def require_suffix(output: PathLike | None, suffixes: Sequence[str], what: str) -> None:
    """Refuse an output whose extension names another format. No extension names none, and is accepted.

    `what` starts the remedy, as in "a model is JSON".
    """
    if output is not None and (suffix := format_suffix(Path(output))) not in ("", *suffixes):
        raise InputError(
            f"{output}: cannot be written as {suffix}; {what}, so name it {' or '.join(suffixes)}"
        )


@contextmanager
def writing(path: PathLike) -> Iterator[None]:
    """Turn a failure to write `path` into a message."""
    try:
        yield
    except OSError as error:
        reason = os.strerror(error.errno) if error.errno else error
        is_full = error.errno in (errno.ENOSPC, errno.EDQUOT)
        remedy = "free some space, or write to another disk" if is_full else "choose another path"
        raise InputError(f"{path}: cannot be written ({reason}); {remedy}") from None


@contextmanager
def atomic_path(output: PathLike, inputs: Iterable[object] = ()) -> Iterator[Path]:
    """A temporary path that replaces `output` only if the block ends well."""
    refuse_overwrite([output], inputs)
    target = Path(output).resolve()
    if target.exists() and not target.is_file():
        raise InputError(f"{output}: is not a regular file; name a file to write")
    temporary = target.with_name(f".{os.urandom(4).hex()}.{target.name}")
    try:
        with writing(output):
            yield temporary
            temporary.replace(target)
    finally:
        if temporary.exists():
            temporary.unlink()


def write_text(output: PathLike, text: str, inputs: Iterable[object] = ()) -> None:
    """Atomically, and compressed if the name says so."""
    path, content = Path(output), text.encode()
    if format_suffix(path) in _NEVER_TEXT:
        raise InputError(
            f"{output}: this output is text, not {format_suffix(path)}; give it another extension"
        )
    with atomic_path(output, inputs) as temporary:
        if compression_of(path) is None:
            temporary.write_bytes(content)
        else:
            import pyarrow as pa

            with pa.output_stream(str(temporary), compression_of(path)) as stream:
                stream.write(content)

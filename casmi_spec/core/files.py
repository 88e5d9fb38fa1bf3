"""Reading bytes within a limit, and writing without ever losing anything."""

import glob
import gzip
import os
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from casmi_spec.core.errors import InputError

PathLike = str | os.PathLike[str]


def bundled(relative: str) -> Path:
    """A shipped policy, schema or fixture: inside the package in a wheel, beside it in a checkout."""
    package = Path(__file__).parent.parent
    root = package / "bundled"
    return (root if root.is_dir() else package.parent) / relative


def is_gzipped(path: Path) -> bool:
    return path.suffix.lower() == ".gz"


def format_suffix(path: Path) -> str:
    """The extension that names the format: `.csv` for `a.CSV.gz`."""
    return (path.with_suffix("") if is_gzipped(path) else path).suffix.lower()


def bare_name(path: Path) -> str:
    return (path.with_suffix("") if is_gzipped(path) else path).stem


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
    with reading(path), gzip.open(path) if is_gzipped(path) else path.open("rb") as stream:
        return stream.read(size)


class EncodingError(InputError):
    def __init__(self, name: object, line: int) -> None:
        super().__init__(
            f"{name}:{line}: the file's encoding is not UTF-8; save it as UTF-8 (in Excel, 'CSV UTF-8')"
        )
        self.line = line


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
    sources = list(_paths_in(inputs))
    targets = [Path(output) for output in outputs if output is not None]
    for index, target in enumerate(targets):
        if target.is_dir():
            raise InputError(f"{target}: is a folder; name the file to write")
        if not target.parent.is_dir():
            raise InputError(f"{target}: the folder {target.parent} does not exist; create it first")
        if target.exists() and any(source.exists() and target.samefile(source) for source in sources):
            raise InputError(f"{target}: is also an input; write to another path")
        if any(target.resolve() == other.resolve() for other in targets[:index]):
            raise InputError(f"{target}: is named for two outputs; give each its own path")


@contextmanager
def writing(path: PathLike) -> Iterator[None]:
    """Turn a failure to write `path` into a message."""
    try:
        yield
    except OSError as error:
        raise InputError(
            f"{path}: cannot be written ({error.strerror or error}); choose another path"
        ) from None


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
    content = text.encode()
    with atomic_path(output, inputs) as temporary:
        temporary.write_bytes(gzip.compress(content, mtime=0) if is_gzipped(Path(output)) else content)

"""Unpacking a zip archive, within limits."""

import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from casmi_spec.core import limits
from casmi_spec.core.errors import InputError, examples
from casmi_spec.core.files import reading, writing


def is_zip(path: Path) -> bool:
    return path.suffix.lower() == ".zip" and not path.is_dir()


def _is_clutter(member: zipfile.ZipInfo) -> bool:
    """What macOS adds to an archive."""
    name = Path(member.filename).name
    return member.filename.startswith("__MACOSX/") or name == ".DS_Store" or name.startswith("._")


@contextmanager
def unpacked(path: Path) -> Iterator[Path]:
    """A temporary folder, named like the archive, that holds its files until the block ends.

    An `InputError` raised in the block names files as `archive.zip/file`, not by their temporary path.
    """
    with TemporaryDirectory(prefix="casmi-spec-") as temporary:
        folder = Path(temporary) / path.stem
        folder.mkdir(exist_ok=True)
        try:
            with reading(path), zipfile.ZipFile(path) as archive:
                members = [member for member in archive.infolist() if not _is_clutter(member)]
                size = sum(member.file_size for member in members)
                if len(members) > limits.ZIP_FILES or size > limits.ZIP_BYTES:
                    raise InputError(
                        f"{path}: is over the limit of {limits.ZIP_FILES:,} files or "
                        f"{limits.ZIP_BYTES >> 30} GiB for an archive; unpack it and name the files"
                    )
                with writing(folder.parent):
                    archive.extractall(folder, members)
        # RuntimeError is how zipfile reports a password, or a method that it lacks.
        except (zipfile.BadZipFile, RuntimeError) as error:
            raise InputError(f"{path}: cannot be unpacked ({error}); unpack it and name the files") from None
        try:
            yield folder
        except InputError as error:
            error.args = (str(error).replace(str(folder), str(path)),)
            raise


@contextmanager
def only_file(path: Path) -> Iterator[Path]:
    """The one file of an archive, as pandas reads and writes `table.csv.zip`."""
    with unpacked(path) as folder:
        files = sorted(file for file in folder.rglob("*") if file.is_file())
        if len(files) != 1 or is_zip(files[0]):
            held = examples(file.name for file in files) or "no file"
            raise InputError(
                f"{path}: is a zip archive that holds {held}, where one table is expected; unpack it and name "
                "the table, or give an engine's output to `casmi-spec import`"
            )
        yield files[0]

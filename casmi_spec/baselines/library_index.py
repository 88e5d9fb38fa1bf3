"""Indexing a spectral library, once: the index is a folder in the cache, named for what it was made from."""

import hashlib
import shutil
import tempfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import ms_entropy
import numpy as np
from pydantic import ValidationError

from casmi_spec.baselines.library_entries import read_entries
from casmi_spec.baselines.result import SpectrumCounts
from casmi_spec.baselines.shards import ENTRIES, RAW_PEAKS
from casmi_spec.chem.release import rdkit_version
from casmi_spec.compute import cache
from casmi_spec.compute.task import Task
from casmi_spec.compute.values import compute
from casmi_spec.core.arrays import Bools, run_starts
from casmi_spec.core.errors import log
from casmi_spec.core.files import reading, writing
from casmi_spec.core.results import Record
from casmi_spec.core.settings import settings
from casmi_spec.core.version import __version__
from casmi_spec.io.source import Source, expand, is_path

_REVISION = 2
_SPECTRA_IN_A_SHARD = 2**18
_INDEXES_KEPT = 4
_HEADER = "header.json"


class LibraryHeader(Record):
    counts: SpectrumCounts
    structures: list[str]
    """In text order, so that no tie depends on the order of the library."""
    checksum: int

    @classmethod
    def read(cls, index: Path) -> "LibraryHeader":
        return cls.model_validate_json((index / _HEADER).read_bytes())


def _checksum(index: Path, structures: list[str]) -> int:
    checksum = zlib.crc32("\n".join(structures).encode())
    for path in sorted(index.glob("*/*.npy")):
        with path.open("rb") as stream:
            while block := stream.read(2**22):
                checksum = zlib.crc32(block, checksum)
    return checksum


def _build(library: Source, visible: Bools | None, for_neighbours: bool, index: Path) -> None:
    entries, structures, counts = read_entries(library, visible, index / RAW_PEAKS)
    entries = entries[np.lexsort((entries["reference_mz"], entries["structure"], entries["mode"]))]
    # A structure's spectra are merged, so they stay together.
    places = np.flatnonzero(run_starts(entries["mode"], entries["structure"]))
    starts = places[run_starts(entries["mode"][places], places // _SPECTRA_IN_A_SHARD)]
    names = [f"shard{at}" for at in range(len(starts))]
    for name, part in zip(names, np.split(entries, starts)[1:], strict=True):
        (index / name).mkdir()
        np.save(index / name / ENTRIES, part)
    seconds = (3e-5 if for_neighbours else 8e-6) * (len(entries) + 1) / (len(names) + 1)
    function = "casmi_spec.baselines.shards:build_shard"
    # The task only writes files, so there is nothing to cache.
    with settings(cache=False):
        compute(Task("indexing the library", function, seconds, (str(index), for_neighbours)), names)
    (index / RAW_PEAKS).unlink()
    header = LibraryHeader(counts=counts, structures=structures, checksum=_checksum(index, structures))
    (index / _HEADER).write_text(header.model_dump_json(), encoding="utf-8")


def _name_of(files: list[Path], visible: Bools | None, for_neighbours: bool) -> str:
    digest = hashlib.sha256(f"{_REVISION} {__version__} {ms_entropy.__version__} {rdkit_version()}".encode())
    for path in files:
        with reading(path), path.open("rb") as stream:
            digest.update(path.name.encode() + hashlib.file_digest(stream, "sha256").digest())
    if visible is not None:
        digest.update(np.flatnonzero(~visible).tobytes())
    return digest.hexdigest()[:32] + ("" if for_neighbours else "-library")


def _is_sound(index: Path) -> bool:
    with suppress(OSError, ValidationError):
        header = LibraryHeader.read(index)
        return header.checksum == _checksum(index, header.structures)
    return False


def _home() -> Path | None:
    home = cache.indexes_folder()
    try:
        home.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=home).close()
    except OSError as error:
        log.warning(f"the library's index cannot be kept in {home} ({error.strerror}); set CASMI_SPEC_CACHE")
        return None
    return home


@contextmanager
def indexed(library: Source, visible: Bools | None, for_neighbours: bool) -> Iterator[tuple[Path, bool]]:
    """The folder of an index of the rows that are `visible` (or of all), and whether it was in the cache.

    Most of the work is for the `neighbours` channel, so that part is left out unless it is needed.
    """
    sources = expand(library)
    files = [Path(each) for each in sources if is_path(each)]
    home = _home() if cache.is_enabled() and len(files) == len(sources) else None
    kept = home and home / _name_of(files, visible, for_neighbours)
    if kept and _is_sound(kept):
        kept.touch()
        yield kept, True
        return
    with tempfile.TemporaryDirectory(prefix="building-", dir=home, ignore_cleanup_errors=True) as scratch:
        index = Path(scratch, "index")
        with writing(scratch):
            index.mkdir()
            _build(library, visible, for_neighbours, index)
        if kept:
            index = _kept(index, kept)
        yield index, False


def _kept(index: Path, kept: Path) -> Path:
    """Move the index to its place, unless another run just did, and drop those that were used longest ago."""
    if not _is_sound(kept):
        shutil.rmtree(kept, ignore_errors=True)
    with suppress(OSError):
        index = index.rename(kept)
        for old in sorted(kept.parent.glob(f"*/{_HEADER}"), key=lambda at: -at.parent.stat().st_mtime)[
            _INDEXES_KEPT:
        ]:
            shutil.rmtree(old.parent)
    return index

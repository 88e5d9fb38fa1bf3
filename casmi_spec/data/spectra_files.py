"""MGF and MSP files as records: where each spectrum starts and ends, and what ms_entropy reads in it.

ms_entropy is given whole, tidy records only. Left to itself it gives no line numbers, and it silently loses
the spectrum after a byte order mark, a missing `END IONS` or a wrong `Num Peaks`.
"""

import gzip
import re
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from importlib.util import find_spec
from itertools import chain
from pathlib import Path
from typing import Any, TypeGuard

import pyarrow as pa

from casmi_spec.core.arrays import Bools
from casmi_spec.core.errors import InputError
from casmi_spec.core.files import (
    PathLike,
    atomic_path,
    compression_of,
    decoded,
    format_suffix,
    open_bytes,
    reading,
    writing,
)
from casmi_spec.io.arrow import Column
from casmi_spec.io.layout import normal_name
from casmi_spec.io.source import is_path

_COUNT = re.compile(r"num[ _]?peaks\s*:\s*(\d*)", re.IGNORECASE)
_PEAKS_HEADER = re.compile(r"\npeaks[^\S\n]*[:=].*", re.IGNORECASE)
_COMMENT_MARKS = "#;!/"


@dataclass(frozen=True)
class SpectrumRecord:
    line: int
    lines: list[str]
    """As they were written, without blank lines and stray spaces."""


def is_spectra_file(source: object) -> TypeGuard[PathLike]:
    return is_path(source) and format_suffix(Path(source)) in (".mgf", ".msp")


def require_ms_entropy() -> None:
    if not find_spec("ms_entropy"):
        raise InputError("spectra need the extra [spectra]; run `pip install ms_entropy`")


def _is_mgf(path: Path) -> bool:
    return format_suffix(path) == ".mgf"


def _lines(path: Path) -> Iterator[tuple[int, str]]:
    with reading(path), open_bytes(path) as stream:
        first = 1
        while block := b"".join(stream.readlines(2**20)):
            lines = decoded(block, path, first).replace("\r\n", "\n").replace("\r", "\n").split("\n")
            yield from ((at, line) for at, line in enumerate(map(str.strip, lines), first) if line)
            first += len(lines) - 1


def _mgf_records(path: Path) -> Iterator[SpectrumRecord]:
    record = None
    defaults: list[str] = []
    for number, line in _lines(path):
        word = line.upper()
        if word == "BEGIN IONS":
            if record:
                yield record
            record = SpectrumRecord(number, [word, *defaults])
        elif record and word == "END IONS":
            yield SpectrumRecord(record.line, [*record.lines, word])
            record = None
        elif record:
            record.lines.append(line)
        elif word.startswith("CHARGE="):
            # Outside a record, it holds for every later one that gives none.
            defaults = [line]
    if record:
        yield record


def _msp_records(path: Path) -> Iterator[SpectrumRecord]:
    record, past_header = None, False
    for number, line in _lines(path):
        is_header = line[0].isalpha() and ":" in line
        if is_header and (past_header or not record or _repeats_name(record, line)):
            if record:
                yield record
            record, past_header = SpectrumRecord(number, []), False
        if record:
            record.lines.append(line)
            past_header = past_header or bool(_COUNT.match(line))
    if record:
        yield record


def _repeats_name(record: SpectrumRecord, line: str) -> bool:
    return line[:5].lower() == "name:" and any(each[:5].lower() == "name:" for each in record.lines)


def records(path: Path) -> Iterator[SpectrumRecord]:
    return _mgf_records(path) if _is_mgf(path) else _msp_records(path)


def _tidy_mgf(lines: list[str]) -> list[str]:
    if lines[-1] != "END IONS":
        return [lines[0], *(line for line in lines if "=" in line), "END IONS"]
    # ms_entropy would take a peak whose annotation holds "=" for a header.
    return [
        line.partition("=")[0] if "=" in line and line[0].isdigit() else line
        for line in lines
        if line[0] not in _COMMENT_MARKS
    ]


def _tidy_msp(lines: list[str]) -> list[str]:
    at, count = next(
        ((at, match[1]) for at, line in enumerate(lines) if (match := _COUNT.match(line))), (len(lines), "")
    )
    body = "\n".join(line for line in lines[at + 1 :] if line[0] not in _COMMENT_MARKS)
    # NIST writes several peaks on one line, and annotations in quotes.
    peaks = re.findall(r"(?:^|;) *(\d[^\s;]*[ \t]+[^\s;]+)", re.sub(r'".*?"', "", body), re.MULTILINE)
    if count != str(len(peaks)):
        peaks = []
    return [*lines[:at], f"Num Peaks: {len(peaks)}", *peaks, ""]


def parsed(path: Path, batch: Sequence[SpectrumRecord]) -> list[dict[str, Any]]:
    """Each record's headers under their normal names, and its `peaks`: none if it is not whole."""
    require_ms_entropy()
    from ms_entropy import read_one_spectrum

    tidy = _tidy_mgf if _is_mgf(path) else _tidy_msp
    # A header of this name would replace the list that ms_entropy fills.
    text = _PEAKS_HEADER.sub(
        "", "\n".join(["", *chain.from_iterable(tidy(each.lines) for each in batch), ""])
    )
    with writing(tempfile.gettempdir()), tempfile.TemporaryDirectory() as folder:
        file = Path(folder, f"tidy{format_suffix(path)}.gz")
        # From a plain file, ms_entropy would also break lines at rare characters such as U+2028.
        file.write_bytes(gzip.compress(text.encode(), compresslevel=0))
        return [
            {normal_name(name): value for name, value in spectrum.items() if not name.startswith("_")}
            for spectrum in read_one_spectrum(file)
        ]


def copy_records(
    source: PathLike, keep: Bools, output: PathLike, added: Mapping[str, Column] | None = None
) -> None:
    """Write the records that `keep` marks, in the format of `source`. Each added column becomes a header."""
    path, target = Path(source), Path(output)
    if format_suffix(target) != format_suffix(path):
        raise InputError(
            f"{output}: these spectra are copied as they are; end its name with {format_suffix(path)}"
        )
    mark = "=" if _is_mgf(path) else ": "
    columns = {name.upper(): values.to_pylist() for name, values in (added or {}).items()}
    ours = set(map(normal_name, columns))
    compression = compression_of(target)
    with atomic_path(target, [source]) as temporary, pa.output_stream(str(temporary), compression) as stream:
        for row, record in enumerate(records(path)):
            if not keep[row]:
                continue
            first, *rest = record.lines
            if columns:
                rest = [line for line in rest if normal_name(line.partition(mark[0])[0]) not in ours]
            headers = [f"{name}{mark}{values[row]}" for name, values in columns.items()]
            stream.write("\n".join([first, *headers, *rest, "", ""]).encode())

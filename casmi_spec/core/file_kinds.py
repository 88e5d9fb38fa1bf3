"""Naming the kind of a file that is not what was asked for. This is for messages only: no reader is chosen by it."""

import re
from functools import cache

_EXPORT = "export a table from it as CSV"
_UNPACK = "unpack it and name the file inside"
# How a file starts, its kind, and what to do about it.
_BY_CONTENT = (
    (rb"PAR1\x15", "a Parquet file", "name it .parquet"),
    (rb"ARROW1\x00", "a Feather file", "name it .feather"),
    (rb"FEA1\x00", "a Feather file of version 1", "save it as version 2 or as Parquet"),
    (rb"\xff\xff\xff\xff", "an Arrow stream", "name it .arrows"),
    (rb"PK\x03\x04.*(?:Types\]\.xml|xl/|docProps/)", "an Excel or Word file", "if it is a workbook, name it .xlsx"),
    (rb"PK\x03\x04|PK\x05\x06", "a zip archive", "name it .zip"),
    (rb"\xd0\xcf\x11\xe0", "an old or encrypted Office file", "if it is a workbook, save it as .xlsx"),
    (rb"\x1f\x8b", "a gzip file", "add .gz to its name"),
    (rb"BZh\d1AY&SY", "a bzip2 file", "add .bz2 to its name"),
    (rb"\x28\xb5\x2f\xfd", "a Zstandard file", "add .zst to its name"),
    (rb"\x04\x22\x4d\x18", "an LZ4 file", "add .lz4 to its name"),
    (rb"\xfd7zXZ\x00", "an xz file", _UNPACK),
    (rb"7z\xbc\xaf", "a 7z archive", _UNPACK),
    (rb"Rar!\x1a", "a RAR archive", _UNPACK),
    (rb".{257}ustar[\x00 ]", "a tar archive", _UNPACK),
    (rb"%PDF-", "a PDF document", _EXPORT),
    (rb"SQLite format 3\x00", "an SQLite database", _EXPORT),
    (rb".{8}DUCK.\x00", "a DuckDB database", _EXPORT),
    (rb"\x89HDF", "an HDF5 file", _EXPORT),
    (rb"\x80[\x02-\x05]", "a Python pickle", _EXPORT),
    (rb"\x93NUMPY", "a NumPy array", _EXPORT),
    (rb"(?:RDX\d\n)?X\n\x00\x00", "an R data file", _EXPORT),
    (rb"Obj\x01", "an Avro file", _EXPORT),
    (rb"\x89PNG|\xff\xd8\xff|GIF8[79]a", "an image", "name a table instead"),
    (rb"version https://git-lfs", "a Git LFS pointer", "fetch the file itself with `git lfs pull`"),
)  # fmt: skip
_BY_SUFFIX = {
    **dict.fromkeys((".mgf", ".msp", ".mzml", ".mzxml"), ("a file of spectra", "name a table instead")),
    **dict.fromkeys((".sdf", ".mol"), ("an SD or MOL file", "export its structures as a table of SMILES")),
    **dict.fromkeys((".html", ".htm"), ("a web page", _EXPORT)),
    **dict.fromkeys((".yaml", ".yml"), ("a YAML file", "name a table instead")),
    ".xml": ("an XML file", _EXPORT),
    ".orc": ("an ORC file", _EXPORT),
    ".mztab": ("an mzTab file", "convert it with `casmi-spec import`"),
    ".sirius": ("a SIRIUS project", "export its summaries as TSV"),
    ".json": ("a JSON document", "save it with one object on each line, and name it .jsonl"),
}
HEAD_BYTES = 2**12


@cache
def _marks() -> re.Pattern[bytes]:
    """With one group for each kind, so no mark may have a group of its own."""
    return re.compile(b"|".join(b"(%b)" % mark for mark, _, _ in _BY_CONTENT), re.DOTALL)


def kind_by_content(head: bytes) -> tuple[str, str] | None:
    """The kind and the remedy, for a file that starts like one that is not plain text."""
    found = _marks().match(head[:HEAD_BYTES])
    return _BY_CONTENT[found.lastindex - 1][1:] if found and found.lastindex else None


def kind_by_suffix(suffix: str) -> tuple[str, str] | None:
    """The kind and the remedy, for an extension that names no table."""
    return _BY_SUFFIX.get(suffix)

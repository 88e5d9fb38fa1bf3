"""The persistent cache: one SQLite file of (task, RDKit release, exact string) to value."""

import json
import os
import sqlite3
import time
import zlib
from collections.abc import Callable, Mapping, Sequence
from contextlib import closing, suppress
from pathlib import Path
from typing import TypeVar

from casmi_spec.chem.release import rdkit_version, sign
from casmi_spec.core.errors import InputError, log
from casmi_spec.core.profiles import CASMI26
from casmi_spec.core.results import Result
from casmi_spec.core.settings import current_settings, settings

T = TypeVar("T")

_DEFAULT_MEGABYTES = 2048
_LOOKUP_BATCH = 50_000
_SCHEMA = """
CREATE TABLE IF NOT EXISTS entries (
    task TEXT, text TEXT, value TEXT, checksum INTEGER, written INTEGER, PRIMARY KEY (task, text)
) WITHOUT ROWID
"""
_warned: set[Path] = set()


class CacheInfo(Result):
    path: str
    enabled: bool
    bytes: int
    limit_bytes: int
    entries: dict[str, int]


class _DamagedError(sqlite3.DatabaseError):
    pass


def cache_path() -> Path:
    folder = os.environ.get("CASMI_SPEC_CACHE")
    if not folder:
        import platformdirs

        folder = platformdirs.user_cache_dir("casmi-spec")
    return Path(folder).expanduser() / "cache-1.sqlite"


def _enabled() -> bool:
    return current_settings().cache and os.environ.get("CASMI_SPEC_NO_CACHE", "0") in ("", "0")


def _limit_bytes() -> int:
    written = os.environ.get("CASMI_SPEC_CACHE_MB") or str(_DEFAULT_MEGABYTES)
    if not written.isdecimal() or not int(written):
        raise InputError(f"CASMI_SPEC_CACHE_MB is {written!r}; set it to a whole number of megabytes")
    return int(written) * 2**20


def _checksum(task: str, text: str, value: str) -> int:
    # SQLite notices damage to its structure but not to a value, which would become a wrong score.
    return zlib.crc32(f"{task}\0{text}\0{value}".encode())


def _attempt(action: Callable[[sqlite3.Connection], T], otherwise: T) -> T:
    """Run `action` on the database. No fault of the cache may stop or change a run."""
    path = cache_path()
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with closing(sqlite3.connect(path, timeout=30)) as database:
            # Safe when a process is killed; after a power cut, checksums catch what was lost.
            database.execute("PRAGMA synchronous = OFF")
            database.execute(_SCHEMA)
            with database:
                return action(database)
    except (sqlite3.Error, OSError, UnicodeError) as error:
        code = getattr(error, "sqlite_errorname", "SQLITE_CORRUPT")
        if not isinstance(error, OSError) and code.startswith(
            ("SQLITE_CORRUPT", "SQLITE_NOTADB", "SQLITE_ERROR")
        ):
            log.warning(f"the cache {path} is damaged and will be rebuilt")
            with suppress(OSError):
                _remove(path)
        elif path not in _warned:
            _warned.add(path)
            log.warning(
                f"the cache {path} cannot be used ({error}); set CASMI_SPEC_CACHE to a writable folder"
            )
        return otherwise


def _remove(path: Path) -> None:
    path.unlink(missing_ok=True)
    path.with_name(path.name + "-journal").unlink(missing_ok=True)


def recall(task_name: str, texts: Sequence[str]) -> dict[str, str]:
    task = f"{task_name}@{rdkit_version()}"

    def select(database: sqlite3.Connection) -> dict[str, str]:
        found = {}
        for start in range(0, len(texts), _LOOKUP_BATCH):
            for text, value, checksum in database.execute(
                "SELECT text, entries.value, checksum FROM json_each(?) AS wanted "
                "CROSS JOIN entries ON task = ? AND text = wanted.value",
                (json.dumps(texts[start : start + _LOOKUP_BATCH]), task),
            ):
                if checksum != _checksum(task, text, value):
                    raise _DamagedError
                found[text] = value
        return found

    return _attempt(select, {}) if texts and _enabled() else {}


def remember(task_name: str, values: Mapping[str, str]) -> None:
    task = f"{task_name}@{rdkit_version()}"
    now = time.time_ns() // 10**6

    def insert(database: sqlite3.Connection) -> None:
        database.executemany(
            "INSERT OR REPLACE INTO entries VALUES (?, ?, ?, ?, ?)",
            (
                (task, text, value, _checksum(task, text, value), now)
                for text, value in sorted(values.items())
            ),
        )
        _evict(database)

    if values and _enabled():
        _attempt(insert, None)


def _evict(database: sqlite3.Connection) -> None:
    """Past the bound, drop the oldest entries until about half of it is in use."""
    (used,) = database.execute(
        "SELECT page_count * page_size FROM pragma_page_count, pragma_page_size"
    ).fetchone()
    if used > _limit_bytes():
        database.execute(
            "DELETE FROM entries WHERE (task, text) IN (SELECT task, text FROM entries ORDER BY written "
            "LIMIT (SELECT CAST(COUNT(*) * ? AS INTEGER) + 1 FROM entries))",
            (1 - _limit_bytes() / used / 2,),
        )
        database.commit()
        database.execute("VACUUM")


def cache_info() -> CacheInfo:
    """Where the cache is and what it holds."""
    path = cache_path()
    query = "SELECT task, COUNT(*) FROM entries GROUP BY task"
    entries: dict[str, int] = (
        _attempt(lambda database: dict(database.execute(query)), {}) if path.exists() else {}
    )
    with settings(allow_other_rdkit=True):
        signature = sign(CASMI26)
    return CacheInfo(
        signature=signature,
        path=str(path),
        enabled=_enabled(),
        bytes=path.stat().st_size if path.exists() else 0,
        limit_bytes=_limit_bytes(),
        entries=entries,
    )


def clear_cache() -> CacheInfo:
    """Delete the cache file, and nothing else in its folder."""
    try:
        _remove(cache_path())
    except OSError as error:
        raise InputError(f"{cache_path()}: cannot be deleted ({error.strerror})") from None
    return cache_info()

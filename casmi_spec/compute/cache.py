"""The persistent cache: one SQLite file of each task's value for each exact string."""

import json
import math
import os
import shutil
import sqlite3
import time
import zlib
from collections.abc import Callable, Mapping, Sequence
from contextlib import closing, suppress
from pathlib import Path
from typing import TypeVar

from casmi_spec.core.errors import InputError, log
from casmi_spec.core.settings import current_settings

T = TypeVar("T")

_DEFAULT_MEGABYTES = 2048
_LOOKUP_BATCH = 50_000
_SCHEMA = """
CREATE TABLE IF NOT EXISTS entries (
    task TEXT, text TEXT, value TEXT, checksum INTEGER, written INTEGER, PRIMARY KEY (task, text)
) WITHOUT ROWID
"""
_LOCK_SECONDS = 3
_SECONDS_BETWEEN_WAITS = 60
_warned: set[Path] = set()
_locked_at: dict[Path, float] = {}


class _DamagedError(sqlite3.DatabaseError):
    pass


def cache_path() -> Path:
    folder = os.environ.get("CASMI_SPEC_CACHE")
    if not folder:
        import platformdirs

        folder = platformdirs.user_cache_dir("casmi-spec")
    return Path(folder).expanduser() / "cache-1.sqlite"


def indexes_folder() -> Path:
    """Where indexes that are too large for the cache file are kept, each in a folder of its own."""
    return cache_path().with_name("library-indexes")


def is_enabled() -> bool:
    return current_settings().cache and os.environ.get("CASMI_SPEC_NO_CACHE", "0") in ("", "0")


def limit_bytes() -> int:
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
    # Whoever has just kept us waiting in vain is likely to hold the lock still.
    patient = time.monotonic() > _locked_at.get(path, -math.inf) + _SECONDS_BETWEEN_WAITS
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with closing(sqlite3.connect(path, timeout=_LOCK_SECONDS if patient else 0)) as database:
            # Safe when a process is killed; after a power cut, checksums catch what was lost.
            database.execute("PRAGMA synchronous = OFF")
            database.execute(_SCHEMA)
            with database:
                return action(database)
    except (sqlite3.Error, OSError, UnicodeError) as error:
        code = "" if isinstance(error, OSError) else getattr(error, "sqlite_errorname", "SQLITE_CORRUPT")
        if code.startswith(("SQLITE_CORRUPT", "SQLITE_NOTADB", "SQLITE_ERROR")):
            log.warning(f"the cache {path} is damaged and will be rebuilt")
            with suppress(OSError):
                _remove(path)
        elif code.startswith("SQLITE_BUSY"):
            if patient:
                _locked_at[path] = time.monotonic()
            _warn_once(path, "is locked by another program; this run goes on without it where it must")
        else:
            _warn_once(path, f"cannot be used ({error}); set CASMI_SPEC_CACHE to a writable folder with room")
        return otherwise


def _warn_once(path: Path, problem: str) -> None:
    if path not in _warned:
        _warned.add(path)
        log.warning(f"the cache {path} {problem}")


def _remove(path: Path) -> None:
    path.unlink(missing_ok=True)
    path.with_name(path.name + "-journal").unlink(missing_ok=True)


def recall(task: str, texts: Sequence[str]) -> dict[str, str]:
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

    return _attempt(select, {}) if texts and is_enabled() else {}


def remember(task: str, values: Mapping[str, str]) -> None:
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

    if values and is_enabled():
        _attempt(insert, None)


def _evict(database: sqlite3.Connection) -> None:
    """Past the bound, drop the oldest entries until about half of it is in use."""
    (used,) = database.execute(
        "SELECT page_count * page_size FROM pragma_page_count, pragma_page_size"
    ).fetchone()
    if used > limit_bytes():
        database.execute(
            "DELETE FROM entries WHERE (task, text) IN (SELECT task, text FROM entries ORDER BY written "
            "LIMIT (SELECT CAST(COUNT(*) * ? AS INTEGER) + 1 FROM entries))",
            (1 - limit_bytes() / used / 2,),
        )
        database.commit()
        database.execute("VACUUM")


def entries() -> dict[str, int]:
    """The number of values that the cache holds for each task."""
    query = "SELECT task, COUNT(*) FROM entries GROUP BY task"
    return _attempt(lambda database: dict(database.execute(query)), {}) if cache_path().exists() else {}


def size_in_bytes() -> int:
    return sum(path.stat().st_size for path in (cache_path(), *indexes_folder().rglob("*")) if path.is_file())


def delete() -> None:
    try:
        _remove(cache_path())
        if indexes_folder().exists():
            shutil.rmtree(indexes_folder())
    except OSError as error:
        raise InputError(f"{cache_path()}: cannot be deleted ({error.strerror})") from None

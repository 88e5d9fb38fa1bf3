"""`cache info` and `cache clear`: the stored keys, skeletons and other facts about structures."""

from pydantic import Field

from casmi_spec.chem.release import sign
from casmi_spec.compute import cache
from casmi_spec.core.profiles import CASMI26
from casmi_spec.core.results import Result
from casmi_spec.core.settings import settings


class CacheInfo(Result):
    """Where the cache is and what it holds."""

    path: str
    enabled: bool
    bytes: int
    limit_bytes: int = Field(description="Past this size, the oldest entries are dropped.")
    entries: dict[str, int] = Field(description="The number of stored values of each kind.")


def cache_info() -> CacheInfo:
    """Say where the cache is and what it holds."""
    path, entries = cache.cache_path(), cache.entries()
    with settings(allow_other_rdkit=True):
        signature = sign(CASMI26)
    return CacheInfo(
        signature=signature,
        path=str(path),
        enabled=cache.is_enabled(),
        bytes=path.stat().st_size if path.exists() else 0,
        limit_bytes=cache.limit_bytes(),
        entries=entries,
    )


def clear_cache() -> CacheInfo:
    """Delete the cache file, and nothing else in its folder."""
    cache.delete()
    return cache_info()

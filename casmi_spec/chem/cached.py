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
    bytes: int = Field(description="Of the cache file and the stored indexes of spectral libraries.")
    limit_bytes: int = Field(description="When the file passes this size, the oldest entries are dropped.")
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
        bytes=cache.size_in_bytes(),
        limit_bytes=cache.limit_bytes(),
        entries=entries,
    )


def clear_cache() -> CacheInfo:
    """Delete the cache file and the stored indexes of spectral libraries, and nothing else in their folder."""
    cache.delete()
    return cache_info()

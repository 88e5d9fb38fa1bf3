"""How work is done (cores, cache), as opposed to what is computed."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, replace

from casmi_spec.core.errors import InputError


@dataclass(frozen=True)
class Settings:
    jobs: int | None = None
    cache: bool = True
    allow_other_rdkit: bool = False


_DEFAULTS = Settings()
_current = ContextVar("casmi_spec_settings", default=_DEFAULTS)


def current_settings() -> Settings:
    return _current.get()


@contextmanager
def settings(
    *, jobs: int | None = None, cache: bool | None = None, allow_other_rdkit: bool | None = None
) -> Iterator[None]:
    """Set how work is done inside a `with` block. None of this changes a result but `allow_other_rdkit`.

    Args:
        jobs: The number of processes to use. The default is one for each core.
        cache: False to neither read nor write the cache.
        allow_other_rdkit: Accept another RDKit release than the metric's. The signature then says so.
    """
    if jobs is not None and jobs < 1:
        raise InputError(f"jobs is {jobs}; give 1 or more, or leave it out to use every core")
    outer = _current.get()
    token = _current.set(
        replace(
            outer,
            jobs=jobs or outer.jobs,
            cache=outer.cache if cache is None else cache,
            allow_other_rdkit=outer.allow_other_rdkit if allow_other_rdkit is None else allow_other_rdkit,
        )
    )
    try:
        yield
    finally:
        _current.reset(token)

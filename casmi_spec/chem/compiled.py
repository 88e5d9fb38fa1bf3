"""Loops that are too fine for whole arrays are compiled by Numba, which comes with the extra `mces`."""

from collections.abc import Callable
from typing import ParamSpec, TypeVar, cast

import numba

Parameters = ParamSpec("Parameters")
Value = TypeVar("Value")


def compiled(function: Callable[Parameters, Value]) -> Callable[Parameters, Value]:
    """Numba keeps the machine code on disk, so only the first run after an installation waits for it."""
    try:
        return cast(Callable[Parameters, Value], numba.njit(function, cache=True, error_model="numpy"))
    except RuntimeError:
        # Numba found no folder that it may write to.
        return cast(Callable[Parameters, Value], numba.njit(function, error_model="numpy"))

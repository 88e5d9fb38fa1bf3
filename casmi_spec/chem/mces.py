"""Myopic MCES distances (Kretschmer et al.): the bond order that two structures do not have in common."""

import math
import re
from collections.abc import Sequence
from importlib.metadata import version
from importlib.util import find_spec

from casmi_spec.chem.bond_graph import bond_graph
from casmi_spec.compute.task import TIMED_OUT, Task
from casmi_spec.compute.values import compute
from casmi_spec.core.defaults import SOLVER_SECONDS
from casmi_spec.core.errors import InputError, clipped

# Work and memory grow with the product of the atom counts, before any time limit can act.
MOST_ATOM_PAIRS = 100_000


def _has_usable_pulp() -> bool:
    release = tuple(map(int, re.findall(r"\d+", version("pulp"))[:3]))
    return (3, 3, 1) <= release < (4,)


def require_mces(threshold: float, seconds: float = SOLVER_SECONDS) -> None:
    """Fail before any long work if distances could not be computed."""
    if not (all(map(find_spec, ("myopic_mces", "highspy", "pulp", "numba"))) and _has_usable_pulp()):
        raise InputError(
            'MCES needs the extra [mces]; run `pip install myopic-mces highspy numba "pulp>=3.3.1,<4"`'
        )
    if not 0 < threshold < math.inf:
        raise InputError(f"the MCES distance is {threshold}; give a number above 0, such as 10")
    if not seconds > 0:
        raise InputError(f"the solver's time limit is {seconds}; give a number of seconds above 0")


def pair_text(first: str, second: str) -> str:
    """One cache entry for both orders. RDKit reads nothing of a SMILES past a line break."""
    return "\n".join(sorted(smiles.strip().partition("\n")[0] for smiles in (first, second)))


def distances(
    pairs: Sequence[tuple[str, str]],
    threshold: float,
    *,
    always_stronger_bound: bool = False,
    seconds: float = SOLVER_SECONDS,
) -> list[float]:
    """Exact below `threshold`, and from there on a lower bound that is at least `threshold`.

    NaN where the solver took more than `seconds`, or the pair is too large for it.
    An unreadable structure is an error.
    """
    require_mces(threshold, seconds)
    for smiles in dict.fromkeys(smiles for pair in pairs for smiles in pair):
        if bond_graph(smiles) is None:
            raise InputError(f"{clipped(smiles)!r} is not a readable SMILES, so it has no MCES distance")
    arguments = float(threshold), int(always_stronger_bound)
    function = "casmi_spec.chem.mces_solver:distance_of"
    texts = [pair_text(*pair) for pair in pairs]
    known = compute(Task("MCES distances", function, 0.3, arguments, effort=len, time_limit=seconds), texts)
    return [math.nan if known[text] == TIMED_OUT else float(known[text]) for text in texts]

"""The myopic MCES distance of one pair: myopic-mces's own filters and integer program, solved by HiGHS."""

import pulp
from myopic_mces.filter_MCES import apply_filter
from myopic_mces.graph import construct_graph
from myopic_mces.MCES_ILP import construct_ILP

from casmi_spec.chem.mces import MOST_ATOM_PAIRS
from casmi_spec.compute.task import TIMED_OUT


def distance_of(pair: str, threshold: float, always_stronger_bound: float, seconds: float) -> str:
    """What `myopic_mces.MCES` returns, but that calls a solution exact even if HiGHS ran out of time."""
    first, second = map(construct_graph, pair.split("\n"))
    bound, _ = apply_filter(first, second, threshold, always_stronger_bound=bool(always_stronger_bound))
    # With no bond on one side the bound is exact, and the program may have nothing to minimise.
    if bound > threshold or not (first.number_of_edges() and second.number_of_edges()):
        return repr(float(bound))
    if len(first) * len(second) > MOST_ATOM_PAIRS:
        return TIMED_OUT
    program = construct_ILP(first, second, threshold)
    program.solve(pulp.HiGHS(msg=False, timeLimit=seconds, gapRel=0))
    if program.sol_status == pulp.LpSolutionInfeasible:
        return repr(float(threshold))
    if program.sol_status != pulp.LpSolutionOptimal:
        return TIMED_OUT
    # Bond orders are multiples of a half; the solver may return 9.9999999 for 10.
    return repr(round(2 * program.objective.value()) / 2)

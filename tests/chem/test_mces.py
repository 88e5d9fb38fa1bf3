import math
import sys
from itertools import combinations

import numpy as np
import pytest

import casmi_spec
from casmi_spec.chem import mces, neighbours
from casmi_spec.chem.neighbours import NeighbourSearch
from casmi_spec.core.arrays import connected_groups
from casmi_spec.holdout import leaks, masks

myopic_mces = pytest.importorskip("myopic_mces")
pytest.importorskip("highspy")
pytest.importorskip("numba")

from casmi_spec.chem.mces_bounds import Bounds  # noqa: E402
from casmi_spec.chem.mces_bracket import bracket_of  # noqa: E402

STRUCTURES = [
    "C",
    "OO",
    "[Na+].[Cl-]",
    "CCO",
    "[2H]OC([2H])([2H])C",
    "N->[Pt](Cl)Cl",
    "FS(F)(F)(F)(F)C",
    "C1CC1",
    "C$[Mo]($C)($C)$C",
    "CC(C)C",
    "CCCCCC",
    "C1CCCCC1",
    "C1CC1.C1CC1",
    "CC(C)(C)C#N",
    "Oc1ccccc1",
    "O=C1C=CC=CN1",
    "Nc1ccccc1C(=O)O",
    "OCC1OC(O)C(O)C1O",
    "CC1(C)C2CCC1C(=O)C2",
]
PAIRS = list(combinations(range(len(STRUCTURES)), 2))
STEROID = "CC12CCC3C(C1CCC2O)CCC4=CC(=O)CCC34C"
ABIETANE = "CC1(C)CCCC2(C)C1CCC1=C2C(=O)C=C(C1=O)C(C)C"


@pytest.fixture(autouse=True)
def _one_process():
    with casmi_spec.settings(jobs=1):
        yield


def theirs(first, second, threshold, **options):
    return myopic_mces.MCES(
        first, second, threshold, solver="HiGHS", solver_options={"msg": False}, **options
    )[1]


@pytest.fixture(scope="module")
def exact():
    """myopic-mces on every pair."""
    found = np.zeros((len(STRUCTURES), len(STRUCTURES)))
    for one, other in PAIRS:
        found[one, other] = found[other, one] = round(theirs(STRUCTURES[one], STRUCTURES[other], 40), 3)
    return found


@pytest.mark.parametrize("stronger", [False, True])
def test_distances_are_those_of_myopic_mces_on_both_sides_of_the_threshold(stronger):
    pairs = [(STRUCTURES[one], STRUCTURES[other]) for one, other in PAIRS[::2]]
    expected = [theirs(*pair, 5, always_stronger_bound=stronger) for pair in pairs]
    assert min(expected) < 5 < max(expected)
    assert mces.distances(pairs, 5, always_stronger_bound=stronger) == pytest.approx(expected)


def test_no_cheap_bound_is_above_the_distance(exact):
    bounds, everyone = Bounds(STRUCTURES), np.arange(len(STRUCTURES))
    by_counts = np.array([bounds.by_counts(one, everyone, math.inf) for one in everyone])
    by_assignment = np.array([bounds.by_assignment(one, everyone) for one in everyone])
    for bound in (by_counts, by_assignment):
        assert (bound <= exact).all()
        assert (bound == exact).mean() > 0.6


def bracket(first, second, threshold, thorough):
    return tuple(map(float, bracket_of(mces.pair_text(first, second), float(threshold), thorough).split()))


@pytest.mark.parametrize("thorough", [False, True])
@pytest.mark.parametrize("above", [0, 0.5])
def test_the_bracket_holds_the_distance_even_at_the_threshold(exact, above, thorough):
    settled = 0
    for one, other in PAIRS:
        threshold = exact[one, other] + above
        low, high = bracket(STRUCTURES[one], STRUCTURES[other], threshold, thorough)
        assert low <= exact[one, other] <= high
        settled += low >= threshold or high < threshold
    assert settled > 0.8 * len(PAIRS)


def test_dividing_the_mappings_settles_what_no_single_bound_can():
    # Every atom of the one has the surroundings of an atom of the other, however far one looks along the bonds.
    decalin, bicyclopentyl = "C1CCC2CCCCC2C1", "C1CCC(C1)C1CCCC1"
    distance = round(theirs(decalin, bicyclopentyl, 10), 3)
    assert bracket(decalin, bicyclopentyl, distance, thorough=False)[0] == 0 < distance
    assert bracket(decalin, bicyclopentyl, distance, thorough=True) == (distance, distance)
    assert bracket(decalin, bicyclopentyl, distance + 1, thorough=True)[1] == distance


def test_a_bracket_does_not_depend_on_the_pairs_before_it():
    pairs = list(combinations([*STRUCTURES[-6:], STEROID, ABIETANE], 2))
    forwards = [bracket(*pair, 10, thorough=True) for pair in pairs]
    assert forwards == [bracket(*pair, 10, thorough=True) for pair in pairs[::-1]][::-1]


@pytest.mark.parametrize("form", ["[2H]C([2H])([2H])C([2H])([2H])CCO", "CCCCO.Cc1ccc(cc1)S(=O)(=O)O"])
def test_labels_and_counter_ions_hide_no_neighbour(form):
    for one, other in ((form, "CCCCN"), ("CCCCN", form)):
        assert [leak.mces_at_most for leak in leaks({"smiles": [one]}, {"smiles": [other]}, 3).leaks] == [2]
        assert masks({"smiles": [one]}, {"smiles": [other]}, mces=3).tables[1].hidden_neighbours == 1


@pytest.mark.parametrize("threshold", [1, 2.5, 4, 6])
def test_the_search_gives_the_verdicts_of_every_pair(exact, threshold):
    everyone = np.arange(len(STRUCTURES))
    queries, library = everyone[::2], everyone[1::2]
    search = NeighbourSearch(STRUCTURES, threshold)
    found = search.one_each(queries, library)
    assert set(found) == {one for one in queries if (exact[one, library] < threshold).any()}
    assert all(exact[one, other] <= at_most < threshold for one, other, at_most in found.values())
    linked = connected_groups(len(everyone), (pair for pair in PAIRS if exact[pair] < threshold))
    assert search.single_linkage(everyone, everyone).tolist() == linked.tolist()


def test_real_verdicts_are_those_of_every_pair(real_data):
    texts = [
        line.split(",")[1] for line in (real_data / "casmi499" / "truth.csv").read_text().splitlines()[1:]
    ]
    texts = sorted(text for text in set(texts) if 22 <= len(text) <= 30)[::6][:14]
    search = NeighbourSearch(texts, 10)
    verdicts = [
        (
            bool(search.one_each(np.array([one]), np.array([other]))),
            theirs(texts[one], texts[other], 10) < 9.99,
        )
        for one, other in combinations(range(len(texts)), 2)
    ]
    assert set(verdicts) == {(True, True), (False, False)}


def test_a_time_out_is_nan_and_is_not_cached(empty_cache):
    assert math.isnan(mces.distances([(STEROID, ABIETANE)], 30, seconds=1e-4)[0])
    assert not casmi_spec.cache_info().entries


def test_a_solution_found_before_the_time_ran_out_is_not_a_distance(monkeypatch, empty_cache):
    import highspy

    monkeypatch.setattr(highspy.Highs, "getModelStatus", lambda _: highspy.HighsModelStatus.kTimeLimit)
    assert math.isnan(mces.distances([("CCO", "CCN")], 10)[0])
    monkeypatch.undo()
    assert mces.distances([("CCO", "CCN")], 10) == [2]


def test_a_pair_too_large_for_the_solver_is_a_time_out():
    result = leaks({"smiles": ["CNOS" * 80]}, {"smiles": ["CNOS" * 80 + "C", "CNOS" * 90]}, 10)
    assert (result.n_timed_out, result.effort.solver) == (1, 1)


def test_a_pair_is_cached_once_for_both_orders_and_any_time_limit(empty_cache):
    assert mces.distances([("CCO", "CCN"), ("CCN", "CCO")], 10) == [2, 2]
    assert mces.distances([("CCN", "CCO")], 10, seconds=1e-9) == [2]
    assert list(casmi_spec.cache_info().entries.values()) == [1]


def test_a_time_out_counts_as_a_leak_and_is_hidden(monkeypatch, tmp_path):
    monkeypatch.setattr(neighbours.mces, "distances", lambda pairs, *_, **__: [math.nan] * len(pairs))
    # Six bonds at one atom are beyond the bracket, so this pair goes to the solver.
    holdout, train = {"smiles": ["FS(F)(F)(F)(F)C"]}, {"smiles": ["FS(F)(F)(F)(F)CC"]}
    result = leaks(holdout, train, 1.5)
    assert (result.passed, result.n_leaking, result.n_timed_out, result.leaks[0].kind) == (
        False,
        1,
        1,
        "timed-out",
    )
    masked = masks(holdout, train, tmp_path, mces=1.5)
    assert (masked.n_timed_out, masked.tables[1].hidden_neighbours) == (1, 1)


@pytest.mark.parametrize(
    ("pair", "threshold", "message"),
    [
        (("C(", "C"), 10, "not a readable"),
        (("", "C"), 10, "not a readable"),
        (("C", "C"), math.nan, "above 0"),
    ],
)
def test_bad_calls_are_refused(pair, threshold, message):
    with pytest.raises(casmi_spec.InputError, match=message):
        mces.distances([pair], threshold)


def test_a_missing_extra_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "myopic_mces", None)
    with pytest.raises(casmi_spec.InputError, match="pip install myopic-mces highspy"):
        mces.distances([("C", "C")], 10)


@pytest.mark.parametrize("release", ["3.3.0", "4.0.0"])
def test_a_pulp_that_myopic_mces_cannot_use_is_refused(monkeypatch, release):
    monkeypatch.setattr(mces, "version", lambda _: release)
    with pytest.raises(casmi_spec.InputError, match="pulp>=3"):
        mces.distances([("C", "C")], 10)

import numpy as np
import pytest

from casmi_spec import load_dataset
from casmi_spec.data import resolve
from tests.helpers import candidates, keyed, table

SCORES = {"a": 5.0, "b": 4.0, "c": 3.0, "d": 3.0, "e": 1.0}
ROWS = [("m", "x", name, score) for name, score in SCORES.items()]


def read(dataset, channel="x"):
    return "".join(sorted(set(dataset.pool.texts(dataset.listings[channel].candidate))))


@pytest.mark.parametrize(
    ("depth", "lower_is_better", "names"),
    [(2, False, "ab"), (3, False, "abcd"), (1, True, "e"), (2, True, "cde")],
)
def test_the_best_are_read_with_their_ties_in_any_row_order(depth, lower_is_better, names):
    rows = [*ROWS, ("m", "x", "a", 4.5), ("m", "y", "e", 1.0)]
    for seed in range(4):
        shuffled = [rows[index] for index in np.random.default_rng(seed).permutation(len(rows))]
        dataset = load_dataset(candidates(*shuffled)).read_to({"x": (depth, lower_is_better)})
        assert (read(dataset), read(dataset, "y")) == (names, "e")
        assert dataset.summary.rows_past_depth == sum(row[2] not in names for row in rows[:-1])


def test_ranks_have_no_direction():
    ranks = keyed(table("molecule_id,channel,smiles,rank", *ROWS))
    assert read(load_dataset(ranks).read_to({"x": (1, True)})) == "e"


def test_each_spectrum_is_read_to_the_depth_and_a_structure_keeps_all_its_rows():
    rows = [(*row, "s1") for row in ROWS] + [(*row[:3], -row[3], "s2") for row in ROWS]
    dataset = load_dataset(keyed(table("molecule_id,channel,smiles,score,spectrum_id", *rows)))
    shallow = dataset.read_to({"x": (1, False)})
    assert (read(shallow), len(shallow.listings["x"].score)) == ("ae", 4)


def test_unread_rows_cost_no_chemistry_and_nothing_is_resolved_twice(monkeypatch):
    seen, real = [], resolve.identities
    monkeypatch.setattr(resolve, "identities", lambda *each: seen.append(each[1].distinct()) or real(*each))
    dataset = load_dataset(candidates(*ROWS))
    shallow = dataset.read_to({"x": (2, False)})
    assert shallow.pool is dataset.read_to({"x": (2, False), "absent": (1, False)}).pool
    assert seen == [["a", "b"]]
    assert dataset.read_to({"x": (5, False)}) is dataset
    assert shallow.read_to({}).pool is dataset.pool
    assert seen[1:] == [list("abcde")]

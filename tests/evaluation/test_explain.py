"""`explain` under v4: the list that it shows, and each term's share."""

import logging

import pyarrow.csv
from pytest import approx

import casmi_spec
from tests.helpers import EXAMPLE, candidates, ranked, simulated


def test_it_shows_the_list_that_evaluate_scored(example):
    ranks = casmi_spec.evaluate("v4", example, ranks=True, seed=3).ranks
    for molecule in list(ranks)[::20]:
        rows = casmi_spec.explain(molecule, "v4", example, seed=3).candidates
        assert next((row.position for row in rows[:25] if row.is_truth), None) == ranks[molecule]


def test_with_no_answers_it_shows_the_list_that_apply_writes():
    dataset = casmi_spec.load_dataset(pyarrow.csv.read_csv(EXAMPLE / "candidates.csv"))
    guesses = casmi_spec.apply("v4", dataset).guesses
    for molecule in list(guesses)[::20]:
        result = casmi_spec.explain(molecule, "v4", dataset)
        assert [row.smiles for row in result.candidates[:25]] == guesses[molecule]
        assert not result.gives_probabilities and result.in_pool is None and result.withheld


def test_each_term_has_its_share():
    rows = candidates(("m", "x", "a", 2.0), ("m", "x", "b", 1.0))
    first, second = casmi_spec.explain("m", "v4", rows).candidates
    # From second to first, 1/rank rises by 0.5, the z-score by 2, closeness by 0.5 and the level by 0.5.
    start = {name: each.start for name, each in casmi_spec.load_policy("v4").ranking.terms.lists.items()}
    rise = {"reciprocal_rank": 0.5, "z_score": 2, "closeness": 0.5, "level": 0.5}
    total = sum(start[term] * size for term, size in rise.items())
    expected = {term: start[term] * size / total for term, size in rise.items()}
    assert {term: share for term, share in first.term_shares.items() if share} == approx(expected)
    assert (first.shares, second.shares) == ({"x": 1}, {"x": -1})


def test_a_prior_has_a_share_of_its_own():
    rows = candidates(("m", "x", "a", 1.0), ("m", "x", "b", 1.0)).append_column("prior_patents", [[1, 50]])
    leader = casmi_spec.explain("m", "v4", rows).candidates[0]
    assert (leader.smiles, leader.shares["prior_patents"], leader.term_shares["prior_patents"]) == ("b", 1, 1)


def test_it_withholds_the_probabilities_that_apply_does():
    model = casmi_spec.fit("v4", *simulated(8, {"x": 2.0}))
    result = casmi_spec.explain("m", candidates=candidates(*ranked("x", "a b")), model=model)
    assert not result.gives_probabilities and result.in_pool is None and result.candidates[0].score == 0
    assert any("8 known structures" in reason for reason in result.withheld)


def test_it_warns_once(caplog):
    with caplog.at_level(logging.INFO):
        casmi_spec.explain("m00001", "v3", *simulated(20, {"x": 2.0}))
    assert caplog.messages and len(set(caplog.messages)) == len(caplog.messages)

from itertools import permutations

import numpy as np
import pandas as pd
import pytest

from casmi_spec import InputError, Masks, Submitted, compare, evaluate, to_html, to_markdown
from casmi_spec.metric.ties import outcome_of
from tests.helpers import keyed, policy, simulated, table

COLUMNS = "molecule_id,channel,smiles,score"
ANSWERS = {f"m{size:02}": "C" * size + "O" for size in range(1, 41)}
TRUTH = table("molecule_id,smiles", *ANSWERS.items())
DECOYS = ["C" * size + "N" for size in range(1, 8)]


def engines():
    """`sharp` is always right, `flat` ties the answer with 7 decoys, and `shy` is right on the 10 that it answers."""
    rows = []
    for at, (name, answer) in enumerate(ANSWERS.items()):
        rows += [(name, "sharp", answer, 2), (name, "sharp", DECOYS[0], 1)]
        rows += [(name, "flat", text, 1) for text in (answer, *DECOYS)]
        if at < 10:
            rows.append((name, "shy", answer, 1))
    return table(COLUMNS, *rows)


@pytest.fixture(scope="module")
def compared():
    return compare(candidates=engines(), truth=TRUTH, channels=True, by="mass")


def by_name(subset):
    return {entry.name: entry for entry in subset.entries}


def test_each_channel_is_an_entry_whose_figures_are_expected_over_ties(compared):
    flat, sharp, shy = (by_name(compared)[name] for name in ("flat", "sharp", "shy"))
    assert flat.mrr == pytest.approx(sum(1 / rank for rank in range(1, 9)) / 8)
    assert {k: hit.rate for k, hit in flat.hit_at.items()} == pytest.approx({1: 1 / 8, 5: 5 / 8, 10: 1})
    assert flat.hit_curve == pytest.approx([min(k / 8, 1) for k in range(1, 26)])
    assert (sharp.mrr, shy.mrr, shy.n_answered, shy.kind) == (1, 0.25, 10, "channel")
    assert shy.hit_at[1].ci == pytest.approx((0.25 - 0.134, 0.25 + 0.134), abs=0.03)
    assert (sharp.beats, flat.beats, shy.beats) == (["flat", "shy"], [], [])
    assert compared.verdict.startswith("sharp is better than every other")


def test_on_the_molecules_that_every_engine_answered_the_order_can_change(compared):
    common = by_name(compared.answered_by_all)
    assert compared.answered_by_all.n_molecules == 10
    assert (common["shy"].mrr, common["shy"].beats, common["sharp"].beats) == (1, ["flat"], ["flat"])


def test_engines_that_share_no_molecule_have_no_common_table():
    rows = table(COLUMNS, ("m01", "a", "CO", 1), ("m02", "b", "CCO", 1))
    result = compare(candidates=rows, truth=TRUTH, channels=True)
    assert (result.answered_by_all.n_molecules, result.answered_by_all.entries) == (0, [])
    assert "No molecule was answered by every engine" in to_markdown(result)


@pytest.mark.parametrize(
    ("before", "size", "n_hits"), [(0, 1, 1), (2, 5, 2), (3, 4, 1), (6, 3, 1), (1, 3, 0)]
)
def test_the_chance_of_a_hit_is_that_over_every_order_of_the_tie(before, size, n_hits):
    tied = [True] * n_hits + [False] * (size - n_hits)
    tie = np.array([*range(before), *[before] * size])
    outcome = outcome_of(np.zeros(len(tie), dtype=int), tie, np.array([False] * before + tied), 1, 5)
    orders = [[False] * before + list(order) for order in permutations(tied)]
    expected = [np.mean([any(order[:k]) for order in orders]) for k in range(1, 6)]
    assert outcome.found_within(5)[:, 0] == pytest.approx(expected)


def test_groups_by_a_computed_mass_are_quartiles_of_the_answers(compared):
    assert compared.by_is_computed and next(iter(compared.groups)) == "32.0262 to 158.167"
    assert [group.n_molecules for group in compared.groups.values()] == [10] * 4
    assert [by_name(group)["shy"].mrr for group in compared.groups.values()] == [1, 0, 0, 0]


def test_traits_are_computed_unless_the_user_has_a_column_of_that_name():
    truth = {"molecule_id": ["a", "b", "c"], "smiles": ["CCO", "c1ccccc1", "c1ccc2ccccc2c1"]}
    rows = table(COLUMNS, *((name, channel, "CCO", 1) for name in "abc" for channel in "xy"))

    def groups(by, **columns):
        return list(compare(candidates=rows, truth=truth | columns, channels=True, by=by).groups)

    assert groups("Rings") == ["0", "1", "2"]
    assert groups("rings", rings=["few", "few", "many"]) == ["few", "many"]
    assert groups("natural-product likeness") == groups("np_likeness") != groups("rings")
    with pytest.raises(InputError, match="did you mean 'rings'"):
        groups("ring")


def test_channels_policies_and_submissions_agree_with_evaluate(example):
    alone = evaluate("v1", example)
    submission = Submitted({"m_001": ["C"]}, "mine")
    result = compare(["v1", submission], example, channels=True)
    entries = by_name(result)
    assert {name: entries[name].mrr for name in alone.channels} == {
        n: c.mrr for n, c in alone.channels.items()
    }
    assert (entries["v1"].mrr, entries["mine"].n_answered) == (alone.ties.expected, 1)
    for entry in result.entries:
        gains = np.diff([0, *entry.hit_curve])
        assert gains @ (1 / np.arange(1, 26)) == pytest.approx(entry.mrr)


def test_the_policy_says_which_way_a_channel_runs():
    reading = policy(channels=[{"match": "sharp", "lower_is_better": True}, {"match": "*"}])
    result = compare([reading], engines(), TRUTH, channels=True)
    assert (by_name(result)["sharp"].mrr, result.reversed_channels) == (0.5, ["sharp"])


def test_no_verdict_is_given_on_a_channel_whose_direction_is_in_doubt():
    rows, truth = simulated(60, {"up": 2, "down": -2})
    with pytest.raises(InputError, match=r"'down' does far worse than chance.*`lower_is_better` column"):
        compare([], rows, truth, channels=True)
    declared = keyed(rows.drop_columns("key").append_column("lower_is_better", [["false"] * len(rows)]))
    assert compare([], declared, truth, channels=True).reversed_channels == ["down"]


def test_under_masks_each_figure_weighs_the_classes_by_the_prior():
    def run(**finds):
        return table(
            COLUMNS,
            *((n, c, a if right else "N", 1) for n, a in ANSWERS.items() for c, right in finds.items()),
        )

    masks = Masks(
        run(library=True, db=True), run(library=False, db=True), run(library=False, db=False), (0.1, 0.3, 0.6)
    )
    entries = by_name(compare(candidates=masks, truth=TRUTH, channels=True))
    assert (entries["library"].hit_at[1].rate, entries["db"].hit_curve[4]) == pytest.approx((0.1, 0.4))


def test_only_a_policy_or_a_submission_can_regress():
    perfect, poor = Submitted({n: [a] for n, a in ANSWERS.items()}), Submitted({"m01": ["N"]})
    options = {"candidates": engines(), "truth": TRUTH, "channels": True, "fail_on_regression": True}
    assert compare([perfect], **options).passed and not compare([poor], **options).passed
    with pytest.raises(InputError, match="--policy or --submission"):
        compare(**options)


def test_the_page_opens_with_the_verdict_and_shows_the_pairs_as_a_matrix(compared):
    assert to_markdown(compared).startswith(compared.verdict)
    matrix = compared.to_frame("matrix").set_index("mark")
    assert list(matrix["entry"]) == ["sharp", "flat", "shy"]
    assert (matrix.loc["a", "c"], matrix.loc["c", "a"]) == (0.75, -0.75)
    assert "+0.750*" in to_html(compared)


def test_from_the_command_line_to_files_for_a_paper(cli, workdir):
    data = "--candidates candidates.csv --truth truth.csv"
    ran = cli(*f"compare --channels {data} --json --table t.csv --figure f.pdf".split())
    saved = pd.read_csv("t.csv").set_index("entry")
    for entry in ran.json["entries"]:
        assert list(saved.loc[entry["name"], ["top-5 low", "top-5 high"]]) == pytest.approx(
            entry["hit_at"]["5"]["ci"]
        )
    assert (workdir / "f.pdf").read_bytes().startswith(b"%PDF")


def test_casmi499s_engines(casmi499):
    result = compare(candidates=casmi499, channels=True)
    entries = by_name(result)
    assert [round(entries[name].mrr, 3) for name in ("deepmass", "msfinder")] == [0.652, 0.453]
    # MetFrag's count of first places runs from 189 to 255, by the rule for ties alone.
    assert 189 < entries["metfrag"].hit_at[1].rate * 499 < 255

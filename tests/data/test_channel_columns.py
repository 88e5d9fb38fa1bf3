"""A table is never flattened into one channel, or split into several, by guesswork."""

import numpy as np
import pyarrow as pa
import pyarrow.compute
import pyarrow.csv
import pytest

import casmi_spec
from casmi_spec import InputError
from casmi_spec.core.profiles import CASMI26
from casmi_spec.data.candidates import read_candidates
from casmi_spec.data.truth import read_truth
from tests.helpers import EXAMPLE, policy, table

LONG = pa.csv.read_csv(EXAMPLE / "candidates.csv").select(["molecule_id", "channel", "smiles", "score"])


def listed(source):
    rows = read_candidates(source, CASMI26)
    return list(zip(rows.channel.objects(), rows.smiles.objects(), rows.score.tolist(), strict=True))


@pytest.mark.parametrize(
    "names",
    [{"channel": "Engine"}, {"score": "confidence"}, {"channel": "tool_name", "score": "total_score"}],
)
def test_a_known_name_is_read_and_the_result_says_so(names):
    renamed = LONG.rename_columns(names).append_column("is_correct", pa.array([1] * len(LONG)))
    assert listed(renamed) == listed(LONG)
    assert read_candidates(renamed, CASMI26).notes == tuple(
        f"candidates: {theirs!r} is read as the {ours}" for ours, theirs in names.items()
    )


def test_a_column_with_one_value_does_not_rename_a_channel():
    rows = table("molecule_id,smiles,score,method", ("m", "C", 0.5, "cosine"))
    assert [name for name, *_ in listed({"library": rows, "analog": rows})] == ["library", "analog"]


def test_one_engine_in_two_spellings_is_refused():
    with pytest.raises(InputError, match="'GNPS' and 'gnps' differ only in case"):
        listed(table("molecule_id,smiles,score,channel", ("m", "C", 1, "gnps"), ("m", "N", 2, "GNPS")))


def test_the_summary_names_the_columns_read():
    dataset = casmi_spec.load_dataset(table("molecule_id,smiles,cosine", ("m", "C", 0.5)))
    assert dataset.summary.columns_read == ["candidates: 'cosine' is read as the score"]


@pytest.mark.parametrize(
    ("names", "option"),
    [
        ({"channel": "who"}, "--channel-column who"),
        ({"channel": "name"}, "--channel-column name"),
        ({"score": "distance"}, "--score-column"),
        ({"channel": "who", "score": "value"}, "--channel-column who"),
    ],
)
def test_another_name_is_refused_with_the_option_that_settles_it(names, option):
    with pytest.raises(InputError, match=option):
        listed(LONG.rename_columns(names))


def test_engines_are_noticed_whatever_their_spellings_scales_and_gaps():
    rows = [(f"m{n}", f"C{n}{who}", 0.5, who) for n in range(9) for who in "xy" if who == "x" or n < 2]
    with pytest.raises(InputError, match="sorts a molecule's rows into groups"):
        listed(table("molecule_id,smiles,score,source", *rows))


def test_ordinary_text_columns_are_only_features():
    rows = [
        (
            f"m{n // 3}",
            f"C{n}",
            n % 3,
            f"compound {n}",
            "ab"[n % 2],
            f"lab {n // 30}",
            str(n % 3 == 0),
            "x"[: n % 2],
        )
        for n in range(90)
    ]
    read = listed(table("molecule_id,smiles,score,name,NPC pathway,lab,is_correct,note", *rows))
    assert [name for name, *_ in read] == ["candidates"] * 90
    one_pool = [(molecule, smiles, 1, f"name of {smiles}") for molecule in "mno" for smiles in "CN"]
    assert len(listed(table("molecule_id,smiles,score,title", *one_pool))) == 6


@pytest.mark.parametrize("name", ["run", "Source ID"])
@pytest.mark.parametrize("ordered_by", ["score", "rank"])
def test_engines_that_are_numbered_are_noticed(name, ordered_by):
    # The two engines spell each structure differently.
    rows = [(m, "C" * n + "O", n, 1) for m in "ab" for n in (1, 2, 3)]
    rows += [(m, "O" + "C" * n, 5 - n, 2) for m in "ab" for n in (2, 3, 4)]
    with pytest.raises(InputError, match=f"--channel-column {name}"):
        listed(table(f"molecule_id,smiles,{ordered_by},{name}", *rows))


def test_texts_are_engines_if_their_groups_list_the_same_structures():
    rows = [(f"m{n // 4}", ("CO", "OC", "CN", "NC")[n % 4], n, "ab"[n % 2]) for n in range(120)]
    with pytest.raises(InputError, match="--channel-column who"):
        listed(table("molecule_id,smiles,score,who", *rows))


def test_an_expansion_is_noticed_although_its_structures_and_scores_say_nothing():
    rows = [(f"m{n // 4}", "C" * (1 + n % 4), n, ("plant", "fungus")[n % 2]) for n in range(120)]
    assert len(listed(table("molecule_id,smiles,score,origin", *rows))) == 120
    for rename in (
        lambda row: (*row[:3], row[3].replace("fungus", "analog")),
        lambda row: (*row[:2], row[2] + 200 * (row[2] % 2), row[3]),
    ):
        with pytest.raises(InputError, match="--channel-column origin"):
            listed(table("molecule_id,smiles,score,origin", *map(rename, rows)))


def test_counts_and_labels_of_one_engine_are_only_features():
    rng = np.random.default_rng(0)
    size = 400
    search = {
        "molecule_id": np.arange(size) // 10,
        # A library search lists a structure once for each of its reference spectra.
        "smiles": ["C" * n for n in rng.integers(1, 5, size)],
        "score": rng.random(size),
        "shared_peaks": rng.integers(0, 6, size),
        "collision_energy": np.tile([10, 20, 40, 60], size // 4),
        "replicate": np.tile([1, 2], size // 2),
        "scan": np.arange(size) % 10,
        "is_correct": rng.random(size) < 0.2,
    }
    assert len(listed(search)) == size
    ranked = [(m, "C" * n, n, "ab"[n % 2]) for m in "mn" for n in (1, 2, 3, 4)]
    assert len(listed(table("molecule_id,smiles,rank,database", *ranked))) == 8


def test_ranks_are_read_beside_one_further_score():
    rows = table("molecule_id,smiles,rank,total_score", ("m", "C", 1, 0.1), ("m", "N", 2, 0.9))
    assert listed(rows) == [("candidates", "C", -1), ("candidates", "N", -2)]


@pytest.mark.parametrize(
    ("header", "message"),
    [
        ("molecule_id,smiles,score,engine,model", "could each be the channel"),
        ("molecule_id,smiles,channel,a_score,b_score", "could each be the score"),
        ("molecule_id,smiles,rank,a_score,b_score", "delete 'rank' to read them as channels"),
        ("molecule_id,smiles,cosine,confidence,x", "could each be the score"),
        ("molecule_id,smiles,sirius,metfrag,is_correct", "repeat the option if each engine has a column"),
    ],
)
def test_columns_that_could_mean_two_things_are_refused(header, message):
    with pytest.raises(InputError, match=message):
        listed(table(header, ("m", "C", 1, 2, 3), ("n", "C", 4, 5, 6)))


def test_a_wide_tables_channels_are_its_score_columns_only():
    rows = [(1, "m", "C", -5, None, 0), (2, "m", "N", -7, 0.5, 1), (3, "m", "O", None, 1, 0)]
    wide = table("No.,molecule_id,smiles,sirius_score,metfrag Score,score_sd", *rows)
    assert listed(wide) == [
        ("sirius", "C", -5),
        ("sirius", "N", -7),
        ("metfrag", "N", 0.5),
        ("metfrag", "O", 1),
    ]


def test_cells_may_hold_lists():
    lists = {"molecule_id": ["m", "n", "o"], "smiles": [["C", "N"], None, ["O"]]}
    assert [row[1:] for row in listed(lists)] == [("C", -1), ("N", -2), ("O", -1)]
    assert [row[1:] for row in listed(lists | {"score": [[1, 2], [], [3]]})] == [("C", 1), ("N", 2), ("O", 3)]
    for scores in ([1, 2, 3], [[1], [2], [3]]):
        with pytest.raises(InputError, match="lists of the same lengths"):
            listed(lists | {"score": scores})
    truth = {"molecule_id": ["n", "m"], "smiles": [["InChI=1S/CH4/h1H4", None, "N"], ["O"]]}
    assert read_truth(truth, CASMI26).answers == [("O",), ("C", "N")]


def test_the_commas_of_a_cxsmiles_do_not_part_answers():
    truth = table("molecule_id,smiles", ("m", "CC=CC=CC(=O)O |t:1,3|,CCO"))
    assert read_truth(truth, CASMI26).answers == [("CC=CC=CC(=O)O |t:1,3|", "CCO")]


def test_a_score_too_large_to_compute_with_is_refused():
    with pytest.raises(InputError, match=r"row 2: score is -1e\+308, past the limit"):
        listed(table("molecule_id,smiles,score", ("m", "C", 1.0), ("m", "N", -1e308)))


def test_a_table_with_no_rows_adds_no_channel_beside_others():
    empty, rows = LONG.slice(0, 0).drop_columns("channel"), table("molecule_id,smiles,score", ("m", "C", 1))
    assert list(casmi_spec.load_dataset({"analog": empty, "x": rows}).channels) == ["x"]
    assert casmi_spec.apply(policy=policy(), candidates={"analog": empty, "x": rows}).guesses == {"m": ["C"]}


def test_one_unreadable_description_costs_only_its_own_cell(caplog):
    rows = table("molecule_id,smiles,score,precursor_mz", ("m", "C", 1, "17.04"), ("n", "N", 1, "ca. 18"))
    first, second = read_candidates(rows, CASMI26).features["precursor_mz"].tolist()
    assert (first, str(second)) == (17.04, "nan")
    assert "row 2: 'ca. 18' is not a number" in caplog.text

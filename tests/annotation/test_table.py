import itertools

import pyarrow.csv
import pytest

import casmi_spec
from casmi_spec.core.errors import InputError
from tests.annotation.studies import CAFFEINE, FLAT, FUMARIC, ISOCAFFEINE, MALEIC, listing
from tests.helpers import EXAMPLE, policy, table

MALEIC_KEY, FUMARIC_KEY = "VZCYOOQTPOCHFL-UPHRSURJSA-N", "VZCYOOQTPOCHFL-OWOJBTEDSA-N"


def rows_of(*inputs, **options):
    return casmi_spec.annotate(list(inputs), **options).to_arrow().to_pylist()


def test_each_feature_and_rank_has_a_row_with_its_evidence(engines):
    rows = rows_of(*engines)
    assert [(row["molecule_id"], row["rank"]) for row in rows] == [
        ("2", 1),
        ("2", 2),
        ("007", 1),
        ("007", 2),
        ("10", 1),
    ]
    assert rows[0].pop("margin") > 0
    assert rows[0] == {
        "molecule_id": "2",
        "rank": 1,
        "name": "Caffeine",
        "formula": "C8H10N4O2",
        "adduct": "[M+H]+",
        "precursor_mz": 195.0881,
        "retention_time_s": 240,
        # C8H11N4O2+ is 195.087652.
        "mass_error_ppm": pytest.approx(2.3, abs=0.011),
        "level": "3",
        "probability": None,
        "n_engines_first": 2,
        "smiles": CAFFEINE,
        "inchikey": "RYYVLZVUVIJVGH-UHFFFAOYSA-N",
        "database_ids": "CCMSLIB02;PUBCHEM:(2519)",
        "structure_from": "sirius",
        "other_stereoisomers": None,
        "gnps_rank": 1,
        "gnps_score": 0.31,
        "sirius_rank": 1,
        "sirius_score": -10,
    }
    assert [rows[1][name] for name in ("margin", "n_engines_first", "gnps_rank", "sirius_rank")] == [
        None,
        0,
        None,
        2,
    ]


def test_a_feature_with_no_candidate_has_an_empty_row(engines):
    features = table("molecule_id,precursor_mz", ("2", 195.0877), ("007", None), ("10", None), ("11", 412.5))
    rows = rows_of(*engines, molecules=features, top=1)
    assert [row["precursor_mz"] for row in rows] == [195.0877, 115.0037, None, 412.5]
    assert {name: value for name, value in rows[2].items() if value is not None} == {
        "molecule_id": "10",
        "rank": 1,
    }


def test_the_structure_and_name_are_those_of_the_strongest_evidence(engines):
    top_hit = rows_of(*engines)[2]
    assert [top_hit[name] for name in ("name", "smiles", "inchikey")] == ["Maleic acid", MALEIC, MALEIC_KEY]
    assert top_hit["database_ids"] == "CCMSLIB01"
    assert top_hit["other_stereoisomers"] == f"sirius: Fumaric acid ({FUMARIC_KEY})"


def test_a_submission_keeps_its_spelling():
    both = listing(("m", "gnps", "library", MALEIC, 0.99, ""), ("m", "sirius", "database", FUMARIC, -20, ""))
    assert casmi_spec.apply(policy=policy(), candidates=both).guesses == {"m": [FUMARIC]}


@pytest.mark.parametrize(
    ("rows", "name", "smiles", "disputed"),
    [
        ([("a", "library", FUMARIC, 0.8, "F"), ("a", "library", MALEIC, 0.9, "M")], "M", MALEIC, True),
        ([("a", "library", FUMARIC, 0.8, "F"), ("b", "library", MALEIC, 0.9, "M")], "M", MALEIC, True),
        ([("a", "database", FUMARIC, -9, "F"), ("a", "database", MALEIC, -5, "M")], "M", MALEIC, True),
        ([("a", "database", FLAT, -5, "F"), ("b", "library", MALEIC, 0.9, "")], None, MALEIC, False),
        ([("a", "database", MALEIC, -5, "M"), ("b", "library", MALEIC, 0.9, "")], "M", MALEIC, False),
    ],
)
def test_a_name_never_belongs_to_another_stereoisomer(rows, name, smiles, disputed):
    for order in itertools.permutations(rows):
        (row,) = rows_of(listing(*(("m", *each) for each in order)))
        assert (row["name"], row["smiles"], bool(row["other_stereoisomers"])) == (name, smiles, disputed)


def test_scores_are_shown_as_the_engine_wrote_them():
    declared = table(
        "molecule_id,channel,smiles,score,lower_is_better,score_scale",
        *(
            ("m", "distance", smiles, score, True, None)
            for smiles, score in [(CAFFEINE, 0.2), (CAFFEINE, 3.0), (ISOCAFFEINE, 1.0)]
        ),
        ("m", "library", CAFFEINE, 87.0, False, 100),
    )
    top_hit = rows_of(declared)[0]
    assert [top_hit[name] for name in ("distance_score", "library_score", "level")] == [0.2, 87, "2a"]


def test_the_order_is_the_policys_and_does_not_depend_on_that_of_the_rows():
    rows = pyarrow.csv.read_csv(EXAMPLE / "candidates.csv")
    annotations = casmi_spec.annotate(rows, top=3).to_arrow()
    assert annotations.equals(casmi_spec.annotate(rows[::-1], top=3).to_arrow())
    guesses = casmi_spec.apply(candidates=rows).guesses
    assert annotations["smiles"].to_pylist() == [
        smiles for listed in guesses.values() for smiles in listed[:3]
    ]


@pytest.mark.parametrize(
    ("rows", "levels"),
    [
        ([("a", "library", CAFFEINE, 0.9), ("a", "library", ISOCAFFEINE, 0.85)], ["2a", "3"]),
        ([("a", "library", CAFFEINE, 0.9), ("b", "library", ISOCAFFEINE, 0.89)], ["3", "3"]),
        ([("a", "library", CAFFEINE, 0.69)], ["3"]),
        ([("a", "database", CAFFEINE, 1.0), ("b", "expansion", CAFFEINE, 1.0)], ["3"]),
        ([("a", "database", CAFFEINE, 1.0), ("b", "library", CAFFEINE, 0.2)], ["3"]),
    ],
)
def test_level_2a_needs_a_clear_library_match(rows, levels):
    assert [row["level"] for row in rows_of(listing(*(("m", *each, "") for each in rows)))] == levels


@pytest.mark.parametrize(
    ("declared", "in_policy", "level"),
    [
        ("library", "library", "2a"),
        (None, "library", "2a"),
        ("database", "library", None),
        ("library", "database", None),
    ],
)
def test_no_policy_makes_a_library_match_of_a_prediction(declared, in_policy, level):
    rules = policy(
        channels=[{"match": "*", "role": in_policy}], levels=[{"level": "2a", "library_match": {}}]
    )
    assert rows_of(listing(("m", "a", declared, CAFFEINE, 0.99, "")), policy=rules)[0]["level"] == level


@pytest.mark.parametrize(("peaks", "ppm", "level"), [(3, -25, "2a"), (2, 0, "3"), (9, -26, "3")])
def test_a_match_needs_enough_peaks_and_the_same_mass(peaks, ppm, level):
    match = table(
        "molecule_id,role,smiles,score,matched_peaks,mass_error_ppm",
        ("m", "library", CAFFEINE, 0.9, peaks, ppm),
    )
    assert rows_of(match)[0]["level"] == level


def test_a_models_score_is_no_match_of_spectra(tmp_path):
    hits = tmp_path / "results.csv"
    hits.write_text(f"feature_id,ms2query_model_prediction,smiles\n1,0.99,{CAFFEINE}\n")
    casmi_spec.import_candidates("ms2query", hits, tmp_path / "library.csv")
    assert [rows_of(each)[0]["level"] for each in (hits, tmp_path / "library.csv")] == ["3", "3"]


def test_levels_can_read_any_condition(engines):
    levels = [{"level": "2b", "when": {"feature": "score", "of": "sirius", "at_least": -50}}, {"level": 4}]
    assert [row["level"] for row in rows_of(*engines, policy=policy(levels=levels))] == [
        "2b",
        "4",
        "2b",
        "4",
        None,
    ]


def test_the_molecules_table_chooses_the_features(engines, caplog):
    truth = table("molecule_id,smiles", ("2", CAFFEINE), ("007", MALEIC))
    rows = rows_of(*engines, molecules=table("molecule_id", ("2",)), truth=truth)
    assert [(row["molecule_id"], row["correct"]) for row in rows] == [("2", True), ("2", False)]
    assert "does not list 2 features" in caplog.text


def test_engines_must_agree_on_ids(engines):
    with pytest.raises(InputError, match=r"'007'.*'7'|'7'.*'007'"):
        rows_of(*engines, listing(*((name, "other", None, CAFFEINE, 1.0, "") for name in ("2", "7"))))

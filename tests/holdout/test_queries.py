"""Which spectra are queries, and that none of them stays in the library."""

import pyarrow as pa
import pytest

import casmi_spec
from casmi_spec import InputError
from casmi_spec.holdout import leaks, masks, split
from tests.helpers import table

COLUMNS = "spectrum_id,smiles,mzs,intensities"
QUERY = table(COLUMNS, ("q", "CCCCO", "31.01784 57.06988 75.08044", "0.214 1 0.5"))


def ids(result, name):
    return result.to_arrow(name)["spectrum_id"].to_pylist()


def test_a_copy_of_a_query_is_the_query():
    library = table(
        COLUMNS,
        ("q", "CCCCO", "31.01784 57.06988 75.08044", "0.214 1 0.5"),
        ("rounded", "OCCCC", "75.080 57.070 31.018", "500 999 214"),
        ("mislabelled", "CCOCC", "31.01784 57.06988 75.08044", "21 100 50"),
        ("other heights", "CCCCO", "31.01784 57.06988 75.08044", "0.5 1 0.214"),
        ("other masses", "CCCCO", "31.02784 57.06988 75.07044", "0.214 1 0.5"),
    )
    for holdout in (QUERY, QUERY.select(["spectrum_id", "smiles"]), QUERY.drop_columns("spectrum_id")):
        result = masks(holdout, library)
        assert ids(result, "train_class1") == ["other heights", "other masses"]
        assert ids(result, "train_class23") == []
        assert result.to_arrow("truth")["other_spectra"].to_pylist() == [2]
    assert masks(QUERY, library[1:], external_queries=True).tables[0].hidden_queries == 2
    with pytest.raises(InputError, match="but not their query 'q'"):
        masks(QUERY, library[3:])


def test_another_compound_with_the_same_lone_peak_stays():
    query = table(COLUMNS, ("q", "CCCCO", "75.0804", "1"))
    library = table(COLUMNS, ("copy", "CCCCO", "75.0804", "1"), ("isomer", "CCOCC", "75.0804", "1"))
    assert ids(masks(query, library), "train_class1") == ["isomer"]


def test_a_salt_is_a_twin_everywhere():
    salt, parent = "CCCCN.Cl", "CCCCN"
    assert leaks({"smiles": [parent]}, {"smiles": [salt]}).n_twins == 1
    masked = masks(
        {"smiles": [salt]}, {"smiles": [parent, "CC"]}, pool={"smiles": [parent]}, external_queries=True
    )
    assert [own.n_rows for own in masked.tables] == [2, 1, 0]
    folds = split({"smiles": [salt, parent, "CC", "CCC"]}, folds=3).to_arrow()["fold"].to_pylist()
    assert folds[0] == folds[1]


def library_of(*spectra):
    """Each of two structures has these (instrument, adduct, peak) spectra."""
    rows = [
        (f"{smiles} {number}", smiles, f"10 20 {peak + len(smiles)}", "1 1 1", instrument, adduct)
        for smiles in ("CCO", "CCCCN")
        for number, (instrument, adduct, peak) in enumerate(spectra)
    ]
    return table(f"{COLUMNS},instrument_type,adduct", *rows)


@pytest.mark.parametrize("profile", [None, {"schema_version": 1, "name": "any", "molecules": 1}])
@pytest.mark.parametrize(
    ("spectra", "allows"),
    [
        ([("a", "[M+H]+", 30)], False),
        ([("a", "[M+H]+", 30), ("b", "[M+H]+", 30)], False),
        ([("a", "[M+H]+", 30), ("a", "[M+H]+", 40)], True),
        ([("a", "[M+H]+", 30), ("a", "[M-H]-", 40)], True),
        ([("a", "[M+H]+", 30), ("b", "[M+H]+", 30), ("c", "[M+H]+", 30), ("a", "[M+H]+", 40)], True),
    ],
)
def test_a_split_leaves_class_1_a_spectrum_wherever_the_library_allows(spectra, allows, profile):
    for seed in range(3):
        made = split(library_of(*spectra), folds=2, profile=profile, seed=seed)
        masked = masks(made.to_arrow("holdout"), made.to_arrow("folds"))
        assert (masked.n_molecules, masked.n_with_other_spectra, made.n_with_other_spectra) == (
            1,
            allows,
            allows,
        )


def test_queries_come_from_one_instrument_whatever_the_row_order():
    library = library_of(*((instrument, "[M+H]+", 30 + 10 * n) for n, instrument in enumerate("aabbcc")))
    queries = split(library, folds=2).to_arrow("holdout")
    assert (len(queries), len(queries["instrument_type"].unique())) == (2, 1)
    assert sorted(ids(split(library[::-1], folds=2), "holdout")) == queries["spectrum_id"].to_pylist()
    assert split(library, folds=2, all_queries=True).n_queries == 6


def test_a_table_of_structures_is_held_out_whole():
    assert split({"smiles": ["CCO", "OCC", "CCN", "NCC"]}, folds=2).n_queries == 2


@pytest.mark.parametrize("suffix", ["mgf", "msp"])
def test_spectra_files_are_split_and_masked_in_their_own_format(cli, tmp_path, monkeypatch, suffix):
    pytest.importorskip("ms_entropy")
    monkeypatch.chdir(tmp_path)
    record = {
        "mgf": "BEGIN IONS\nTITLE={0} {1}\nSMILES={0}\nPEPMASS=99\n10 1\n{1} 2\nEND IONS\n",
        "msp": "Name: {0} {1}\nSMILES: {0}\nPrecursorMZ: 99\nNum Peaks: 2\n10 1\n{1} 2\n\n",
    }[suffix]
    spectra = [("CCO", 20), ("CCO", 30), ("CCN", 40), ("CCN", 50)]
    (tmp_path / f"all.{suffix}").write_text("".join(record.format(*each) for each in spectra))
    assert (
        cli(*f"holdout split all.{suffix} -o folds.{suffix} --folds 2 --holdout held.{suffix}".split()).status
        == 0
    )
    masked = cli(*f"holdout masks --holdout held.{suffix} --train folds.{suffix} -o out --json".split()).json
    assert (masked["n_molecules"], masked["n_with_other_spectra"]) == (1, 1)
    assert [(tmp_path / own["path"]).read_text().count("SMILES") for own in masked["tables"]] == [3, 2]
    assert (
        cli(*f"holdout leaks --holdout held.{suffix} --train out/train_class23.{suffix}".split()).status == 0
    )


def test_the_kept_rows_of_a_keyed_table_stay_keyed(tmp_path):
    scores = pa.table({"molecule_id": ["m", "m"], "smiles": ["CCO", "CCN"], "score": [1, 2]})
    casmi_spec.keys(scores, tmp_path / "keyed.parquet")
    masked = masks({"smiles": ["CCO"]}, {"smiles": ["C"]}, tmp_path / "out", pool=tmp_path / "keyed.parquet")
    assert casmi_spec.load_dataset(masked.tables[2].path).pool.key.distinct() == [casmi_spec.key("CCN")]

import numpy as np
import pytest

from casmi_spec import InputError, load_dataset

ROWS = {
    "molecule_id": ["a", "a", "a", "a"],
    "smiles": ["CCO", "not a structure", "OCC", "CCN"],
    "channel": ["x", "x", "y", "y"],
    "score": [1.0, 2.0, 3.0, 4.0],
}


def test_declarations_belong_to_channels_and_are_no_features():
    declared = {"Role": ["Library", "", "", None], "lower_is_better": [None, None, True, True]}
    dataset = load_dataset(ROWS | declared | {"score_scale": [100, 100, None, None]})
    said = {name: (each.role, each.lower_is_better, each.scale) for name, each in dataset.listings.items()}
    assert said == {"x": ("library", None, 100), "y": (None, True, None)}
    assert not dataset.pool.candidate_columns


@pytest.mark.parametrize(
    ("column", "message"),
    [
        ({"role": ["library", "database", "", ""]}, "channel 'x' has role library in some rows and database"),
        ({"role": ["", "", "decoy", ""]}, "row 3: role is 'decoy'"),
        ({"score_scale": [0, 0, 0, 0]}, "score_scale is '0'"),
        ({"prior_n": ["1", "2", "many", ""]}, "row 3: prior_n is 'many'"),
        ({"prior_n": [1, 2, np.inf, 0]}, "row 3: prior_n is infinite"),
    ],
)
def test_a_bad_declaration_is_refused(column, message):
    with pytest.raises(InputError, match=message):
        load_dataset(ROWS | column)


def test_priors_are_joined_over_a_candidates_rows():
    priors = {"prior_databases": ["pubchem;HMDB", "kegg", "coconut;hmdb", ""], "Prior N": [3, 9, None, None]}
    pool = load_dataset(ROWS | priors).pool
    order = np.argsort(pool.texts())
    assert pool.column("prior_databases")[order].tolist() == ["", "coconut;hmdb;pubchem"]
    np.testing.assert_equal(pool.column("prior_n")[order], [np.nan, 3])
    assert sorted(pool.candidate_columns) == ["prior_databases", "prior_n"]


def test_a_listing_leads_to_its_rows():
    dataset = load_dataset(ROWS | {"database_ids": ["001", "002", "003", "004"]})
    assert dataset.rows.features["database_ids"].rows(dataset.listings["y"].row).objects().tolist() == [
        "003",
        "004",
    ]
    assert dataset.rows.smiles.objects()[dataset.listings["y"].row].tolist() == ["OCC", "CCN"]

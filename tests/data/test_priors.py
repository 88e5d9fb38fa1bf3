import numpy as np
import pytest

from casmi_spec import InputError, load_dataset
from tests.helpers import candidates, keyed, table

ROWS = table(
    "molecule_id,smiles,score,prior_databases",
    ("m", "CC=O", 1, "hmdb"),
    ("m", "NC(C)C(=O)O", 2, ""),
    ("m", "CCO", 3, "kegg"),
    ("n", "CC=O", 1, ""),
)


def column(dataset, name):
    return dict(
        zip(
            zip(dataset.pool.molecule, dataset.pool.texts(), strict=True),
            dataset.pool.column(name),
            strict=True,
        )
    )


def test_priors_are_matched_by_key_and_absent_is_not_zero():
    priors = table(
        "SMILES,PubMed count,name,Databases",
        ("C=CO", 0, "the enol", "COCONUT"),
        ("C[C@H](N)C(=O)O", 70, "L-alanine", "a"),
        ("C[C@@H](N)C(=O)O", 9, "D-alanine", "b"),
        ("COC", 5, "an isomer", "c"),
        ("nonsense", 8, "", ""),
    )
    dataset = load_dataset(ROWS, priors=priors)
    counts = {(0, "CC=O"): 0, (0, "NC(C)C(=O)O"): 70, (0, "CCO"): np.nan, (1, "CC=O"): 0}
    np.testing.assert_equal(column(dataset, "prior_pubmed_count"), counts)
    assert column(dataset, "prior_databases") == dict(
        zip(counts, ["coconut;hmdb", "a;b", "kegg", "coconut"], strict=True)
    )
    assert sorted(dataset.pool.candidate_columns) == ["prior_databases", "prior_pubmed_count"]
    plain = load_dataset(ROWS, priors=priors, metric="massspecgym")
    assert np.isnan(column(plain, "prior_pubmed_count")[0, "CC=O"])


def test_trusted_keys_on_both_sides_need_no_chemistry():
    rows = candidates(("m", "x", "a", 1.0), ("m", "x", "b", 1.0))
    dataset = load_dataset(rows, priors=keyed(table("smiles,prior_n", ("b", 3), ("c", 4))))
    np.testing.assert_equal(column(dataset, "prior_n"), {(0, "a"): np.nan, (0, "b"): 3})


@pytest.mark.parametrize(
    ("priors", "message"),
    [
        ({"smiles": ["CCO"], "name": ["ethanol"]}, "has no column of numbers"),
        ({"smiles": ["CCO", "C", "N"], "n": ["1", "2", "many"]}, "row 3: n is 'many'"),
        ({"smiles": ["CCCCC"], "n": [1]}, "has none of the candidates' structures"),
        ({"smiles": ["CCO"], "own": [1]}, "the candidates already have 'prior_own'"),
    ],
)
def test_a_table_of_priors_that_cannot_be_meant_is_refused(priors, message):
    with pytest.raises(InputError, match=message):
        assert load_dataset(ROWS.append_column("prior_own", ROWS["score"]), priors=priors).pool

"""Files from 0.1.0, which must never be written again."""

from pathlib import Path

from casmi_spec import pool

STORED = Path(__file__).with_name("stored-0.1.0")


def test_an_index_still_opens(queries):
    rows = pool.build(STORED / "index.parquet", queries(m="Oc1ccccn1")).to_arrow().to_pylist()
    assert {row["smiles"]: row["source"] for row in rows} == {"O=c1cccc[nH]1": "a+b", "Oc1cccnc1": "b"}


def test_a_file_of_operators_still_opens(queries):
    options = {"operators": STORED / "operators.yaml", "only": "oxidations"}
    (row,) = pool.expand(STORED / "index.parquet", queries(m="CC(=O)O"), **options).to_arrow().to_pylist()
    assert (row["smiles"], row["parent"], row["operator"], row["role"]) == (
        "CC(=O)O",
        "CCO",
        "oxo",
        "expansion",
    )

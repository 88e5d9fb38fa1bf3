import numpy as np
import pyarrow as pa
import pyarrow.csv
import pyarrow.parquet as pq
import pytest

import casmi_spec
from casmi_spec.holdout import hiding

ANSWER, TAUTOMER, ISOMER = "CCCCc1cccc(O)n1", "CCCCc1cccc(=O)[nH]1", "CCCCc1ccc(O)cn1"
PARENT, ANSWERS_ANALOGUE = "CCCCc1ccccn1", "COc1cccc(CCCC)n1"
QUERY = {57.07: 0.3, 96.044: 1.0, 109.052: 0.6, 134.096: 0.2}
ELSEWHERE = {57.07: 1.0, 96.044: 0.4, 110.06: 0.5}


@pytest.fixture
def planted(spectra_table):
    """A query that is in the library twice, and an answer that is in the pool in three forms."""
    library = spectra_table(
        "smiles",
        (ANSWER, 152.107, "[M+H]+", QUERY),
        (TAUTOMER, 152.107, "[M+H]+", {mz: 100 * height for mz, height in QUERY.items()}),
        (ANSWER, 152.107, "[M+H]+", ELSEWHERE),
        (ANSWER + ".Cl", 152.107, "[M+H]+", {96.044: 1.0, 80.05: 1.0}),
        (ISOMER, 152.107, "[M+H]+", {57.07: 1.0, 70.0: 1.0}),
    ).append_column("spectrum_id", pa.array(["query", "copy", "other", "salt", "isomer"]))
    queries = spectra_table("molecule_id", ("m", 152.107, "[M+H]+", QUERY))
    return {
        "spectra": queries.append_column("spectrum_id", pa.array(["query"])),
        "library": library,
        "structures": {"smiles": [ANSWER, TAUTOMER, "Oc1cccc(CCCC)n1", ISOMER, PARENT]},
        "three_classes": {"molecule_id": ["m"], "smiles": [ANSWER]},
        "expand": True,
    }


def answers_in(result, run, *channels):
    """The scores of the answer, in any form, in these channels."""
    rows = [row for row in result.to_arrow(run).to_pylist() if row["channel"] in channels]
    return [
        row["score"]
        for row in rows
        if casmi_spec.key(row["smiles"].removesuffix(".Cl")) == casmi_spec.key(ANSWER)
    ]


def leaks(result):
    checks = {
        "a query in class 1": max(answers_in(result, "class1", "library"), default=0) > 0.99,
        "the answer's spectra in class 2": answers_in(result, "class2", "library"),
        "the answer's spectra in class 3": answers_in(result, "class3", "library"),
        "the answer in the class 3 pool": answers_in(result, "class3", "fragments", "neighbours"),
    }
    return [name for name, found in checks.items() if found]


def test_each_class_sees_what_it_may_and_no_more(planted):
    result = casmi_spec.baseline(**planted)
    assert leaks(result) == []
    assert answers_in(result, "class1", "library") and answers_in(result, "class2", "fragments")
    assert answers_in(result, "class3", "analog"), "the expansion reaches the answer from its parent"
    assert not answers_in(result, "class2", "analog"), "a known structure is no analogue"
    assert result.to_arrow("truth")["other_spectra"].to_pylist() == [2]
    first, second = (max(answers_in(result, run, "neighbours")) for run in ("class1", "class2"))
    assert first > 10 * second, "the answer's own spectra make it a neighbour in class 1 alone"


def nothing(rows):
    return np.zeros(len(rows), dtype=bool)


@pytest.mark.parametrize(
    ("owner", "name", "broken", "leak"),
    [
        (hiding, "query_rows", lambda held, library, twin, *_: nothing(twin), "a query in class 1"),
        (hiding.Hidden, "any", property(lambda self: nothing(self.twin)), "the answer's spectra in class 2"),
        (hiding.MaskPlan, "hidden", lambda self, texts: nothing(texts), "the answer in the class 3 pool"),
    ],
)
def test_a_planted_leak_is_seen(planted, monkeypatch, owner, name, broken, leak):
    monkeypatch.setattr(owner, name, broken)
    assert leak in leaks(casmi_spec.baseline(**planted))


def test_a_hidden_answer_is_no_parent(planted, spectra_table):
    other = spectra_table("molecule_id", ("n", 166.1226, "[M+H]+", {57.07: 1.0}))
    planted["spectra"] = pa.concat_tables(
        [planted["spectra"], other.append_column("spectrum_id", pa.array(["n1"]))]
    )
    planted["three_classes"] = {"molecule_id": ["m", "n"], "smiles": [ANSWER, "CCCCCc1ccncc1O"]}
    result = casmi_spec.baseline(**planted)
    made = {
        run: set(map(casmi_spec.key, result.to_arrow(run)["smiles"].to_pylist()))
        for run in ("class2", "class3")
    }
    assert casmi_spec.key(ANSWERS_ANALOGUE) in made["class2"] - made["class3"]


def test_queries_that_cannot_be_found_in_the_library_must_be_declared(planted):
    planted["library"] = planted["library"].slice(2)
    with pytest.raises(casmi_spec.InputError, match="--external-queries"):
        casmi_spec.baseline(**planted)
    assert leaks(casmi_spec.baseline(**planted, external_queries=True)) == []


def test_the_three_runs_equal_three_plain_runs_on_the_files_of_holdout_masks(cli, workdir):
    inputs = [
        "--spectra",
        "spectra.mgf",
        "--library",
        "library.msp",
        "--structures",
        "structures.csv",
        "--expand",
    ]
    assert cli("baseline", *inputs, "--three-classes", "truth.csv", "-o", "runs").status == 0
    answers = pa.csv.read_csv("runs/truth.csv")
    ids = pa.array([f"s{name[2:]}" for name in answers["molecule_id"].to_pylist()])
    casmi_spec.holdout.masks(
        answers.append_column("spectrum_id", ids), "library.msp", "masks", pool="structures.csv"
    )
    for run, library, structures in (
        (1, "masks/train_class1.msp", "structures.csv"),
        (2, "masks/train_class23.msp", "structures.csv"),
        (3, "masks/train_class23.msp", "masks/structures_class3.csv"),
    ):
        plain = casmi_spec.baseline("spectra.mgf", library=library, structures=structures, expand=True)
        assert plain.to_arrow().equals(pq.read_table(f"runs/class{run}.parquet"))
    again = cli("baseline", *inputs, "--three-classes", "runs/truth.csv", "-o", "runs")
    assert again.status == 2 and "is also an input" in again.stderr

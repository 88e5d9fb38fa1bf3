import pytest

import casmi_spec
from casmi_spec.holdout import leaks
from tests.helpers import table

KETO, ENOL = "CC(=O)CC(=O)c1ccccc1", "CC(O)=CC(=O)c1ccccc1"


def test_a_tautomer_is_a_twin_under_the_metric_key_only():
    holdout = table("molecule_id,smiles", ("a", KETO), ("b", "CCO"))
    result = leaks(holdout, {"normalized_smiles": [ENOL, "CC=O", ENOL]})
    assert [(leak.molecule_id, leak.kind, leak.train_smiles) for leak in result.leaks] == [
        ("a", "twin", ENOL)
    ]
    assert (result.passed, result.n_leaking, result.n_train_rows, result.n_train_structures) == (
        False,
        1,
        3,
        2,
    )
    assert leaks(holdout, {"smiles": [ENOL]}, metric="massspecgym").passed


def test_molecules_are_counted_once_and_any_accepted_answer_can_leak():
    holdout = table(
        "molecule_id,smiles", ("a", "CCCN,C[C@H](N)C(=O)O"), ("b", "OCC"), ("b", "OCC"), ("c", "CCO")
    )
    result = leaks(holdout, {"inchi": ["InChI=1S/C2H6O/c1-2-3/h3H,2H2,1H3", "CC(N)C(=O)O"]})
    assert [leak.molecule_id for leak in result.leaks] == ["a", "b", "c"]
    assert leaks({"smiles": ["CCO", "CCO", "CCN"]}, {"smiles": ["OCC"]}).n_leaking == 1


def test_a_shared_scaffold_is_reported_but_passes():
    result = leaks({"smiles": ["Cc1cccn1C", "CCCC", "C1CC1"]}, {"smiles": ["c1cc[nH]c1CO", "CCCCC"]})
    assert result.passed
    assert result.shared_scaffolds == {"Cc1cccn1C": "c1cc[nH]c1"}


def test_only_structures_that_collide_are_keyed(empty_cache):
    leaks({"smiles": ["C=CO", "CCCCN"]}, {"smiles": ["CC=O", "CCO", "NCCCC", "CCC", "c1ccccc1"]})
    assert [
        count for task, count in casmi_spec.cache_info().entries.items() if task.startswith("key_of")
    ] == [2]


def test_a_neighbour_is_less_than_the_distance_away():
    pytest.importorskip("myopic_mces")
    tables = {"smiles": ["CCCCO"]}, {"smiles": ["CCCCN", "c1ccccc1"]}
    assert leaks(*tables, mces=2).passed
    (leak,) = leaks(*tables, mces=2.5).leaks
    assert (leak.kind, leak.train_smiles, leak.mces_at_most) == ("neighbour", "CCCCN", 2)


@pytest.mark.parametrize("bad", ["C(", "", "*C", "C(C)(C)(C)(C)C", "InChI=1S/x", "C" * 2000])
def test_an_unreadable_structure_never_passes(cli, tmp_path, bad):
    good, broken = tmp_path / "good.csv", tmp_path / "broken.csv"
    good.write_text("smiles\nCCN\n")
    broken.write_text(f"smiles,note\nCCO,a\n{bad},b\n")
    for holdout, train, *flags in [(good, broken), (broken, good), (broken, good, "--skip-unreadable")]:
        ran = cli("holdout", "leaks", "--holdout", holdout, "--train", train, *flags)
        assert ran.status == 2
        assert "broken.csv:3" in ran.stderr
    ran = cli("holdout", "leaks", "--holdout", good, "--train", broken, "--skip-unreadable", "--json")
    assert (ran.status, ran.json["n_unreadable_rows"]) == (0, 1)


def test_the_command_exits_with_1_on_a_leak(cli, workdir):
    ran = cli("holdout", "leaks", "--holdout", "truth.csv", "--train", "truth.csv", "--html", "leaks.html")
    assert ran.status == 1
    assert "108 of 108" in ran.stdout
    assert "image/svg" in (workdir / "leaks.html").read_text()

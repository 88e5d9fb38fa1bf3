"""Ways in which a leak could pass with exit status 0."""

import pytest

from casmi_spec import InputError, holdout
from tests.helpers import table


def test_a_repeated_file_option_is_refused(cli, workdir):
    ran = cli("holdout", "leaks", "--holdout", "truth.csv", "--train", "truth.csv", "--train=candidates.csv")
    assert ran.status == 2
    assert "--train is given twice" in ran.stderr


def test_a_query_is_hidden_even_if_its_row_holds_a_salt(tmp_path):
    held = table("molecule_id,spectrum_id,smiles", ("a", "s1", "CCO"))
    (tmp_path / "part1.csv").write_text("spectrum_id,smiles\ns1,CCO.Cl\ns2,CCC\n")
    (tmp_path / "part2.csv").write_text("spectrum_id,smiles\ns3,OCC\n")
    holdout.masks(held, tmp_path / "part*.csv", tmp_path / "out")
    assert (tmp_path / "out/train_class1.csv").read_text().split()[1:] == ["s2,CCC", "s3,OCC"]
    assert (tmp_path / "out/train_class23.csv").read_text().split()[1:] == ["s2,CCC"]


def test_a_training_cell_with_several_structures_is_refused():
    with pytest.raises(InputError, match="several structures"):
        holdout.leaks({"smiles": ["Oc1ccccn1"]}, {"smiles": ["CCO ,O=c1cccc[nH]1"]})

"""An import must not invent or swap molecule ids."""

import casmi_spec


def ids(path):
    return sorted(line.split(",")[0] for line in path.read_text().splitlines()[1:])


def test_one_missing_feature_id_does_not_switch_to_query_numbers(tmp_path):
    header = "query_spectrum_nr,ms2query_model_prediction,smiles,feature_id\n"
    (tmp_path / "in.csv").write_text(header + "1,0.9,CCO,2\n2,0.8,CCN,3\n3,0.7,CCC,\n")
    casmi_spec.import_candidates("ms2query", tmp_path / "in.csv", tmp_path / "out.csv")
    assert ids(tmp_path / "out.csv") == ["2", "3"]


def test_an_earlier_output_in_the_folder_is_not_a_query(tmp_path):
    (tmp_path / "q1.csv").write_text("Score,SMILES\n1.0,CCO\n")
    for name in ("first.csv", "second.csv"):
        casmi_spec.import_candidates("metfrag", tmp_path, tmp_path / name)
    assert ids(tmp_path / "second.csv") == ["q1"]

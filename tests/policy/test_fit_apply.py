import json

import pytest
from pytest import approx

import casmi_spec
from casmi_spec import InputError
from tests.helpers import EXAMPLE, candidates, policy, ranked, simulated, table

DATA = ("--candidates", "candidates.csv", "--truth", "truth.csv")


def test_fit_then_apply_passes_audit_with_fallback_rows(cli, workdir):
    (workdir / "test.csv").write_text("molecule_id\nm_001\nm_002\nnobody\n")
    assert cli("fit", *DATA, "-o", "model.json").status == 0
    applied = cli(
        "apply", "--model", "model.json", *DATA[:2], "--molecules", "test.csv", "-o", "out.csv", "--json"
    )
    assert (applied.json["n_molecules"], applied.json["n_fallback"]) == (3, 1)
    assert cli("audit", "out.csv", "--ids", "test.csv").status == 0


def test_posteriors_add_up_to_the_expected_mrr(example, tmp_path):
    applied = casmi_spec.apply(casmi_spec.fit("v3", example), example, posteriors=tmp_path / "slots.jsonl")
    rows = [json.loads(line) for line in (tmp_path / "slots.jsonl").read_text().splitlines()]
    assert sum(row["posterior"] / row["rank"] for row in rows) / applied.n_molecules == approx(
        applied.expected_mrr
    )
    own = [row for row in rows if row["molecule_id"] == "m_007"]
    assert sum(row["posterior"] for row in own) == approx(own[0]["in_pool"])


def test_a_model_is_not_scored_on_its_own_structures_under_any_id_or_spelling():
    def data(*answers):
        rows = [(f"id{answer}", answer) for answer in answers]
        return table("molecule_id,smiles,score", *((*row, 1) for row in rows)), table(
            "molecule_id,smiles", *rows
        )

    model = casmi_spec.fit("v1", *data("CC(C)=O", "CCN"))
    assert casmi_spec.evaluate(None, *data("CCC"), model=model).mrr == 1
    with pytest.raises(InputError, match="fitted on the structures of 1 molecule"):
        casmi_spec.evaluate(None, *data("CCC", "C=C(C)O"), model=model)


@pytest.mark.parametrize(
    ("channels", "message"), [("a", "knows 'b', which the data lacks"), ("abc", "the data has 'c'")]
)
def test_other_channels_are_never_passed_over_silently(channels, message, caplog):
    model, (rows, _) = (
        casmi_spec.fit("v3", *simulated(30, {"a": 1, "b": 1})),
        simulated(5, dict.fromkeys(channels, 1)),
    )
    with pytest.raises(InputError, match=message):
        casmi_spec.apply(model, rows)
    assert casmi_spec.apply(model, rows, allow_other_channels=True).n_fallback == 0
    assert message in caplog.text


def test_a_policy_that_learns_must_be_fitted_first(example):
    with pytest.raises(InputError, match="casmi-spec fit"):
        casmi_spec.apply(policy="v3", candidates=example)


@pytest.mark.parametrize(
    "damage",
    [
        lambda model: model["policy"]["ranking"]["learned"]["channels"].pop("analog"),
        lambda model: model["policy"]["ranking"].pop("learned"),
        lambda model: model.update(format_version=3),
        lambda model: model.clear(),
    ],
)
def test_a_damaged_model_is_a_clear_error(cli, workdir, example, damage):
    model = json.loads(casmi_spec.fit("v3", example).model_dump_json())
    damage(model)
    (workdir / "model.json").write_text(json.dumps(model))
    assert cli("apply", "--model", "model.json", *DATA[:2], "-o", "out.csv").status == 2
    assert not (workdir / "out.csv").exists()


def test_tautomers_and_spellings_are_one_candidate_and_no_smiles_is_rewritten():
    rows = [
        ("m", "x", "OC(C)=C", 3),
        ("m", "y", "CC(C)=O", 1),
        ("m", "y", "N[C@H](C)O", 2),
        ("m", "z", "CC(N)O", 1),
    ]
    rows += [
        ("m", "z", "CC(C)O", 0),
        ("m", "z", "not smiles", 9),
        ("m", "z", "*C", 9),
        ("m", "z", "CC |$a;b$|", 9),
    ]
    applied = casmi_spec.apply(policy=policy(), candidates=table("molecule_id,channel,smiles,score", *rows))
    assert applied.guesses == {"m": ["CC(N)O", "CC(C)=O", "CC(C)O"]}
    assert applied.data.rows_without_structure == 3


@pytest.mark.parametrize("target", ["candidates.csv", "./truth.csv", "mine.yaml"])
def test_no_output_replaces_an_input(cli, workdir, target):
    (workdir / "mine.yaml").write_text(policy().to_yaml())
    before = (workdir / target).read_bytes()
    for option in ("--submission", "--html"):
        assert (
            cli(
                "evaluate", "--policy", "mine.yaml", "--candidates", "cand*.csv", *DATA[2:], option, target
            ).status
            == 2
        )
    with pytest.raises(InputError, match="also an input"):
        casmi_spec.fit("mine.yaml", "cand*.csv", "truth.csv", output=target)
    assert (workdir / target).read_bytes() == before


def test_the_example_is_what_its_generator_writes(tmp_path):
    from fixtures.make_example import write

    write(tmp_path)
    written = {path.name: path.read_bytes() for path in tmp_path.iterdir()}
    # The table of structures comes with the spectra, from another generator.
    tables = (path for path in EXAMPLE.glob("*.csv") if path.name != "structures.csv")
    assert written == {path.name: path.read_bytes() for path in tables}


def test_a_model_fitted_on_scores_refuses_ranks():
    rows, truth = simulated(30, {"x": 1})
    ranks = rows.rename_columns(["rank" if name == "score" else name for name in rows.column_names])
    with pytest.raises(InputError, match="gives ranks, but the model was fitted on its scores"):
        casmi_spec.apply(
            casmi_spec.fit("v2", rows, truth), ranks.replace_schema_metadata(rows.schema.metadata)
        )


def test_a_channel_is_read_to_its_depth_from_a_file_or_a_dataset():
    rows = candidates(*ranked("deep", "a b c d"), *ranked("whole", "e f g"))
    shallow = policy(channels=[{"match": "deep", "depth": 2, "lower_is_better": True}, {"match": "*"}])
    dataset = casmi_spec.load_dataset(rows)
    for source in (rows, dataset):
        applied = casmi_spec.apply(shallow, source)
        assert (sorted(applied.guesses["m"]), applied.data.rows_past_depth) == (list("cdefg"), 2)
    assert len(casmi_spec.apply(policy(), dataset).guesses["m"]) == 7


def test_a_table_of_priors_reaches_the_ranking_from_the_command_line(cli, workdir):
    (workdir / "tied.csv").write_text("molecule_id,smiles,score\nm,CCO,1\nm,COC,1\n")
    for papers, expected in (((90, 2), ["CCO", "COC"]), ((2, 90), ["COC", "CCO"])):
        (workdir / "papers.csv").write_text("smiles,papers\nOCC,{}\nCOC,{}\n".format(*papers))
        ran = cli("apply", "--candidates", "tied.csv", "--priors", "papers.csv", "-o", "out.csv", "--json")
        assert ran.json["guesses"] == {"m": expected}

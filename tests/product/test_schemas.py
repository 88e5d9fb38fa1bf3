import json
import shlex

import jsonschema
import pyarrow.csv
import pytest

import casmi_spec
from casmi_spec.cli.runner import Command
from casmi_spec.core.document import read_yaml
from casmi_spec.policy.loader import shipped_policies
from casmi_spec.report import terminal
from casmi_spec.report.page import snake_case
from scripts.generate import generated_files
from tests.helpers import EXAMPLE, ROOT
from tests.product.test_docs import COMMANDS, run_lines


def test_generated_files_have_not_drifted():
    files = generated_files()
    stale = [
        path.name
        for path, text in files.items()
        if not path.exists() or path.read_text(encoding="utf-8") != text
    ]
    stale += [path.name for path in (ROOT / "schemas").iterdir() if path not in files]
    assert stale == [], "run `python -m scripts.generate`"


@pytest.mark.parametrize("name", [name for name, command in COMMANDS.items() if isinstance(command, Command)])
def test_each_commands_json_follows_its_schema_and_each_report_renders(
    name, cli, workdir, monkeypatch, request
):
    if name.startswith("cache"):
        request.getfixturevalue("empty_cache")
    *before, last = COMMANDS[name].help.partition("Example:")[2].replace("\\\n", " ").strip().splitlines()
    run_lines(cli, "\n".join(before))
    shown = []
    monkeypatch.setattr(terminal, "show_ending_with", lambda result, _: shown.append(result))
    cli(*shlex.split(last, comments=True)[1:], "--html", "page.html", "--table", "tables.md")
    (result,) = shown
    schema = casmi_spec.json_schema(snake_case(type(result).__name__).replace("_", "-"))
    jsonschema.validate(json.loads(result.model_dump_json(by_alias=True)), schema)
    assert "signature" in schema["required"]
    assert str(result.signature) in (workdir / "page.html").read_text(encoding="utf-8")


def test_shipped_policies_follow_the_schema_and_a_typo_does_not():
    schema = casmi_spec.json_schema("policy")
    for path in shipped_policies().values():
        jsonschema.validate(read_yaml(path).data, schema)
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate(read_yaml(path).data | {"ranking": {"kind": "rrf", "kk": 1}}, schema)


def test_tables_follow_their_row_schemas(example, tmp_path):
    flagging = casmi_spec.load_policy().document() | {"gates": [{"then": {"kind": "flag"}}]}
    casmi_spec.evaluate(
        flagging, example, posteriors=tmp_path / "posteriors.csv", flagged=tmp_path / "ids.csv"
    )
    casmi_spec.keys(EXAMPLE / "truth.csv", tmp_path / "keyed.csv")
    shipped = [EXAMPLE / f"{name}.csv" for name in ("candidates", "truth", "molecules", "submission")]
    for path in [*shipped, *tmp_path.glob("*.csv")]:
        validator = jsonschema.Draft202012Validator(casmi_spec.json_schema(f"{path.stem}-row"))
        for row in pyarrow.csv.read_csv(path).slice(0, 50).to_pylist():
            validator.validate(row)

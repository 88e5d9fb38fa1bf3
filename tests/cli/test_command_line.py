import re
import subprocess
import sys

import pytest

import casmi_spec
from tests.helpers import EXAMPLE, policy, table

HEAVY = {"pandas", "scipy", "matplotlib", "sklearn", "jinja2"}
HOSTILE = "=1+1 <script>x</script> [bold]$\\frac$ | \x1b[31m _&%"


@pytest.mark.parametrize(
    ("arguments", "also_absent"),
    [
        (["--help"], {"numpy", "pydantic", "rdkit", "pyarrow"}),
        (["audit", "submission.csv", "--ids", "truth.csv"], set()),
        (["score", "submission.csv", "--truth", "truth.csv"], set()),
    ],
)
def test_start_up_stays_lean(arguments, also_absent):
    command = [sys.executable, "-X", "importtime", "-m", "casmi_spec", *arguments]
    done = subprocess.run(command, cwd=EXAMPLE, capture_output=True, text=True, check=True)
    loaded = set(re.findall(r"\| +(\w+)", done.stderr))
    assert "click" in loaded
    assert loaded & (HEAVY | also_absent) == set()


def test_every_public_name_resolves_and_is_documented():
    for name in casmi_spec.__all__:
        named = getattr(casmi_spec, name)
        assert isinstance(named, type) or named.__doc__, name


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("evalute", "did you mean 'evaluate'"),
        ("evaluate --policy v9", "shipped policy"),
        ("evaluate --truth truth.csv", "--candidates"),
        ("evaluate --candidates candidates.csv", "--truth"),
        ("evaluate --candidates absent.csv --truth truth.csv", "no such file"),
        ("evaluate --candidates . --truth truth.csv", "folder"),
        ("evaluate --by colour", "no column 'colour'"),
        ("evaluate --class-prior 1,1,1", "add up to 1"),
        ("evaluate --submission nowhere/out.csv", "does not exist"),
        ("evaluate --submission a.csv --html a.csv", "two outputs"),
        ("evaluate --table out.docx", ".md"),
        ("evaluate --policy v1 --posteriors out.csv", "no posteriors"),
        ("explain m_9999", "no molecule"),
        ("compare --policy v1", "two or more entries"),
        ("compare --policy v1 --policy v2 --leaderboard v3=0.5", "not compared"),
        ("policy tune --set ranking.penalty", "give the values"),
        ("apply --model truth.csv --candidates candidates.csv -o out.csv", "not JSON"),
        ("example .", "would be replaced"),
    ],
)
def test_a_wrong_call_exits_with_2_and_says_why(cli, workdir, arguments, message):
    ran = cli(*arguments.split())
    assert (ran.status, ran.stdout) == (2, "")
    assert message in ran.stderr


@pytest.mark.parametrize(
    ("arguments", "files"),
    [
        ("fit --policy v1 --candidates candidates.csv --truth truth.csv -o m.json", "m.json"),
        ("apply --candidates candidates.csv -o a.csv --html a.html", "a.csv, a.html"),
        ("score submission.csv --truth truth.csv --ranks --table t.csv", "t.csv, t.ranks.csv"),
    ],
)
def test_a_report_names_the_files_that_were_written(cli, workdir, arguments, files):
    assert f"Wrote {files}." in cli(*arguments.split()).stdout


def test_a_file_that_was_left_alone_is_not_said_to_be_written(cli, workdir):
    (workdir / "bad.csv").write_text("a,b\n1,2\n")
    (workdir / "old.csv").write_text("old")
    ran = cli("audit", "bad.csv", "--fix", "old.csv")
    assert "Wrote" not in ran.stdout and (workdir / "old.csv").read_text() == "old"


def test_candidates_takes_several_files(cli, workdir):
    for name in "abc":
        (workdir / f"{name}.csv").write_text("molecule_id,smiles,score\nm_001,CCO,1\n")
    ran = cli(
        "evaluate", "--candidates", "a.csv", "b.csv", "--truth", "truth.csv", "--candidates=c.csv", "--json"
    )
    assert list(ran.json["channels"]) == ["a", "b", "c"]


@pytest.fixture(scope="module")
def hostile():
    rows = table(
        "molecule_id,channel,smiles,score", (HOSTILE, HOSTILE, "CCO", 1), (HOSTILE, HOSTILE, "CCN", 2)
    )
    return casmi_spec.evaluate(
        policy(name=HOSTILE), rows, table("molecule_id,smiles,class", (HOSTILE, "CCO", HOSTILE))
    )


def test_a_users_text_stays_text(hostile, capsys):
    page = casmi_spec.to_html(hostile)
    assert "<script>" not in page and "&lt;script&gt;" in page
    assert not re.search(r'(src|href)="(?!data:)', page)
    tables = "".join(casmi_spec.to_csv(hostile, name) for name in hostile.table_names())
    assert "\n'=1+1" in tables and "\n=1+1" not in tables
    assert r"\<script\>" in casmi_spec.to_markdown(hostile) and r"\|" in casmi_spec.to_markdown(hostile)
    assert r"\$\textbackslash{}frac\$" in casmi_spec.to_latex(hostile)
    casmi_spec.show(hostile)
    printed = capsys.readouterr().out
    assert "[bold]" in printed and "\x1b" not in printed


def test_a_result_displays_in_a_notebook(hostile):
    assert "<table>" in hostile._repr_html_() and "<html" not in hostile._repr_html_()

import base64
import hashlib

import pandas as pd
import pytest

import casmi_spec
from casmi_spec.report import html
from casmi_spec.report.page import Interactive, Page

READERS = {
    ".csv": pd.read_csv,
    ".tsv": lambda path: pd.read_csv(path, sep="\t"),
    ".parquet": pd.read_parquet,
    ".xlsx": lambda path: pd.read_excel(path, engine="calamine"),
}
SCORE = ("score", "submission.csv", "--truth", "truth.csv", "--ranks")


@pytest.fixture(scope="module")
def evaluation(example):
    return casmi_spec.evaluate("v1", example)


@pytest.mark.parametrize("suffix", READERS)
def test_each_table_is_a_file_that_pandas_reads(suffix, cli, workdir):
    ran = cli(*SCORE, "--json", "--table", f"out{suffix}")
    assert {path.name for path in workdir.glob("out*")} == {f"out{suffix}", f"out.ranks{suffix}"}
    first, ranks = (READERS[suffix](workdir / f"out{name}{suffix}") for name in ("", ".ranks"))
    assert ran.json["hit_at"]["1"]["rate"] == pytest.approx(first.set_index("measure").loc["hit@1", "value"])
    assert (1 / ranks["rank"]).fillna(0).mean() == pytest.approx(ran.json["mrr"])


def test_a_table_beside_the_first_never_replaces_an_input(cli, workdir):
    truth = (workdir / "truth.csv").rename(workdir / "out.ranks.csv")
    before = truth.read_bytes()
    ran = cli("score", "submission.csv", "--truth", truth, "--ranks", "--table", "out.csv")
    assert (ran.status, truth.read_bytes()) == (2, before)
    assert "is also an input" in ran.stderr and not (workdir / "out.csv").exists()


@pytest.mark.parametrize(("suffix", "start"), [(".svg", b"<?xml"), (".pdf", b"%PDF"), (".png", b"\x89PNG")])
def test_a_figure_has_the_format_of_its_name_and_the_same_bytes_each_time(
    suffix, start, evaluation, tmp_path
):
    for stem in "ab":
        casmi_spec.save_report(evaluation, tmp_path / f"{stem}{suffix}", "hit_at_k")
    first, second = (path.read_bytes() for path in tmp_path.iterdir())
    assert first.startswith(start) and first == second


def test_every_figure_of_the_page_is_saved(evaluation, tmp_path):
    written = casmi_spec.save_report(evaluation, tmp_path / "out.svg")
    assert set(written) == set(tmp_path.iterdir())
    assert len(written) == casmi_spec.to_html(evaluation).count("<figure style") > 1


@pytest.mark.parametrize(
    "option",
    ["--html x.csv", "--html x", "--table x.html", "--table x.svg", "--figure x.jpg", "--figure x.svg"],
)
def test_an_extension_that_cannot_be_honoured_is_refused(option, cli, workdir):
    ran = cli(*SCORE, *option.split())
    assert (ran.status, ran.stdout, list(workdir.glob("x*"))) == (2, "", [])


def test_a_page_may_run_its_own_script_and_no_other(evaluation, monkeypatch):
    assert "script" not in casmi_spec.to_html(evaluation).partition("<body>")[0]
    monkeypatch.setattr(html, "page_of", lambda _: Page("", [Interactive(lambda: "<hr>", "1 < 2")]))
    digest = base64.b64encode(hashlib.sha256(b"1 < 2").digest()).decode()
    page = casmi_spec.to_html(evaluation)
    assert f"script-src 'sha256-{digest}'\"" in page and "<hr>\n<script>1 < 2</script>" in page
    assert "<script>" not in casmi_spec.to_html(evaluation, fragment=True)

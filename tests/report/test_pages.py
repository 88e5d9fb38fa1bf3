import re
from importlib.util import find_spec

import pyarrow as pa
import pytest

import casmi_spec
from casmi_spec.core.results import Result
from casmi_spec.report import terminal
from casmi_spec.report.page import p_value, snake_case
from casmi_spec.report.tables import report_tables


def test_the_page_of_a_large_audit_is_small_and_has_every_count():
    audited = casmi_spec.audit({f"{'m' * 300}{row}": ["xx", "CC=O", "C=CO"] for row in range(5000)})
    page = casmi_spec.to_html(audited)
    assert len(page) < 300_000
    counts = audited.to_frame("counts").set_index("code")["findings"]
    for code in ("invalid-smiles", "duplicate-guess"):
        assert f"{code} (5,000)" in page and counts[code] == 5000
    assert len(audited.to_frame("invalid_smiles")) == 5000


def test_a_narrow_terminal_parts_no_number_and_no_name(example, monkeypatch, capsys):
    result = casmi_spec.compare(candidates=example, channels=True)
    monkeypatch.setattr(terminal, "_WIDTH_WHEN_PIPED", 80)
    casmi_spec.show(result)
    table = capsys.readouterr().out.partition("On all")[2].partition("MRR is")[0]
    for entry in result.entries:
        assert entry.name in table and f"({entry.ci[0]:.3f}-" in table and f"{entry.ci[1]:.3f})" in table


def test_a_score_of_zero_points_to_the_audit(caplog):
    truth = {"molecule_id": ["a"], "smiles": ["CCO"]}
    assert casmi_spec.score({"a": ["OCC"]}, truth).mrr == 1 and not caplog.text
    assert casmi_spec.score({"a": ["['CCO']"]}, truth).mrr == 0 and "casmi-spec audit" in caplog.text


def test_every_result_has_a_page():
    for module in (casmi_spec, casmi_spec.holdout, casmi_spec.pool):
        for name in dir(module):
            getattr(module, name)
    results = [kind.__name__ for kind in Result.__subclasses__() if kind.__module__.startswith("casmi_spec.")]
    assert {"Keyed", "Split", "PoolSweep"} <= set(results)
    assert [name for name in results if not find_spec(f"casmi_spec.report.pages.{snake_case(name)}")] == []


def test_the_page_of_keys_says_how_many_rows_have_none(tmp_path):
    keyed = casmi_spec.keys({"smiles": ["CCO", "xx", "OCC"]}, tmp_path / "keyed.csv")
    text = casmi_spec.to_markdown(keyed)
    assert "Wrote 3 rows" in text and "empty in 1 row" in text
    assert keyed.to_frame("summary")["n_without_key"].tolist() == [1]


STUDIES = {
    "evaluate": lambda data: casmi_spec.evaluate("v3", data),
    "compare": lambda data: casmi_spec.compare(["v1", "v3"], data),
    "diagnose": lambda data: casmi_spec.diagnose("v3", data),
    "tune": lambda data: casmi_spec.tune("v1", {"ranking.k": [3, 60]}, data),
}
LABELS = {"class", "worst value", "candidates", "mass"}


@pytest.mark.parametrize("study", STUDIES)
def test_no_table_holds_numbers_as_text(study, example):
    as_text = [
        (name, header)
        for name, table in report_tables(STUDIES[study](example)).items()
        for header, column in zip(table.column_names, table.columns, strict=True)
        if column.type == pa.string() and header not in LABELS
        if any(re.match(r"[-+<]?\d", text or "") for text in column.to_pylist())
    ]
    assert as_text == []


def test_a_tiny_p_value_is_not_shown_as_zero():
    assert (p_value(2e-9), p_value(2e-9).value, p_value(0.0312)) == ("<0.0001", 2e-9, "0.0312")
    # The least that 10,000 draws can give, which the verdict above the table writes as 0.0001.
    assert p_value(1 / 10_001) == "0.0001"


def test_an_explanation_opens_with_its_verdict_and_holds_whole_structures():
    long = "C" * 150
    rows = {"molecule_id": ["m"] * 3, "smiles": [long, "CCO", "xx"], "score": [0.9, 0.5, 0.1]}
    explained = casmi_spec.explain("m", "v4", rows)
    assert explained.to_frame("list")["SMILES"].tolist() == [long, "CCO"]
    assert casmi_spec.to_markdown(explained).startswith("m: The answer is not known.")

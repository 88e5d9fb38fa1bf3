import casmi_spec
from casmi_spec.report import terminal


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

import casmi_spec


def test_the_page_of_a_large_audit_is_small_and_has_every_count():
    audited = casmi_spec.audit({f"{'m' * 300}{row}": ["xx", "CC=O", "C=CO"] for row in range(5000)})
    page = casmi_spec.to_html(audited)
    assert len(page) < 300_000
    counts = audited.to_frame("counts").set_index("code")["findings"]
    for code in ("invalid-smiles", "duplicate-guess"):
        assert f"{code} (5,000)" in page and counts[code] == 5000
    assert len(audited.to_frame("invalid_smiles")) == 5000

import contextlib

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import casmi_spec
from casmi_spec import InputError
from casmi_spec.core.document import read_yaml
from casmi_spec.policy.loader import shipped_policies
from tests.helpers import policy

HEAD = "schema_version: 1\nname: p\n"
RRF = HEAD + "ranking: {kind: rrf}\n"


@pytest.fixture(scope="module")
def load(tmp_path_factory):
    path = tmp_path_factory.mktemp("policies") / "p.yaml"

    def loaded(content):
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return casmi_spec.load_policy(path)

    return loaded


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (HEAD + "rankng: {kind: rrf}", r":3: rankng: unknown key; did you mean 'ranking'"),
        (HEAD + "ranking:\n  kind: posterier", r":4: ranking.kind: .*did you mean 'posterior'"),
        (HEAD + "ranking:\n  kind: posterior\n  penality: 3", r":5: .*did you mean 'penalty'"),
        (HEAD + "ranking:\n  kind: rrf\n  k: -1", r":5: ranking.k: should be greater"),
        (HEAD + "ranking:\n  kind: rrf\n  k: '60'", r":5: ranking.k: should be a valid number"),
        (HEAD + "ranking: {kind: rrf, k: .nan}", r":3: ranking.k"),
        (HEAD + "ranking: {kind: rrf, learned: {a: 1}}", r":3: ranking.learned: unknown key"),
        (HEAD + "ranking: {k: 3}", r":3: ranking: `kind` is missing"),
        (HEAD + "ranking: {kind: posterior, class_prior: [0.5, 0.5, 0.5]}", r":3: .*add up to 1"),
        (HEAD, r":1: `ranking` is missing"),
        (RRF + "name: again", r':4: found duplicate key "name"; keep one'),
        (RRF + "metric: casmi25", r":4: .*did you mean 'casmi26'"),
        (
            RRF + "channels:\n- match: a\n- {match: b, role: libary}",
            r":6: channels.1.role: .*did you mean 'library'",
        ),
        (RRF + "channels: [{match: *}]", r":4: "),
        (
            RRF + "gates:\n- then: {kind: flag}\n  when:\n    not: {feature: top_scor, above: 1}",
            r":7: .*'top_score'",
        ),
        (
            RRF + "gates:\n- {when: {feature: margin, above: 1}, then: {kind: flag}}",
            r":5: .*margin takes `of`",
        ),
        (RRF + "gates:\n- {when: 'x > 1', then: {kind: flag}}", r":5: gates.0.when: must be a mapping"),
        (
            RRF + "gates:\n- {when: {feature: confidence, below: 0.5}, then: {kind: flag}}",
            r":5: .*needs probabilities",
        ),
        (RRF + "slots:\n- {kind: break_even, role: expansion, floors: [0.2]}", r":5: .*needs probabilities"),
        (RRF + "slots:\n- {kind: place, slots: [1]}", r":5: .*give the `role` or the `channel`"),
        (RRF.replace("version: 1", "version: 2"), r":1: .*newer casmi-spec"),
        (RRF + "description: &a x\nmetric: *a", r":5: aliases"),
        (RRF + "description: !!python/object/apply:os.getcwd []", r":4: could not determine a constructor"),
        (RRF + "gates: " + "[" * 5000, r":4: is nested deeper"),
        (RRF + "gates: [" + "1," * 21_000 + "]", r"more than the limit"),
        (RRF + "#" * 300_000, r"over the limit of 256 KiB"),
        ("", r":1: must be a mapping"),
        (RRF.encode("utf-16"), r":1: the file's encoding is not UTF-8"),
    ],
    ids=lambda value: value[-40:] if isinstance(value, str) else "bytes",
)
def test_errors_give_the_line_and_a_remedy(load, text, message):
    with pytest.raises(InputError, match=message):
        load(text)


def test_exponents_a_bom_and_crlf_are_read(load):
    assert (
        load(("\ufeff" + HEAD + "ranking: {kind: rrf, k: 1e-3}\n").replace("\n", "\r\n")).ranking.k == 0.001
    )


@settings(max_examples=150)
@given(
    st.lists(
        st.tuples(
            st.integers(0, 1500),
            st.integers(0, 12),
            st.text("{}[]:,-?!&*|>'\"#%\n\t 019.eaé\x00", max_size=6),
        ),
        min_size=1,
        max_size=3,
    )
)
def test_any_damage_ends_in_a_policy_or_a_clear_error(load, edits):
    text = shipped_policies()["v3"].read_text()
    for at, cut, inserted in edits:
        text = text[:at] + inserted + text[at + cut :]
    with contextlib.suppress(InputError):
        assert load(text).schema_version == 1


JSON = st.recursive(
    st.none()
    | st.booleans()
    | st.integers()
    | st.floats()
    | st.sampled_from(["rrf", "fitted", "flag", "library", ""]),
    lambda inner: (
        st.lists(inner, max_size=2)
        | st.dictionaries(
            st.sampled_from(["kind", "then", "when", "not", "all", "match", 1]), inner, max_size=2
        )
    ),
    max_leaves=5,
)


@settings(max_examples=200)
@given(st.sampled_from(["ranking", "gates", "slots", "channels", "metric", "first_pass", "name"]), JSON)
def test_any_value_ends_in_a_policy_or_a_clear_error(field, value):
    with contextlib.suppress(InputError):
        assert len(policy(**{field: value}).digest) == 16


@pytest.mark.parametrize("name", ["v1", "v2", "v3"])
def test_a_shipped_policy_spells_out_every_field(name):
    assert casmi_spec.load_policy(name).document() == _without_nulls(read_yaml(shipped_policies()[name]).data)
    assert casmi_spec.check_policy(name, strict=True).passed


def _without_nulls(value):
    if isinstance(value, dict):
        return {key: _without_nulls(item) for key, item in value.items() if item is not None}
    return [_without_nulls(item) for item in value] if isinstance(value, list) else value


def test_the_digest_is_of_what_a_policy_does():
    assert policy().digest == policy(name="other", ranking={"k": 60.0, "kind": "rrf"}).digest
    assert policy().digest != policy(ranking={"kind": "rrf", "k": 61}).digest
    first, second = (
        policy(ranking={"kind": "rrf", "weights": dict(order)})
        for order in ([("a", 2), ("*", 1)], [("*", 1), ("a", 2)])
    )
    assert first.digest != second.digest

import copy
import pickle

import pytest

import casmi_spec
from casmi_spec.core.results import Signature
from tests.helpers import EXAMPLE


@pytest.fixture(scope="module")
def scored():
    return casmi_spec.score(EXAMPLE / "submission.csv", EXAMPLE / "truth.csv", ranks=True)


def test_a_frame_holds_the_unrounded_numbers_and_both_ends_of_an_interval(scored):
    first = scored.to_frame().set_index("measure").loc["hit@1"]
    assert list(first)[:3] == [scored.hit_at[1].rate, *scored.hit_at[1].ci]
    ranks = scored.to_frames()["ranks"]
    assert (1 / ranks["rank"]).fillna(0).mean() == pytest.approx(scored.mrr)


def test_an_unknown_table_is_answered_with_the_nearest(scored):
    with pytest.raises(casmi_spec.InputError, match="did you mean 'ranks'"):
        scored.to_frame("rank")


def test_a_carried_table_is_made_once_on_request_and_is_no_part_of_the_json(scored):
    calls = []
    carrying = scored.carrying(rows=lambda: calls.append(1) or {"id": ["007"], "p": [0.25]})
    assert carrying == scored and carrying.model_dump_json() == scored.model_dump_json()
    assert carrying.table_names() == ["rows", *scored.table_names()] and not calls
    for result in (carrying, pickle.loads(pickle.dumps(carrying)), copy.deepcopy(carrying)):
        assert result.to_frame().to_dict("list") == {"id": ["007"], "p": [0.25]}
    assert calls == [1]


def test_a_signature_names_plugins_only_where_there_are_some(scored):
    plain = scored.signature
    assert "plugins" not in str(plain) + plain.model_dump_json()
    extended = Signature(**plain.model_dump(), plugins={"b": "2", "a": "1.0"})
    assert str(extended) == f"{plain}|plugins:a=1.0,b=2"
    assert Signature.model_validate_json(extended.model_dump_json()) == extended
    assert "plugins" in Signature.model_json_schema(mode="serialization")["properties"]

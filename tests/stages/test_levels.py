import pytest

from casmi_spec.core.errors import InputError
from tests.helpers import policy


@pytest.mark.parametrize(
    ("rule", "message"),
    [
        ({"level": 1}, "level 1 needs a reference standard"),
        ({"level": "1", "library_match": {}}, "level 1 needs a reference standard"),
        ({"level": "2a"}, "needs a match to a measured spectrum"),
        ({"level": "2a", "when": {"feature": "rank", "of": "*", "at_most": 1}}, "needs a match"),
        ({"level": "2a", "library_match": {"similarity": 0}}, "greater than 0"),
        ({"level": "2b"}, "needs diagnostic evidence"),
        ({"level": 3, "when": {"feature": "pool_size", "lowest": 0.2}}, "neither a firing rate"),
        ({"level": 3, "when": {"feature": "first_pass_margin", "above": 0}}, "nor the first pass"),
    ],
)
def test_a_level_that_claims_too_much_is_refused(rule, message):
    with pytest.raises(InputError, match=message):
        policy(levels=[rule])

from . import strategies as strategies
from .agreement import assert_key_agrees as assert_key_agrees
from .agreement import assert_scorer_agrees as assert_scorer_agrees
from .assertions import assert_no_worse_than as assert_no_worse_than
from .assertions import assert_scores_at_least as assert_scores_at_least
from .assertions import assert_valid_submission as assert_valid_submission
from .stages import check_stage as check_stage

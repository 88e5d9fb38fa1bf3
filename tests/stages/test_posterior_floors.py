"""Break-even floors that come from the molecule's own list."""

import numpy as np
import pytest

import casmi_spec
from casmi_spec.policy.engine import open_search
from casmi_spec.stages.lists import Lists
from casmi_spec.stages.search import Probabilities
from casmi_spec.stages.slots.break_even import BreakEven
from tests.helpers import candidates, ranked

RULE = BreakEven(role="expansion", floors="own_list")


def guarded(chances, order, rule=RULE):
    """The names after the rule, from a list in `order`. Names that start with "new" are foreign."""
    known, new = ([name for name in chances if name.startswith("new") == own] for own in (False, True))
    rows = candidates(*ranked("engine", " ".join(known)), *ranked("analog", " ".join(new)))
    search = open_search(casmi_spec.load_dataset(rows), casmi_spec.load_policy("v4"))
    names = search.pool.texts()
    probability = np.array([chances[name] for name in names])
    value = np.array([-float(order.index(name)) for name in names])
    lists = rule.apply(Lists.ranked(search, Probabilities(value, probability, np.ones(1), 0.9)))
    return [names[index] for index in lists.candidate]


@pytest.mark.parametrize(("chance", "slot"), [(0.31, 1), (0.29, 2), (0.05, 2), (0.03, 3)])
def test_a_candidate_waits_for_the_first_slot_that_it_pays_for(chance, slot):
    # Slot 1 costs 0.56 / 2 + 0.12 / 6 = 0.3, and slot 2 costs 2 x 0.12 / 6 = 0.04.
    assert guarded({"a": 0.56, "b": 0.12, "new": chance}, ["new", "a", "b"]).index("new") + 1 == slot


def test_a_list_in_order_of_probability_is_left_alone_where_fixed_floors_spoil_it():
    chances = {"new": 0.1, "a": 0.02, "b": 0.01}
    assert guarded(chances, [*chances]) == ["new", "a", "b"]
    assert guarded(chances, [*chances], RULE.having(floors=[0.2, 0.03])) == ["a", "new", "b"]

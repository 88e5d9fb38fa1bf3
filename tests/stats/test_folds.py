import numpy as np
import pytest

from casmi_spec import InputError
from casmi_spec.stats.folds import Folds

GROUP = np.random.default_rng(0).integers(40, size=300) * 3


def test_a_structure_has_one_fold_and_folds_are_even():
    folds = Folds.of(GROUP, 5, seed=0)
    assert len(set(zip(GROUP, folds.number, strict=True))) == 40
    assert [len(set(GROUP[own])) for own in folds.held_out()] == [8] * 5
    assert (Folds.of(GROUP[::-1], 5, seed=0).number == folds.number[::-1]).all()
    assert (Folds.of(GROUP, 5, seed=1).number != folds.number).any()


def test_each_molecule_is_in_every_pair_that_has_its_fold():
    pairs = Folds.of(GROUP, 4, seed=0).held_out(at_a_time=2)
    assert len(pairs) == 6 and (np.sum(pairs, axis=0) == 3).all()


def test_joining_restores_the_order_of_the_molecules():
    folds, values = Folds.of(GROUP, 5, seed=0), np.arange(600).reshape(2, 300)
    assert (folds.joined([values[:, own] for own in folds.held_out()]) == values).all()


def test_few_structures_get_fewer_folds_or_none():
    assert len(Folds.of(np.array([4, 9, 4]), 5, seed=0)) == len(Folds.of(GROUP, 2, seed=0)) == 2
    with pytest.raises(InputError, match="two different true structures"):
        Folds.of(np.array([4, 4]), 5, seed=0)
    with pytest.raises(InputError, match="2 or more"):
        Folds.of(GROUP, 1, seed=0)

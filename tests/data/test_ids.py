import pytest

from casmi_spec import InputError, load_dataset
from tests.helpers import candidates, keyed, table

NUMBERS = [str(number) for number in range(1, 500)]


def channels(**ids):
    return candidates(*((molecule, name, "a", 1.0) for name, own in ids.items() for molecule in own))


def truth(ids):
    return keyed(table("molecule_id,smiles", *((molecule, "a") for molecule in ids)))


@pytest.mark.parametrize(
    ("theirs", "message"),
    [
        ([f"example_FEATURE_{each}" for each in NUMBERS], "no molecule_id is shared by .*example_FEATURE_1"),
        (["1", *(f"x{each}" for each in range(17))], "only 1 of 18 molecule ids are shared"),
        ([each.zfill(3) for each in NUMBERS], "'001' in .* looks like '1'"),
        ([*NUMBERS[1:], "1.0"], "'1' in .* looks like '1.0'"),
    ],
)
def test_ids_that_do_not_agree_are_refused_wherever_they_are(theirs, message):
    for tables in (
        {"candidates": channels(sirius=NUMBERS, gnps=theirs)},
        {"candidates": channels(sirius=NUMBERS, gnps=theirs), "truth": truth(NUMBERS)},
        {"candidates": channels(sirius=NUMBERS), "truth": truth(theirs)},
        {"candidates": channels(sirius=NUMBERS), "molecules": {"molecule_id": theirs}},
    ):
        with pytest.raises(InputError, match=message):
            load_dataset(**tables)


def test_a_sparse_channel_with_honest_ids_is_legal():
    assert len(load_dataset(channels(sirius=NUMBERS, library=["7", "900"])).ids) == 500
    assert load_dataset(channels(sirius=NUMBERS, library=["7"]), truth(["8", "9"])).ids == ["8", "9"]


def test_a_table_of_all_molecules_vouches_for_channels_that_share_none():
    rows = channels(positive=["7", "8"], negative=["007", "9"])
    with pytest.raises(InputError, match="list all the molecules in --molecules"):
        load_dataset(rows)
    assert len(load_dataset(rows, molecules={"molecule_id": ["007", "7", "8", "9"]}).ids) == 4

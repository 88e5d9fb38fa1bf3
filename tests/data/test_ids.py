import pytest

from casmi_spec import InputError, annotate, load_dataset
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


def test_channels_must_share_half_of_their_ids():
    rows = channels(sirius=NUMBERS, gnps=[*NUMBERS[:30], *(f"x{each}" for each in range(70))])
    for answers in (None, truth(NUMBERS)):
        with pytest.raises(InputError, match="only 30 of 100 molecule ids are shared by channel 'sirius'"):
            load_dataset(rows, answers)
    # The truth may be mostly of molecules for which the libraries found nothing.
    sparse = channels(gnps=NUMBERS[:100], massbank=NUMBERS[:90])
    assert len(load_dataset(sparse, truth(NUMBERS[90:120])).ids) == 30


def measured(name, precursors):
    rows = [(str(number), name, "C", 1.0, mz) for number, mz in enumerate(precursors)]
    return table("molecule_id,channel,smiles,score,precursor_mz", *rows)


def test_ids_that_stand_for_other_precursors_are_refused():
    mz = [100 + 1.5 * number**2 for number in range(20)]
    with pytest.raises(
        InputError, match=r"'gnps' and channel 'sirius' use the same ids .* '19', .* 641.5000"
    ):
        load_dataset([measured("sirius", mz), measured("gnps", mz[::-1])])
    features = {"molecule_id": list(range(20)), "precursor_mz": mz[1:] + mz[:1]}
    for run in (load_dataset, annotate):
        with pytest.raises(InputError, match="different molecules"):
            run(measured("sirius", mz), molecules=features)
    expansion = measured("denovo", mz[::-1]).append_column("role", [["expansion"] * 20])
    assert len(load_dataset([measured("sirius", mz), measured("analogs", mz[::-1]), expansion]).ids) == 20
    other_adducts = [each + (-2.0146, 21.9819)[number % 2] for number, each in enumerate(mz)]
    assert len(load_dataset([measured("sirius", mz), measured("gnps", other_adducts)]).ids) == 20

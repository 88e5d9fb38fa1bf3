"""The matcher must give what keying everything gives."""

import random
from collections import Counter

import numpy as np
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from rdkit import Chem

from casmi_spec.auditor.repeats import earlier_with_same_key
from casmi_spec.chem import lookup
from casmi_spec.chem.describe import composition_of, outlines_of
from casmi_spec.chem.key import key_of
from casmi_spec.chem.matcher import Grouped, having_key, structure_numbers
from casmi_spec.chem.skeleton import hashed, heavy_atoms, skeletons_of
from casmi_spec.chem.twins import hydrogens_less_charge, parents, twins_between, twins_within
from casmi_spec.core.profiles import CASMI26, MASSSPECGYM
from casmi_spec.testing import strategies
from tests.chem.one_at_a_time import outline_of, skeleton_of

TEXTS = ["CC(=O)CC(C)=O", "CC(O)=CC(C)=O", "CC(O)CC(C)=O", "C[C@H](O)CC(C)=O", "CCO", "OCC", "CC=O", "COC"]
TEXTS += ["C[Hg]Cl", "C[Hg+].[Cl-]", "C(C)(C)(C)(C)C", "xx", "", "*C"]
lists = st.lists(st.lists(st.sampled_from(TEXTS), max_size=6), min_size=3, max_size=3)
profiles = st.sampled_from([CASMI26, MASSSPECGYM])


def labels(some, profile):
    return [(group, key_of(text, profile.key_recipe)) for group, texts in enumerate(some) for text in texts]


@settings(max_examples=30)
@given(lists, lists, profiles)
def test_between_groups(ours, theirs, profile):
    answers = [[text for text in texts if key_of(text, profile.key_recipe)] for texts in theirs]
    accepted = [{key_of(text, profile.key_recipe) for text in texts} for texts in answers]
    expected = [key in accepted[group] for group, key in labels(ours, profile)]
    found = having_key(Grouped.of_lists(ours), Grouped.of_lists(answers), accepted, profile)
    assert found.tolist() == expected


@settings(max_examples=30)
@given(lists, profiles, st.booleans())
def test_within_groups(some, profile, as_written):
    rows, known = Grouped.of_lists(some, validate=True), labels(some, profile)
    numbers = structure_numbers(rows, profile, as_written=as_written).tolist()
    found = list(zip(rows.group.tolist(), numbers, strict=True))
    assert [number < 0 for number in numbers] == [not key for _, key in known]
    assert [found.index(own) for own in found] == [known.index(own) for own in known]


def test_repeats_in_a_list():
    found = earlier_with_same_key([["CCO", "xx", "OCC", "xx", "CCO"], [], ["OCC", "CC=O", "C=CO"]], CASMI26)
    assert found == [{2: 0, 4: 0}, {}, {2: 1}]


def test_structures_that_collide_with_nothing_are_never_keyed_or_rewritten(monkeypatch):
    asked = []
    for name in ("keys", "flat_smiles"):
        real = getattr(lookup, name)
        monkeypatch.setattr(
            lookup, name, lambda texts, *rest, real=real: asked.append(texts) or real(texts, *rest)
        )
    rows = Grouped.of_lists([["CCO", "CCO", "COC"], ["OCC"], ["CCN", "NCC"]], validate=True)
    structure_numbers(rows, CASMI26)
    assert asked == [["CCN", "NCC"], []]


@given(
    st.lists(
        st.sampled_from(
            [
                *"CCCcccNnOoSsPFI()1122=#/",
                "Cl",
                "Br",
                "[nH]",
                "[N+]",
                "[O-]",
                "[C@H]",
                "[NH2+]",
                "[o+]",
                "[nH+]",
                "[N-]",
            ]
        ),
        max_size=9,
    )
)
@example(["Cl", "c1ccsc1", "[C@@H]", "(Br)", "S", "c1occ[n+]1", "I"])
def test_plain_smiles_take_a_shortcut_to_the_same_outline(pieces):
    smiles = "C" + "".join(pieces)
    assert outline_of(smiles) == outline_of(f"{smiles} a name")
    if (graph := Chem.MolFromSmiles(smiles, sanitize=False)) is not None:
        assert skeletons_of([smiles]) == hashed([heavy_atoms(graph)])


def test_a_skeleton_does_not_depend_on_the_structures_beside_it():
    texts = [
        "xx",
        "[H][H]",
        "C",
        "CCO",
        "*C",
        "[H+]",
        "C[Hg]Cl",
        "[2H]OCC",
        "C.C",
        "c1ccccc1" + "C" * 90,
        "",
        "[2H+]",
    ]
    for function in (skeletons_of, outlines_of):
        assert function(texts) == [function([text])[0] for text in texts] == function(texts[::-1])[::-1]
    assert len(set(skeletons_of(texts))) == 7


def test_plain_rings_are_ok_exactly_where_they_have_a_key():
    draw, valid = random.Random(0), Counter()
    for _ in range(2000):
        atoms = draw.choice([[*"CCCCNNOSP", "[N+]"], [*"cccccnnosCS", "[nH]", "[n+]"]])
        ring = [
            draw.choice(atoms) + draw.choice([*[""] * 8, "(C)", "(=O)", "(=C)", "=", "="]) for _ in range(5)
        ]
        smiles = f"{draw.choice(atoms)}1{''.join(ring[: draw.randint(1, 5)])}{draw.choice(atoms)}1"
        valid[readable := bool(key_of(smiles))] += 1
        assert outline_of(smiles).startswith("ok") == readable, smiles
    assert min(valid[True], valid[False]) > 300


@given(
    strategies.structures().flatmap(lambda smiles: st.tuples(st.just(smiles), strategies.lookalikes(smiles)))
)
@example(("CC(=O)O[Na]", "CC(=O)[O-].[Na+]"))
@example(("C[N+](C)(C)CC(=O)[O-]", "C[N+](C)(C)CC(=O)O"))
@example(("CCN.Cl", "CC[NH3+].[Cl-]"))
@example(("CCO", "[H+].OCC"))
@example(("CCO", "[2H]OC([2H])C"))
@example(("C[Hg]Cl", "C[Hg+].[Cl-]"))
@example(("CS(C)=O", "C[S+](C)[O-]"))
def test_equal_keys_imply_equal_hydrogens_less_charge(pair):
    counts = {hydrogens_less_charge(composition_of(text).partition(" ")[0]) for text in pair}
    for recipe in ("casmi26", "massspecgym"):
        assert len(counts) == 1 or not key_of(pair[0], recipe) == key_of(pair[1], recipe) != ""


def test_the_official_keys_agree_on_hydrogens_less_charge(real_data):
    rows = [line.split(",") for line in (real_data / "tautomer_pairs.csv").read_text().splitlines()[1:]]
    counts = [
        {hydrogens_less_charge(composition_of(text).partition(" ")[0]) for text in row[:2]}
        for row in rows
        if row[2] == row[3]
    ]
    assert [len(own) for own in counts] == [1] * 1026


METFORMIN, CHOLINE = "CN(C)C(=N)NC(N)=N", "C[N+](C)(C)CCO"


@pytest.mark.parametrize(
    ("form", "parent"),
    [
        (f"{METFORMIN}.Cl", METFORMIN),
        ("CN(C)C(=[NH2+])NC(N)=N.[Cl-]", METFORMIN),
        (f"O.O.{METFORMIN}.{METFORMIN}.OS(=O)(=O)O", METFORMIN),
        (f"{METFORMIN}.Cc1ccc(cc1)S(=O)(=O)O", METFORMIN),
        (f"{METFORMIN}.OC(=O)COc1ccc(Cl)cc1", METFORMIN),
        (f"{CHOLINE}.[Br-]", f"{CHOLINE}.[I-]"),
        ("CC(=O)O[Na]", "CC(=O)O"),
        ("CCCS[Na]", "CCCS"),
        ("[O-]C(=O)c1ccccc1.[K+].O", "OC(=O)c1ccccc1"),
        ("[2H]C([2H])(C(C)=O)C(C)=O", "CC(O)=CC(C)=O"),
        ("[O-]c1ccccn1", "O=c1cccc[nH]1"),
    ],
)
def test_salts_hydrates_and_charge_forms_are_twins(form, parent):
    assert twins_between(["CCCC", form], [parent], CASMI26).ours.tolist() == [1]
    assert twins_between([parent], [form, "CCCC"], CASMI26).theirs.tolist() == [0]
    assert twins_within([parent, "CCCC", form], CASMI26)[1].tolist() == [0, 1, 0]


def test_a_shared_counter_ion_makes_no_twins():
    texts = ["CCN.Cl", "CCCN.Cl", "Cl", "CCCCN.OC(=O)C=CC(=O)O", "NCCO.OC(=O)C=CC(=O)O", "OC(=O)C=CC(=O)O"]
    assert twins_within(texts, CASMI26)[1].tolist() == list(range(6))
    found = twins_between(texts, texts, CASMI26)
    assert np.array_equal(found.ours, found.theirs)


def test_a_mixture_links_its_compounds_without_making_them_one():
    compound, linked = twins_within(["CCCCCN", "NCCN", "CCCCCN.NCCN", "C(", "C(C)(C)(C)(C)C.Cl"], CASMI26)
    assert (compound.tolist(), linked.tolist()) == ([0, 1, 0, -1, -1], [0, 0, 0, -1, -1])


def test_a_structure_that_is_its_own_parent_keeps_its_spelling():
    assert parents(["OCC", "[O-][N+](=O)C", "c1cccc1.Cl"]) == [["OCC"], ["[O-][N+](=O)C"], []]


def test_lipids_that_differ_only_in_where_their_carbons_are_need_no_key():
    diesters = [f"{'C' * first}C(=O)OCC(O)COC(=O){'C' * (36 - first)}" for first in range(10, 19)]
    assert len(set(map(skeleton_of, diesters))) == len(diesters)

"""The shortcut that spares ordinary structures an InChI."""

from hypothesis import given, settings
from hypothesis import strategies as st

from casmi_spec.chem.key import key_of
from tests.chem.one_at_a_time import outline_of

PIECES = [
    "C",
    "N",
    "O",
    "S",
    "P",
    "I",
    "Cl",
    "c1ccccc1",
    "n1cccc1",
    "(C)",
    "(=O)",
    "[N+]",
    "[O-]",
    *("[NH+]", "[NH2+]", "[NH3+]", "[N@+]", "[N@@H+]", "[N-]", "c1cc[o+]cc1", "c1cc[nH+]cc1", "c1cc[o+]c1"),
    "[C@H]",
    "C1CC1",
]
BONDS = ["", "", "", "=", "#", "/", "-", ":", "$", "->", "~"]


@settings(max_examples=400)
@given(st.lists(st.tuples(st.sampled_from(BONDS), st.sampled_from(PIECES)), max_size=4))
def test_a_structure_is_ok_exactly_if_it_has_a_key(tail):
    smiles = "C" + "".join(bond + piece for bond, piece in tail)
    assert outline_of(smiles).startswith("ok") == bool(key_of(smiles))

import csv
import re

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

import casmi_spec
from casmi_spec.chem import key as key_module
from casmi_spec.chem.describe import canonical_of, composition_of, flat_smiles_of, smiles_of_inchi
from casmi_spec.chem.key import key_of, parse
from casmi_spec.conformance.cases import key_cases
from casmi_spec.core import limits
from casmi_spec.testing import strategies
from tests.chem.one_at_a_time import outline_of, skeleton_of

pairs = strategies.structures().flatmap(
    lambda smiles: st.tuples(st.just(smiles), strategies.lookalikes(smiles))
)


def rows_of(path):
    with path.open(newline="") as file:
        return list(csv.DictReader(file))


@pytest.mark.parametrize("case", key_cases(), ids=lambda case: case.name)
def test_key_case(case):
    assert casmi_spec.key(case.smiles) == (case.key or None)


def test_published_inchikeys():
    assert key_of("CCO") == "LFQSCWFLJHTTHZ"
    assert key_of("Cn1cnc2c1c(=O)n(C)c(=O)n2C") == "RYYVLZVUVIJVGH"
    assert key_of("CC1=CCC(CC1=O)C(=C)C", "massspecgym") == "ULDHMXUKGWMISQ" != key_of("CC1=CCC(CC1=O)C(=C)C")


def test_a_sample_of_the_official_natural_product_keys(real_data):
    sample = rows_of(real_data / "natural_product_keys.csv")[::40]
    assert len(sample) == 50
    assert [key_of(row["smiles"]) for row in sample] == [row["key"] for row in sample]


def test_official_tautomer_pairs(real_data):
    rows = rows_of(real_data / "tautomer_pairs.csv")
    agreeing = [row for row in rows if row["key_a"] == row["key_b"]]
    assert len(agreeing) == 1026
    assert [row for row in agreeing if skeleton_of(row["smiles_a"]) != skeleton_of(row["smiles_b"])] == []
    for row in rows[::25]:
        assert (key_of(row["smiles_a"]), key_of(row["smiles_b"])) == (row["key_a"], row["key_b"])


@given(pairs)
@example(("C[Hg]Cl", "C[Hg+].[Cl-]"))
@example(("C[Sb](C)Cl", "C[Sb+]C.[Cl-]"))
@example(("CC(=O)O[Na]", "CC(=O)[O-].[Na+]"))
@example(("CCO", "[H+].OCC"))
@example(("CCO", "[2H]OC([2H])C"))
@example(("[H][H]", "[2H][2H]"))
def test_equal_keys_imply_equal_skeletons(pair):
    first, second = pair
    assert skeleton_of(first)
    for metric in ("casmi26", "massspecgym"):
        assert key_of(first, metric) != key_of(second, metric) or skeleton_of(first) == skeleton_of(second)


def test_skeletons_tell_isomers_apart():
    """Or the fast scorer would be right, but no faster."""
    isomers = ["CCCCO", "CCC(C)O", "CC(C)CO", "CC(C)(C)O", "CCOCC", "COCCC", "CCCCN", "CC.CCO", "C1CCCO1"]
    isomers += [
        f"{atom}{chain}" for atom in ("F", "Cl", "Br", "I", "B", "P", "S") for chain in ("CCC", "C(C)C")
    ]
    isomers += ["C[Si]CC", "CCC[Si]", "C[Se]CC", "CCC[Se]", "C[Hg]Cl", "C[Hg]Br", "[H][H]"]
    assert len({skeleton_of(smiles) for smiles in isomers} - {""}) == len(isomers)


@pytest.mark.parametrize("smiles", ["", "xx", "C1CC", "*C", "C" * 2000, "CCO\ud800"], ids=range(6))
def test_no_skeleton_only_where_there_is_no_key(smiles):
    assert skeleton_of(smiles) == key_of(smiles) == ""


@pytest.mark.parametrize(
    ("within", "past"),
    [
        ("C" * limits.HEAVY_ATOMS, "C" * (limits.HEAVY_ATOMS + 1)),
        ("C1CC1" * limits.RINGS, "C1CC1" * (limits.RINGS + 1)),
        ("C ".ljust(limits.SMILES_CHARACTERS, "x"), "C ".ljust(limits.SMILES_CHARACTERS + 1, "x")),
    ],
    ids=["atoms", "rings", "characters"],
)
def test_limits(within, past):
    assert re.fullmatch("[A-Z]{14}", key_of(within))
    assert (parse(past), key_of(past), outline_of(past)) == (None, "", "oversized")


def test_limits_are_checked_before_any_chemistry_which_is_what_could_hang():
    assert outline_of("c1cccc1" + "C" * limits.HEAVY_ATOMS) == "oversized"


def test_an_exception_means_no_key_but_lack_of_memory_does_not(monkeypatch):
    def failing(error):
        def enumerator():
            raise error

        return enumerator

    monkeypatch.setattr(key_module, "_enumerator", failing(RuntimeError()))
    assert key_of("CCO") == ""
    monkeypatch.setattr(key_module, "_enumerator", failing(MemoryError()))
    with pytest.raises(MemoryError):
        key_of("CCO")


@given(strategies.structures() | strategies.keyless_guesses())
@example("")
def test_the_outline_says_whether_there_is_a_key(smiles):
    assert outline_of(smiles).startswith("ok") == bool(key_of(smiles))


def test_descriptions():
    assert [outline_of(text) for text in ("", "xx", "c1cccc1", "*C", "N->B")] == ["invalid"] * 3 + [
        "no-inchi"
    ] * 2
    assert flat_smiles_of("C[C@H](N)O") == flat_smiles_of("OC(N)C") != flat_smiles_of("OC(=N)C")
    assert (canonical_of("OCC"), canonical_of("xx")) == ("CCO", "")
    formula, mass = composition_of("[NH4+]").split()
    assert (formula, float(mass)) == ("H4N+", pytest.approx(14.003074 + 4 * 1.007825, abs=1e-6))
    assert (composition_of("xx"), smiles_of_inchi("InChI=nonsense")) == ("", "")
    assert smiles_of_inchi("InChI=1S/C2H6O/c1-2-3/h3H,2H2,1H3") == "CCO"


def test_rdkit_prints_nothing(capfd):
    for smiles in ("xx", "c1cccc1", "*C", "[H+].CC[O-]"):
        key_of(smiles), skeleton_of(smiles), outline_of(smiles)
    assert capfd.readouterr() == ("", "")

import math
from collections import Counter
from itertools import combinations

import pytest
from rdkit import Chem

import casmi_spec
from casmi_spec.chem.adducts import parse_adduct
from casmi_spec.chem.fragments import MICRODALTONS, cuts_of, pieces_of, without_stereo
from casmi_spec.chem.masses import formula_mass

STRUCTURES = [
    "C",
    "CC(C)(O)CC#N",
    "Cn1cnc2c1c(=O)n(C)c(=O)n2C",
    "OCc1ccccc1OC1OC(CO)C(O)C(O)C1O",
    "CC1CCC2C(C)C(=O)OC3OC4(C)CCC1C32OO4",
    "C(CC1)(CCl)C2(CC2)C1",
    "C12C3C4C1C5C2C3C45",
]
ETHYL_BENZOATE, TOLYL_ACETATE = "CCOC(=O)c1ccccc1", "CC(=O)Oc1ccc(C)cc1"


def pieces(smiles):
    made = pieces_of([cuts_of(without_stereo(smiles))])
    return Counter(
        zip(*(each.tolist() for each in (made.mass, made.cost, made.orders, made.gain)), strict=True)
    )


def by_brute_force(smiles):
    """Every part that is left, touching all cut bonds, when up to three bonds are taken out by RDKit."""
    molecule = Chem.MolFromSmiles(smiles)
    bonds = [(bond.GetBeginAtom(), bond.GetEndAtom(), bond.IsInRing()) for bond in molecule.GetBonds()]
    masses = [
        formula_mass(atom.GetSymbol()) + formula_mass("H") * atom.GetTotalNumHs()
        for atom in molecule.GetAtoms()
    ]
    found = Counter()
    for cut in (each for size in range(4) for each in combinations(bonds, size)):
        in_rings = sum(ring for *_, ring in cut)
        if in_rings not in (0, 2) or len(cut) - in_rings // 2 > 2:
            continue
        edited = Chem.RWMol(molecule)
        for first, second, _ in cut:
            edited.RemoveBond(first.GetIdx(), second.GetIdx())
        for part in Chem.GetMolFrags(edited):
            ends = [(a, b) if a.GetIdx() in part else (b, a) for a, b, _ in cut]
            if all(own.GetIdx() in part and other.GetIdx() not in part for own, other in ends):
                gain = sum((other.GetSymbol() == "C") - (own.GetSymbol() == "C") for own, other in ends)
                found[round(sum(masses[at] for at in part), 2), gain] += 1
    return found


@pytest.mark.parametrize("smiles", STRUCTURES)
def test_the_pieces_are_those_that_taking_bonds_out_leaves(smiles):
    ours = Counter((round(mass / MICRODALTONS, 2), gain) for mass, _, _, gain in pieces(smiles).elements())
    assert ours == by_brute_force(smiles)
    assert cuts_of(without_stereo(smiles)).n_pieces == ours.total()


@pytest.mark.parametrize("smiles", STRUCTURES)
def test_every_spelling_gives_the_same_pieces(smiles):
    molecule = Chem.MolFromSmiles(smiles)
    spelled_out = Chem.MolToSmiles(Chem.AddHs(molecule), kekuleSmiles=True)
    for spelling in [spelled_out, *Chem.MolToRandomSmilesVect(molecule, 5, randomSeed=1)]:
        assert pieces(spelling) == pieces(smiles)


def test_salts_charges_and_labels_are_weighed_as_the_ion_would_be():
    assert pieces("[Na+].CC(=O)[O-]") == pieces("CC(=O)O")
    assert max(pieces("[13CH3]O"))[0] / MICRODALTONS == pytest.approx(33.02957, abs=1e-5)


def fragment_scores(queries, *texts, **options):
    lists = {"molecule_id": ["m"] * len(texts), "smiles": list(texts)}
    rows = casmi_spec.baseline(queries, candidates=lists, **options).to_arrow().to_pylist()
    return {row["smiles"]: row["score"] for row in rows}


def test_the_score_is_the_weighted_share_that_is_explained(spectra_table):
    # Benzoyl comes from one cut of a C-O bond, with the expected hydrogen; no piece weighs 90.5.
    queries = spectra_table("molecule_id", ("m", 151.0754, "[M+H]+", {105.03349: 1, 90.5: 0.25, 151.0754: 9}))
    share = math.sqrt(105.03349) / (math.sqrt(105.03349) + math.sqrt(0.25 * 90.5))
    assert fragment_scores(queries, ETHYL_BENZOATE, "C((") == pytest.approx(
        {ETHYL_BENZOATE: share * math.exp(-0.3)}, 1e-4
    )


@pytest.mark.parametrize(
    ("adduct", "peak"),
    [
        *((name, 105.0335) for name in ("[M+H]+", "[M+NH4]+", "[M-H2O+H]+", "[M-2H2O+H]+", "[2M+H]+")),
        ("[M+Na]+", 145.0260),
        ("[M+K]+", 160.9999),
        *((name, 121.0295) for name in ("[M-H]-", "[M-H2O-H]-", "[M+CH2O2-H]-", "[M+Cl]-")),
    ],
)
def test_each_adduct_of_the_contest_finds_its_window_and_its_fragments(spectra_table, adduct, peak):
    ion = parse_adduct(adduct)
    mz = ion.copies * formula_mass("C9H10O2") + ion.shift
    queries = spectra_table("molecule_id", ("m", mz, adduct, {peak: 1, **({mz: 5} if mz < 150 else {})}))
    found = casmi_spec.baseline(
        queries, structures={"smiles": [TOLYL_ACETATE, ETHYL_BENZOATE, "CCO"]}
    ).to_arrow()
    assert found["smiles"].to_pylist() == [ETHYL_BENZOATE, TOLYL_ACETATE]
    assert found["score"][0].as_py() == pytest.approx(math.exp(-0.3), abs=0.01)


def test_a_molecule_with_several_adducts_gets_the_mean(spectra_table):
    rows = [("m", 151.0754, "[M+H]+", {105.0335: 1}), ("m", 149.0608, "[M-H]-", {90.5: 1})]
    alone, both = (
        fragment_scores(spectra_table("molecule_id", *own), ETHYL_BENZOATE) for own in (rows[:1], rows)
    )
    assert both[ETHYL_BENZOATE] == pytest.approx(alone[ETHYL_BENZOATE] / 2, 1e-5)


def test_the_budget_counts_pieces_and_its_cut_offs_are_reported(spectra_table):
    queries = spectra_table("molecule_id", ("m", 151.0754, "[M+H]+", {105.0335: 1}))
    texts = [ETHYL_BENZOATE, TOLYL_ACETATE]
    needed, whole = sum(pieces(text).total() for text in texts), fragment_scores(queries, *texts)
    assert fragment_scores(queries, *texts, budget=needed) == whole
    short = fragment_scores(queries, *texts, budget=needed - 1)
    assert len(short) == 1 and short.items() <= whole.items()
    assert fragment_scores(queries, *texts[::-1], budget=needed - 1) == short
    result = casmi_spec.baseline(queries, structures={"smiles": texts}, budget=1)
    assert result.runs["candidates"].cut_off == {"m": 2}
    assert "reached its budget for 1 molecule" in casmi_spec.to_markdown(result)

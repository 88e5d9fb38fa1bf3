from pathlib import Path

import pytest
from rdkit import Chem
from rdkit.Chem.Descriptors import ExactMolWt

import casmi_spec
from casmi_spec import InputError, pool
from casmi_spec.chem.describe import flat_smiles_of
from casmi_spec.chem.reactions import products_of, reaction_of
from casmi_spec.pool.operators import SHIPPED

SHIFTS = {
    ("sp3-hydroxylation", "dehydroxylation"): 15.994915,
    ("aromatic-hydroxylation", "dehydroxylation"): 15.994915,
    ("O-methylation", "O-demethylation"): 14.015650,
    ("hydrogenation", "dehydrogenation"): 2.015650,
    ("O-acetylation", "deacetylation"): 42.010565,
    ("O-hexosylation", "dehexosylation"): 162.052823,
    ("C-prenylation", "deprenylation"): 68.062600,
    ("ketone-to-alcohol", "alcohol-to-ketone"): 2.015650,
}
# Made up, to have a site for every operator.
BUSY = "COc1cc(O[C@@H]2O[C@H](CO)[C@@H](O)[C@H](O)[C@H]2O)c(CC=C(C)C)c(O)c1C(=O)CC[C@H](OC(C)=O)CNC(C)=O"
PHENOL, CATECHOL, ANISOLE, GUAIACOL = "Oc1ccccc1", "Oc1ccccc1O", "COc1ccccc1", "COc1ccccc1O"
OPERATORS = {operator.name: operator for operator in pool.load_operators().operators}


def made(parent, name):
    return products_of(flat_smiles_of(parent), OPERATORS[name].reaction, OPERATORS[name].shift).split()


def test_fifteen_are_shipped_with_a_core_set():
    assert set(OPERATORS) == {name for pair in SHIFTS for name in pair}
    assert len(OPERATORS) == 15
    assert len(pool.load_operators().chosen(["core", "O-methylation"])) == 6


@pytest.mark.parametrize(("pair", "shift"), SHIFTS.items())
def test_every_raw_product_has_the_fixed_shift(pair, shift):
    parent = Chem.MolFromSmiles(flat_smiles_of(BUSY))
    for name, expected in zip(pair, (shift, -shift), strict=True):
        raw = reaction_of(OPERATORS[name].reaction).RunReactants((parent,))
        shifts = [
            ExactMolWt(Chem.MolFromSmiles(Chem.MolToSmiles(each))) - ExactMolWt(parent) for (each,) in raw
        ]
        assert [OPERATORS[name].shift, *shifts] == pytest.approx(
            [expected] * (max(len(raw), 1) + 1), abs=1e-6
        )


@pytest.mark.parametrize(("forward", "back"), SHIFTS)
def test_the_opposite_operator_undoes_each_step(forward, back):
    products = made(BUSY, forward)
    assert products
    assert all(flat_smiles_of(BUSY) in made(product, back) for product in products)


def test_a_product_with_another_shift_is_dropped():
    assert made("[13CH3]OC", "O-demethylation") == ["[13CH3]O"]


def test_products_are_those_of_reacting_everything(queries, out, written):
    parents = [BUSY, PHENOL, ANISOLE, CATECHOL, "CC(=O)CC[C@H](C)O", "CC(=O)CC[C@@H](C)O"]
    everything = {product for parent in parents for name in OPERATORS for product in made(parent, name)}
    mass = {product: round(ExactMolWt(Chem.MolFromSmiles(product)), 4) for product in sorted(everything)}
    asked = list({value: product for product, value in mass.items()}.values())[::2]
    pool.expand({"smiles": parents}, queries(**{text: text for text in asked}), out, ppm=1, floor_mda=0)
    new = everything - set(map(flat_smiles_of, parents))
    assert written("molecule_id", "smiles") == sorted(
        (a, b) for a in asked for b in new if mass[a] == mass[b]
    )


def test_reach_and_dilution_by_hand(queries, out, written):
    truth = queries(g=GUAIACOL, none="CCCCCCCCCCCCN")
    structures = {"smiles": [PHENOL, CATECHOL, ANISOLE, GUAIACOL, "COc1ccc(O)cc1"]}
    result = pool.expand(structures, truth, out, truth=truth, mask=truth, only="core")
    assert written("smiles", "parent", "operator", "n_routes", "channel") == [
        ("COc1cccc(O)c1", ANISOLE, "aromatic-hydroxylation", 1, "analog"),
        (GUAIACOL, ANISOLE, "aromatic-hydroxylation", 2, "analog"),
        ("OCOc1ccccc1", ANISOLE, "sp3-hydroxylation", 1, "analog"),
    ]
    assert dict(result.overall) == {
        "n_parents": 2,
        "n_analogues": 3,
        "dilution": 4,
        "known_reach": 1,
        "reach": 0.5,
    }
    assert (result.coverage_before, result.coverage_after, result.n_masked) == (0, 0.5, 1)
    methylation = result.operators["O-methylation"]
    assert (methylation.dilution, methylation.known_reach, methylation.reach, methylation.sole_reach) == (
        2,
        0,
        0.5,
        0,
    )
    assert result.operators["sp3-hydroxylation"].reach == 0
    assert casmi_spec.evaluate(policy="v1", candidates=out, truth=truth).c == 0.5


def test_reach_is_by_key_and_a_masked_structure_is_no_parent(queries, out):
    truth, structures = queries(m="O=c1cccc[nH]1"), {"smiles": ["c1ccncc1"]}
    assert (
        pool.expand(structures, truth, out, truth=truth).operators["aromatic-hydroxylation"].sole_reach == 1
    )
    masked = pool.expand(structures, truth, out, truth=truth, mask=structures)
    assert (masked.overall.reach, masked.overall.n_analogues, masked.overall.dilution) == (0, 0, None)


def test_only_the_ids_given_are_expanded(queries, out, written):
    result = pool.expand({"smiles": [PHENOL]}, queries(a=CATECHOL, b=ANISOLE), out, ids=["b"])
    assert written("molecule_id", "smiles") == [("b", ANISOLE)]
    assert result.operators["aromatic-hydroxylation"].n_parents == 0


def test_the_truth_changes_no_byte_and_reach_is_always_shown(cli, workdir):
    command = "pool", "expand", "--structures", "truth.csv", "--molecules", "molecules.csv"
    without, given = cli(*command, "-o", "1.csv"), cli(*command, "--truth", "truth.csv", "-o", "2.csv")
    assert Path("1.csv").read_bytes() == Path("2.csv").read_bytes()
    assert "known reach" in without.stdout
    assert "95% interval" in given.stdout
    assert "did you mean 'core'" in cli(*command, "--only", "cor", "-o", "3.csv").stderr


def test_a_molecule_with_no_answer_is_refused(queries, out):
    with pytest.raises(InputError, match="has no answer for 1 molecule: 'b'"):
        pool.expand({"smiles": [PHENOL]}, queries(a=CATECHOL, b=ANISOLE), out, truth=queries(a=CATECHOL))


@pytest.mark.parametrize(
    ("old", "new", "at", "message"),
    [
        ("schema_version: 1", "schema_version: 2", "schema_version", "this release reads version 1"),
        ("gains: CH2", "gain: CH2", "gain: CH2", "did you mean 'gains'"),
        ("gains: CH2", "gains: CH3", "name: O-methylation", "with a shift of +15.0235 Da"),
        ("gains: CH2", "gains: Xx", "name: O-methylation", "is not a formula"),
        ("[cH:1]>>[c:1]O", "[cH:1]>[c:1]O", "[cH:1]>[c", "is not a reaction SMARTS"),
        ("[cH:1]>>[c:1]O", "[cH:1].O>>[c:1]O", "[cH:1].O", "one reactant and one product"),
        ("name: deprenylation", "name: core", "name: core", "used twice"),
        ("    - O-methylation", "    - O-methyl", "- O-methyl\n", "there is no operator 'O-methyl'"),
    ],
)
def test_a_faulty_operators_file_is_refused_with_its_line(tmp_path, old, new, at, message):
    text = SHIPPED.read_text().replace(old, new)
    (tmp_path / "mine.yaml").write_text(text)
    with pytest.raises(InputError) as refusal:
        pool.load_operators(tmp_path / "mine.yaml")
    line = text[: text.index(at)].count("\n") + 1
    assert f"mine.yaml:{line}:" in str(refusal.value)
    assert message in str(refusal.value)

import numpy as np
import pytest

from casmi_spec.chem.drawing import sketch_of, structure_svg
from casmi_spec.chem.identifiers import inchikeys


def read(smiles):
    atoms, bonds = ([item.split(",") for item in part.split()] for part in sketch_of(smiles).split("|"))
    points = np.cumsum([[int(dx), int(dy)] for dx, dy, *_ in atoms], axis=0)
    ends = [(int(first), int(first) + int(step), "".join(kind)) for first, step, *kind in bonds]
    return points, [atom[2:] for atom in atoms], ends


def side(points, first, second, other):
    along, towards = points[second] - points[first], other - points[first]
    return "left" if along[0] * towards[1] > along[1] * towards[0] else "right"


def test_a_sketch_has_the_atoms_and_bonds():
    points, labels, bonds = read("[NH3+]C(=O)C#[13CH]")
    assert labels == [["N", "3", "1"], [], ["O", "0", "0"], [], ["13C", "1", "0"]]
    assert bonds == [(0, 1, ""), (1, 2, "double"), (1, 3, ""), (3, 4, "triple")]
    assert [np.hypot(*(points[a] - points[b])) for a, b, _ in bonds] == pytest.approx([30] * 4, abs=1.5)


def test_a_rings_second_lines_lie_inside_it():
    points, _, bonds = read("c1ccccc1")
    doubles = [(first, second, kind) for first, second, kind in bonds if kind]
    assert [kind for *_, kind in doubles] == [side(points, a, b, points.mean(axis=0)) for a, b, _ in doubles]
    assert len(doubles) == 3


def test_stereo_is_drawn_as_written():
    for smiles, is_cis in (("C/C=C\\C", True), ("C/C=C/C", False)):
        points = read(smiles)[0]
        assert (side(points, 1, 2, points[0]) == side(points, 1, 2, points[3])) == is_cis
    assert read("CC=CC")[2][1][2] == "crossed"
    assert {read(f"C[C{mark}H](N)O")[2][0][2] for mark in ("@", "@@")} == {"wedge", "hash"}


@pytest.mark.parametrize("smiles", ["not a structure", "", "C" * 201])
def test_what_cannot_be_drawn(smiles):
    assert (sketch_of(smiles), structure_svg(smiles)) == ("", None)


def test_inchikeys_keep_stereo():
    assert inchikeys(["C[C@H](N)C(=O)O", "CC(N)C(=O)O", "?"]) == {
        "C[C@H](N)C(=O)O": ("QNAYBMKLOCPYGJ-REOHCLBHSA-N", True),
        "CC(N)C(=O)O": ("QNAYBMKLOCPYGJ-UHFFFAOYSA-N", False),
        "?": ("", False),
    }

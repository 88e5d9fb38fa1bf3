"""The functions that take lists, for tests of single structures."""

from casmi_spec.chem.describe import outlines_of
from casmi_spec.chem.skeleton import skeletons_of


def skeleton_of(smiles):
    return skeletons_of([smiles])[0]


def outline_of(smiles):
    return outlines_of([smiles])[0]

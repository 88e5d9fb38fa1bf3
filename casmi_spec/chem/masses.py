"""Formulas and their masses."""

import re
from collections import Counter
from functools import cache

from rdkit import Chem

from casmi_spec.core.errors import InputError, clipped

ELECTRON = 0.000548579909


@cache
def _element_masses() -> dict[str, float]:
    table = Chem.GetPeriodicTable()
    return {table.GetElementSymbol(z): table.GetMostCommonIsotopeMass(z) for z in range(1, 104)}


def element_counts(formula: str) -> Counter[str]:
    """The atoms of a plain formula such as `C6H12O6`; a trailing charge is ignored."""
    plain = re.sub(r"[+-]\d*$", "", "".join(formula.split())).strip("[]")
    terms = re.findall(r"([A-Z][a-z]?)(\d{0,5})", plain)
    counts: Counter[str] = Counter()
    for element, count in terms:
        counts[element] += int(count or 1)
    if not terms or "".join(map("".join, terms)) != plain or not counts.keys() <= _element_masses().keys():
        raise InputError(f"{clipped(formula)!r} is not a formula; write it like C6H12O6")
    return +counts


def formula_mass(formula: str) -> float:
    return sum(_element_masses()[element] * count for element, count in element_counts(formula).items())


def atom_mass(atom: str) -> float:
    """The mass of an element's commonest isotope, as for `Cl`, or of the isotope named, as for `37Cl`."""
    element = atom.lstrip("0123456789")
    if element == atom:
        return _element_masses()[element]
    return float(Chem.GetPeriodicTable().GetMassForIsotope(element, int(atom.removesuffix(element))))

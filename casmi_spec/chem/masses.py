"""Formulas, adduct notation and precursor m/z."""

import re
from collections import Counter
from dataclasses import dataclass
from functools import cache

from rdkit import Chem

from casmi_spec.core.errors import InputError, clipped

ELECTRON = 0.000548579909
_ABBREVIATIONS = {
    "FA": "CH2O2",
    "HAC": "C2H4O2",
    "HOAC": "C2H4O2",
    "ACOH": "C2H4O2",
    "OAC": "C2H3O2",
    "ACN": "C2H3N",
    "MECN": "C2H3N",
    "MEOH": "CH4O",
    "TFA": "C2HF3O2",
    "DMSO": "C2H6OS",
}
_TERM = r"([+-])(\d{0,2})([A-Za-z][A-Za-z0-9]*)"
_ADDUCT = re.compile(
    rf"\[(?P<copies>[1-9]?)M(?P<terms>(?:{_TERM})*)\](?P<charge>[1-9][+-]|[+-][1-9]|\++|-+)[*.•]?"
)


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


@dataclass(frozen=True)
class Adduct:
    copies: int
    shift: float
    """The mass that the ion gains over `copies` molecules, electrons included."""
    charge: int


@cache
def parse_adduct(notation: str) -> Adduct:
    """Read notation such as `[M+H]+`, `[M - H2O + H]+`, `[2M+Na]+` or `[M+2H]2+`."""
    match = _ADDUCT.fullmatch("".join(notation.split()).replace("\N{MINUS SIGN}", "-"))
    problem = f"{clipped(notation)!r} is not an adduct; write it with brackets and charge, like [M+H]+"
    if not match:
        raise InputError(problem)
    written = match["charge"]
    charge = int(written.strip("+-") or len(written)) * (1 if "+" in written else -1)
    shift = -charge * ELECTRON
    for sign, count, group in re.findall(_TERM, match["terms"]):
        try:
            shift += int(sign + (count or "1")) * formula_mass(_ABBREVIATIONS.get(group.upper(), group))
        except InputError:
            raise InputError(problem) from None
    return Adduct(int(match["copies"] or 1), shift, charge)

"""What one term of an adduct, such as `+2Na`, `-H2O` or `+FA`, can mean."""

import re
from collections import Counter
from typing import NamedTuple


class Reading(NamedTuple):
    atoms: dict[str, int]
    """What the term adds, by element or isotope; a loss is negative."""
    charge: int | None
    """The charge that it brings, or None where that depends on the ion."""


class UnreadableError(ValueError):
    pass


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


# Only these are read as elements, so that Ac, Pr or Ts is never taken for one.
_ELEMENTS = _words("H D Li B C N O F Na Mg Al Si P S Cl K Ca Mn Fe Co Ni Cu Zn Br Rb Sr Ag I Cs Ba")
# Abbreviations such as HFIP, PC or SDS spell elements too, so beyond C, H, N and O these are the only capitals taken.
_IN_CAPITALS = _words("HF HI HS SH SO CS COS SCN HSCN PO HPO KOH KF KI HCOOK OD")
_ACIDS = {"FA": "CH2O2", "AC": "C2H4O2", "TFA": "C2HF3O2", "HFA": "CH2O2"}
_ACIDS |= dict.fromkeys(("HAC", "HOAC", "ACOH", "AA"), "C2H4O2")
_ALSO_ANIONS = {"FA": "CHO2", "AC": "C2H3O2", "TFA": "C2F3O2"}
_ABBREVIATIONS = {
    **dict.fromkeys(("OAC", "ACO", "ACETATE"), "C2H3O2"),
    **dict.fromkeys(("ACN", "MECN"), "C2H3N"),
    **dict.fromkeys(("ISOPROP", "IPA", "IPROH"), "C3H8O"),
    **{"FORMATE": "CHO2", "MEOH": "CH4O", "ETOH": "C2H6O", "DMSO": "C2H6OS", "NAFA": "CHNaO2"},
    **{usual.upper(): usual for usual in _words("H Li Na K Cl Br Ca Mg Fe NH4 NH3 H2O HCOO HCOOH CH3COO")},
}
_IONS = {
    **dict.fromkeys(("H", "D", "Li", "Na", "K", "Rb", "Cs", "Ag", "NH4"), 1),
    **dict.fromkeys(("Mg", "Ca", "Sr", "Ba", "Zn"), 2),
    **dict.fromkeys(("F", "Cl", "Br", "I", "OH", "CHO2", "C2H3O2", "C2F3O2", "NO3", "HCO3"), -1),
}
_ODD_VALENCE = _words("H D Li B N F Na Al P Cl K Br Rb Ag I Cs")
_EVEN_VALENCE = frozenset(["C", "O", "Si", "S"])
_ISOTOPES = {
    isotope: isotope.lstrip("0123456789") for isotope in _words("2H 6Li 13C 15N 18O 34S 37Cl 41K 81Br")
}
# An element stands for its commonest isotope already.
_COMMONEST = {isotope: isotope.lstrip("0123456789") for isotope in _words("7Li 23Na 35Cl 39K 79Br")}
_MOST_OF_ONE_ELEMENT = 9
_TERM = re.compile(r"([1-9]\d?)?(?:[(\[](\w+)[)\]]([1-9]?)|([A-Za-z]\w*))?", re.ASCII)


def readings_of(term: str) -> list[Reading]:
    """What a term with its sign may mean, the usual meaning first."""
    body = _COMMONEST.get(term[1:].strip("()[]"), term[1:])
    if body in _ISOTOPES and body != "2H":
        body = f"({body})"
    if not body or not (match := _TERM.fullmatch(body)):
        raise UnreadableError(f"{term!r} is not a formula")
    count, group = int(match[1] or 1) * int(match[3] or 1), match[2] or match[4] or "i"
    if term[0] == "-":
        count = -count
    if count < 0 and group.upper() in ("AC", "I") and group != "I":
        raise UnreadableError(f"{term!r} can mean several things; write the formula of what is lost")
    if group == "i":
        return _heavier_peak(count)
    readings = [_times(reading, count) for reading in _readings_of_group(group)]
    if len(atoms := readings[0].atoms) == 1 and abs(sum(atoms.values())) > _MOST_OF_ONE_ELEMENT:
        raise UnreadableError(f"{term!r} may be an isotope, but not a known one; write it like +37Cl")
    return readings


def _heavier_peak(steps: int) -> list[Reading]:
    """`+1` and `+2i` name a peak of the isotope pattern, which two steps up may be carbon's or a halogen's."""
    carbon = Reading({"13C": steps, "C": -steps}, 0)
    pairs, odd = divmod(steps, 2)
    if steps > 6:
        raise UnreadableError(f"'+{steps}' is a mass, not a formula; write the formula")
    return [carbon, Reading({"37Cl": pairs, "Cl": -pairs, "13C": odd, "C": -odd}, 0)] if pairs else [carbon]


def _times(reading: Reading, count: int) -> Reading:
    atoms = {atom: number * count for atom, number in reading.atoms.items()}
    return Reading(atoms, None if reading.charge is None else reading.charge * count)


def _readings_of_group(group: str) -> list[Reading]:
    if group == "e":
        return [Reading({}, -1)]
    if element := _ISOTOPES.get(group):
        in_the_molecule = Reading({group: 1, element: -1}, 0)
        return (
            [Reading({group: 1}, _IONS[element]), in_the_molecule] if element in _IONS else [in_the_molecule]
        )
    name = group.upper()
    if name in _ACIDS:
        formulas = [_ACIDS[name], _ALSO_ANIONS[name]] if name in _ALSO_ANIONS else [_ACIDS[name]]
    else:
        formulas = [_ABBREVIATIONS.get(name, group)]
    return [Reading(atoms, _charge_of(atoms)) for atoms in map(_atoms_of, formulas)]


def names_an_acid(term: str) -> bool:
    return term[1:].lstrip("0123456789").upper() in _ACIDS


def _atoms_of(formula: str) -> dict[str, int]:
    parts = re.findall(r"([A-Z][a-z]?)([1-9]\d?)?", formula)
    atoms: Counter[str] = Counter()
    for element, count in parts:
        atoms[element] += int(count or 1)
    in_capitals = len(formula) > 1 and formula.isalpha() and formula.isupper()
    if (
        "".join(map("".join, parts)) != formula
        or not atoms.keys() <= _ELEMENTS
        or (in_capitals and formula.strip("CHNO") and formula not in _IN_CAPITALS)
    ):
        raise UnreadableError(f"{formula!r} is neither a formula nor a known abbreviation; write its formula")
    if atoms["H"] > max(4, 4 * (atoms.total() - atoms["H"])):
        raise UnreadableError(
            f"{formula!r} has too many hydrogens; check for a zero in place of the letter O"
        )
    return {"2H" if element == "D" else element: count for element, count in atoms.items()}


def _charge_of(atoms: dict[str, int]) -> int | None:
    for ion, charge in _IONS.items():
        if (known := _atoms_of(ion)) == atoms:
            return charge
        # Na2 is two ions, whereas H2 is a molecule.
        if charge > 0 and len(atoms) == 1 and known.keys() == atoms.keys() != {"H"}:
            return charge * sum(atoms.values())
    odd = sum(count for atom, count in atoms.items() if atom in _ODD_VALENCE or atom == "2H")
    return 0 if atoms.keys() <= _ODD_VALENCE | _EVEN_VALENCE | {"2H"} and odd % 2 == 0 else None

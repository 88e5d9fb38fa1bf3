"""Adduct notation, as MZmine, MS-DIAL, SIRIUS, GNPS and matchms write it. Reading it loads no RDKit."""

import math
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import product
from typing import TypeVar

from casmi_spec.chem.adducts_terms import Reading, UnreadableError, names_an_acid, readings_of
from casmi_spec.core.arrays import Floats
from casmi_spec.core.errors import InputError, clipped

Mass = TypeVar("Mass", float, Floats)

SEPARATOR = ";"
"""Between the adducts of a molecule that was measured as several."""

_LONGEST = 80
_MOST_READINGS = 64
_BODY = r"(?P<copies>[1-9]?)(?:[Mm]|Cat)(?P<terms>(?:[+-][^+-]+)*)"
_CHARGE = r"(?P<charge>[1-9][+-]|[+-][1-9]|\++|-+)?"
_FORMS = (
    re.compile(rf"\[{_BODY}\]{_CHARGE}"),
    re.compile(rf"\({_BODY}\){_CHARGE}"),
    re.compile(rf"\[{_BODY}(?P<loose>\++|-+)\]"),
    re.compile(rf"{_BODY}(?P<loose>\++|-+)?"),
)
# Libraries of phosphatidylserines add the first loss to the ion, as in `[M-H]-/[M-Ser]-`.
_SERINE_LOSS = re.compile(r"/(\[M-Ser\]-?|M-Ser)")
_DASHES = str.maketrans("\N{MINUS SIGN}\N{EN DASH}\N{SUPERSCRIPT MINUS}\N{SUPERSCRIPT PLUS SIGN}", "---+")
_MODES = {"positive": 1, "pos": 1, "p": 1, "+": 1, "1": 1, "+1": 1, "esi+": 1}
_MODES |= {"negative": -1, "neg": -1, "n": -1, "-": -1, "-1": -1, "esi-": -1}


@dataclass(frozen=True)
class Adduct:
    """Two spellings of one ion are equal."""

    copies: int
    atoms: tuple[tuple[str, int], ...]
    """What the ion has besides `copies` molecules; a loss is negative."""
    charge: int

    @cached_property
    def shift(self) -> float:
        """The mass that the ion gains over `copies` molecules, electrons included."""
        from casmi_spec.chem.masses import ELECTRON, atom_mass

        return sum(atom_mass(atom) * count for atom, count in self.atoms) - self.charge * ELECTRON

    def mz_of(self, mass: Mass) -> Mass:
        return (self.copies * mass + self.shift) / abs(self.charge)

    def mass_of(self, mz: Mass) -> Mass:
        """The neutral molecule's."""
        return (mz * abs(self.charge) - self.shift) / self.copies


def parse_adduct(notation: str) -> Adduct:
    """Read notation such as `[M+H]+`, `M+Na`, `[M - H2O + H]+`, `[2M+FA-H]-` or `[M+2H]2+`."""
    readings = adduct_readings(notation)
    if len(readings) > 1:
        raise InputError(f"{notation!r} can be several ions; name the isotope, as in [M+H+(37Cl)]+")
    return readings[0]


def adduct_readings(notation: str) -> tuple[Adduct, ...]:
    """The ions that the notation may mean. Only an isotope peak such as `[M+H+2]+` has more than one."""
    read = _read(notation)
    if isinstance(read, str):
        raise InputError(f"{clipped(notation)!r} is not an adduct that can be read: {read}")
    return read


def readable_adducts(notation: str) -> tuple[Adduct, ...]:
    """As `adduct_readings`, but empty where the notation cannot be read."""
    read = _read(notation)
    return () if isinstance(read, str) else read


def same_adduct(stated: str, wanted: str) -> bool:
    """Whether `wanted` is the ion that `stated` names, or one of those that it joins with ';'.

    Notation that cannot be read is equal only to the same text.
    """
    ions = set(readable_adducts(wanted))
    return any(
        each.strip() == wanted.strip() or not ions.isdisjoint(readable_adducts(each))
        for each in stated.split(SEPARATOR)
    )


def mode_of_adduct(notation: str) -> int:
    """1 or -1, also where only the sign is known, as in `[M+?]+`; else 0."""
    if readings := readable_adducts(notation):
        return 1 if readings[0].charge > 0 else -1
    sign = re.search(r"\]\d?([+-])[^\]]*$", notation.translate(_DASHES))
    return _MODES[sign[1]] if sign else 0


def mode_of_word(word: str) -> int:
    """1 for `positive` and its short forms, -1 for `negative`, and 0 for any other text."""
    return _MODES.get(word.strip().lower(), 0)


@lru_cache(maxsize=2**12)
def _read(notation: str) -> tuple[Adduct, ...] | str:
    """The ions, or why there is none."""
    text = "".join(notation.split()).translate(_DASHES).rstrip("*.•·").replace("]*", "]")
    text = _SERINE_LOSS.sub("", text).replace("-]-", "]-")
    if text.count("]") == text.count("[") + 1:
        text = f"[{text}"
    if "?" in text:
        return "it is marked as unknown"
    match = (
        next(filter(None, (form.fullmatch(text) for form in _FORMS)), None) if len(text) <= _LONGEST else None
    )
    if not match:
        return "write it like [M+H]+"
    terms = re.findall(r"[+-][^+-]+", match["terms"])
    try:
        options = [readings_of(term) for term in terms]
    except UnreadableError as error:
        return str(error)
    if math.prod(map(len, options)) > _MOST_READINGS:
        return "it has too many abbreviations; write their formulas"
    written = (
        match.groupdict().get("charge") or match.groupdict().get("loose") or ("+" if "Cat" in text else "")
    )
    stated = int(written.strip("+-") or len(written)) * (1 if "+" in written else -1)
    ways = list(product(*options))
    implied = [_implied_charge(way) for way in ways]
    charge = stated or next(filter(None, implied), 0)
    if not charge:
        return "its charge is neither written nor follows from its terms; write it like [M+H]+"
    fitting = [way for way, own in zip(ways, implied, strict=True) if own == charge]
    # Tables hold ions such as [M]+ and [M-CH3]-, whose terms do not explain their charge.
    if not fitting and terms and (match.groupdict().get("loose") or any(map(names_an_acid, terms))):
        return "its terms do not add up to its charge; write it with formulas, like [M+HCOO]-"
    return tuple(dict.fromkeys(_ion(int(match["copies"] or 1), way, charge) for way in fitting or ways))


def _implied_charge(way: Sequence[Reading]) -> int | None:
    charges = [reading.charge for reading in way if reading.charge is not None]
    return sum(charges) if len(charges) == len(way) else None


def _ion(copies: int, way: Sequence[Reading], charge: int) -> Adduct:
    atoms: Counter[str] = Counter()
    for reading in way:
        atoms.update(reading.atoms)
    return Adduct(copies, tuple(sorted((atom, count) for atom, count in atoms.items() if count)), charge)

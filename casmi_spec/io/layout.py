"""Finding our columns among a user's. Every reader and importer goes through this."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache

from casmi_spec.core.errors import InputError, examples

STRUCTURE_NAMES = ("smiles", "normalized_smiles", "canonical_smiles", "isomeric_smiles", "inchi")


class NoColumnError(InputError):
    """A table lacks a column that it needs, or has no header at all."""


@lru_cache(maxsize=2**12)
def normal_name(name: str) -> str:
    """`Molecule ID`, `molecule-id` and ` moleculeId ` are one name."""
    return re.sub(r"[\s_\-.\ufeff]+", "", name).casefold()


def is_index_name(name: str) -> bool:
    """The names that pandas, R and spreadsheets give to a column of row numbers."""
    return bool(re.fullmatch(r"|unnamed:\d+|index|indexlevel\d+|level0|#|row(id|names?)?", normal_name(name)))


def distinct_names(names: Sequence[str], reserved: Sequence[str] = ()) -> list[str]:
    """A name that is repeated or reserved gets its column's number."""
    distinct, taken = [], set(reserved)
    for number, name in enumerate(names, start=1):
        while name in taken:
            name = f"{name}.{number}"
        distinct.append(name)
        taken.add(name)
    return distinct


def making_room(written: Sequence[str], added: Iterable[str]) -> list[str]:
    """Names for a user's columns beside which ours are `added`: their `fold` is kept as `fold_original`."""
    ours = {normal_name(name) for name in added}
    names = list(written)
    for index, name in enumerate(written):
        if normal_name(name) in ours:
            while name in names:
                name += "_original"
            names[index] = name
    return names


@dataclass(frozen=True)
class Layout:
    """The columns that a kind of table has. Columns it does not name are kept under their own names."""

    required: tuple[str, ...]
    optional: tuple[str, ...] = ()
    spellings: Mapping[str, Sequence[str]] = field(default_factory=lambda: {"smiles": STRUCTURE_NAMES})
    """For one of our names, the names it may have in the file, best first. By default, just itself."""
    remedy: str = "rename or add it"
    quoted_tabs: bool = True
    """False for writers that never escape a quote: between tabs, a quote is then an ordinary character."""

    def matches(self, ours: str, names: Sequence[str]) -> list[int]:
        """The positions of the columns that have the best of the names that `ours` may have."""
        normal = [normal_name(name) for name in names]
        for spelling in self.spellings.get(ours, (ours,)):
            if (wanted := normal_name(spelling)) in normal:
                return [index for index, name in enumerate(normal) if name == wanted]
        return []

    def missing(self, names: Sequence[str]) -> list[str]:
        return [ours for ours in self.required if not self.matches(ours, names)]

    def resolve(self, names: Sequence[str], where: str) -> list[str]:
        """A distinct name for each column: ours where it is one of ours."""
        if missing := self.missing(names):
            wanted = " and ".join(repr(self.spellings.get(ours, (ours,))[0]) for ours in missing)
            raise NoColumnError(f"{where}: no column {wanted} among {examples(names, 12)}; {self.remedy}")
        ours_at = {}
        for ours in (*self.required, *self.optional):
            found = self.matches(ours, names)
            if len(found) > 1:
                twins = examples(names[index] for index in found)
                raise InputError(f"{where}: the columns {twins} could each be {ours!r}; keep one")
            if found and found[0] not in ours_at:
                ours_at[found[0]] = ours
        others = distinct_names([name.strip() for name in names], (*self.required, *self.optional))
        return [ours_at.get(index, name) for index, name in enumerate(others)]

"""The ions and ion modes that the columns of a molecules table name."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence

import numpy as np

from casmi_spec.chem.adducts import SEPARATOR, adduct_readings, mode_of_adduct, mode_of_word, readable_adducts
from casmi_spec.core.arrays import Array
from casmi_spec.core.errors import InputError, counted, examples, log
from casmi_spec.data.columns import labels_of

ALL_IONS = "precursors"
"""The column that lists the ions of a molecule that has several, as `195.0877 [M+H]+;217.0696 [M+Na]+`."""
SAME_ION_MZ = 0.5
"""Wider than the error of any instrument, and narrower than a hydrogen."""

Ion = tuple[float, str]


def _texts(columns: Mapping[str, Array], name: str) -> list[str]:
    if name in columns:
        return list(labels_of(columns[name]))
    return [""] * len(next(iter(columns.values()), []))


def distinct_ions(measured: Iterable[Ion]) -> list[Ion]:
    """One ion for the spectra that share an adduct and an m/z, at their median. The most often measured is first."""
    by_adduct: dict[object, list[Ion]] = defaultdict(list)
    for mz, notation in measured:
        if not np.isnan(mz):
            by_adduct[readable_adducts(notation) or notation].append((mz, notation))
    groups: list[list[Ion]] = []
    for ions in by_adduct.values():
        groups.append([])
        for ion in sorted(ions):
            if groups[-1] and ion[0] - groups[-1][-1][0] > SAME_ION_MZ:
                groups.append([])
            groups[-1].append(ion)
    groups.sort(key=lambda group: (not readable_adducts(group[0][1]), -len(group), group[0]))
    return [group[(len(group) - 1) // 2] for group in groups]


def as_text(ions: Sequence[Ion]) -> str:
    return SEPARATOR.join(f"{mz!r} {notation.replace(SEPARATOR, ',')}" for mz, notation in ions)


def ions_of(columns: Mapping[str, Array]) -> list[list[Ion]]:
    """For each molecule, the m/z and adduct of each of its ions."""
    stated = zip(
        columns["precursor_mz"].tolist(), _texts(columns, "adduct"), _texts(columns, ALL_IONS), strict=True
    )
    return [
        _from_text(listed) or [(mz, each.strip()) for each in adducts.split(SEPARATOR)]
        for mz, adducts, listed in stated
    ]


def _from_text(listed: str) -> list[Ion]:
    try:
        return [
            (float(mz), notation) for mz, notation in (ion.split(" ", 1) for ion in listed.split(SEPARATOR))
        ]
    except ValueError:
        return []


def _modes(cell: str, mode_of: Callable[[str], int]) -> set[int]:
    return set(map(mode_of, cell.split(SEPARATOR))) - {0}


def ion_modes(columns: Mapping[str, Array]) -> list[set[int]]:
    """For each molecule, the modes that it was measured in, as 1 and -1."""
    stated = zip(_texts(columns, "ion_mode"), _texts(columns, "adduct"), strict=True)
    return [_modes(words, mode_of_word) | _modes(adducts, mode_of_adduct) for words, adducts in stated]


def require_modes_to_agree(columns: Mapping[str, Array], where: Callable[[int], str]) -> None:
    if "ion_mode" not in columns or "adduct" not in columns:
        return
    pairs = list(zip(_texts(columns, "ion_mode"), _texts(columns, "adduct"), strict=True))
    for words, adducts in dict.fromkeys(pairs):
        stated, charged = _modes(words, mode_of_word), _modes(adducts, mode_of_adduct)
        if stated and charged and stated.isdisjoint(charged):
            raise InputError(
                f"{where(pairs.index((words, adducts)))}: the ion mode is {words!r}, but the adduct {adducts!r} "
                "has the opposite charge; correct one of them"
            )


def warn_of_unreadable_adducts(columns: Mapping[str, Array], ids: Sequence[str], name: str) -> None:
    cells, problems = _texts(columns, "adduct"), {}
    for cell in dict.fromkeys(cells):
        try:
            for notation in filter(None, cell.split(SEPARATOR)):
                adduct_readings(notation)
        except InputError as error:
            problems[cell] = str(error)
    if problems:
        affected = [molecule for molecule, cell in zip(ids, cells, strict=True) if cell in problems]
        log.warning(
            f"{name}: an adduct is unknown or unreadable for {counted(len(affected), 'molecule')} "
            f"({examples(affected)}), so those ions are not used. {'. '.join(list(problems.values())[:3])}"
        )

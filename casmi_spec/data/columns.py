"""The further columns of a candidates table, and how a candidate's rows become one value."""

import re
from collections.abc import Callable, Iterator, Mapping
from functools import partial

import numpy as np

from casmi_spec.core.arrays import Array, Bools, Floats, Ints
from casmi_spec.core.errors import InputError, clipped, counted, log
from casmi_spec.io.arrow import Coded, from_texts
from casmi_spec.io.numbers import numbers_or_nan
from casmi_spec.io.table import Table

RowValues = Floats | Coded
"""One value for each row: numbers with NaN for no value, or coded text with "" for no value."""

PRIOR_PREFIX = "prior_"
PRIOR_DATABASES = "prior_databases"
DESCRIPTIVE_TEXTS = ("name", "formula", "adduct", "database_ids")
TEXT_COLUMNS = (*DESCRIPTIVE_TEXTS, PRIOR_DATABASES)
"""Text even where every cell looks like a number, so that an id keeps its zeros."""
DESCRIPTIVE_NUMBERS = ("precursor_mz", "retention_time_s", "mass_error_ppm", "matched_peaks")


def prior_name(column: str) -> str:
    """`prior_pubmed_count` for `PubMed count`, and for `Prior PubMed count`."""
    return PRIOR_PREFIX + re.sub(r"[\s_.-]+", "_", column.lower()).removeprefix(PRIOR_PREFIX)


def is_prior(column: str) -> bool:
    return bool(re.match(r"prior[\s_.-]+\w", column, re.IGNORECASE))


def is_count(column: str) -> bool:
    return is_prior(column) and column != PRIOR_DATABASES


def read_column(table: Table, name: str) -> RowValues:
    if name in TEXT_COLUMNS:
        return table.with_lists_joined(name, ";").text_or_empty(name)
    if name in DESCRIPTIVE_NUMBERS and not table.holds_lists(name):
        values = table.numbers_or_text(name)
        return readable_numbers(table, name, values) if isinstance(values, Coded) else values
    return prior_numbers(table, name) if is_prior(name) else table.numbers_or_text(name)


def readable_numbers(table: Table, name: str, texts: Coded) -> Floats:
    """For a description, which is not worth a refusal: a cell that is not a number is left empty, with a warning."""
    numbers: Floats = numbers_or_nan(texts.values)[texts.codes]
    if len(unread := np.flatnonzero(np.isnan(numbers) & ~texts.is_empty())):
        log.warning(
            f"{table.where(unread[0])}: {clipped(texts.rows(unread[:1]).objects()[0])!r} is not a number, "
            f"so {name} is left empty in {counted(len(unread), 'row')}; write it like 1234.5"
        )
    return numbers


def prior_numbers(table: Table, name: str) -> Floats:
    numbers = table.numbers(name)
    if len(infinite := np.flatnonzero(np.isinf(numbers))):
        raise InputError(
            f"{table.where(int(infinite[0]))}: {name} is infinite; give a number, or leave it empty"
        )
    return numbers


def rows_of(values: RowValues, index: Ints | Bools) -> RowValues:
    return values.rows(index) if isinstance(values, Coded) else values[index]


def taken_or_empty(values: Array, index: Ints) -> Array:
    """The values at `index`, with no value ("" or NaN) where it is -1."""
    empty = np.array(["" if values.dtype == object else np.nan], values.dtype)
    found: Array = np.append(values, empty)[index]
    return found


def as_array(values: RowValues) -> Array:
    return values.objects() if isinstance(values, Coded) else values


def joined_column(parts: list[RowValues | int]) -> RowValues:
    """One after another. An integer stands for that many rows with no value. Beside text, numbers become text."""
    if not any(isinstance(part, Coded) for part in parts):
        return np.concatenate(
            [np.full(part, np.nan) if isinstance(part, int) else as_array(part) for part in parts]
        )
    return Coded.joined(
        [Coded.constant("", part) if isinstance(part, int) else as_coded(part) for part in parts]
    )


def as_coded(values: RowValues) -> Coded:
    if isinstance(values, Coded):
        return values
    distinct, codes = np.unique(values, return_inverse=True)
    texts = ["" if np.isnan(number) else f"{number:.15g}" for number in distinct]
    return Coded(from_texts([]), codes).renamed(from_texts(texts))


def labels_of(values: Array) -> Array:
    """A column as text: 1.0 is "1", and no value is ""."""
    return values if values.dtype == object else as_coded(values).objects()


class LazyColumns(Mapping[str, Array]):
    """Columns that are worked out when they are first read, since most never are."""

    def __init__(self, makers: Mapping[str, Callable[[], Array]]) -> None:
        self._makers = makers
        self._made: dict[str, Array] = {}

    def __getitem__(self, name: str) -> Array:
        if name not in self._made:
            self._made[name] = self._makers[name]()
        return self._made[name]

    def __contains__(self, name: object) -> bool:
        return name in self._makers

    def __iter__(self) -> Iterator[str]:
        return iter(self._makers)

    def __len__(self) -> int:
        return len(self._makers)


def taken(columns: Mapping[str, Array], index: Ints | Bools) -> LazyColumns:
    return LazyColumns({name: partial(_taken, columns, name, index) for name in columns})


def _taken(columns: Mapping[str, Array], name: str, index: Ints | Bools) -> Array:
    return columns[name][index]


def side_by_side(first: Mapping[str, Array], second: Mapping[str, Array]) -> LazyColumns:
    """The columns of both. Only `prior_databases` may be in both, and it gets the names of both."""
    makers = {name: partial(columns.__getitem__, name) for columns in (first, second) for name in columns}
    if PRIOR_DATABASES in first and PRIOR_DATABASES in second:
        makers[PRIOR_DATABASES] = partial(_databases_of_both, first, second)
    return LazyColumns(makers)


def _databases_of_both(first: Mapping[str, Array], second: Mapping[str, Array]) -> Array:
    cells = Coded.of(from_texts([*first[PRIOR_DATABASES], *second[PRIOR_DATABASES]]))
    return _union(cells, np.tile(np.arange(len(cells.codes) // 2), 2))


def by_candidate(columns: Mapping[str, RowValues], candidate: Ints) -> LazyColumns:
    """One value for each candidate, from one for each row. Row order plays no part."""
    return LazyColumns(
        {
            name: partial(_union if name == PRIOR_DATABASES else _largest, values, candidate)
            for name, values in columns.items()
        }
    )


def _largest(values: RowValues, candidate: Ints) -> Array:
    if isinstance(values, Coded):
        texts = values.sorted()
        return Coded(texts.values, _largest(texts.codes.astype(float), candidate).astype(np.int32)).objects()
    largest = np.full(int(candidate.max()) + 1, np.nan)
    np.fmax.at(largest, candidate, values)
    return largest


def _union(values: RowValues, candidate: Ints) -> Array:
    """Every name in any of a candidate's rows, in alphabetical order and joined by ';'."""
    cells = as_coded(values)
    listed = [{name.strip().lower() for name in cell.split(";")} - {""} for cell in cells.distinct()]
    # Each candidate's set is kept as a number, and the sets are extended by one name at a time.
    sets, number = [""], np.zeros(int(candidate.max()) + 1, dtype=np.int64)
    for name in sorted(set().union(*listed)):
        gaining = candidate[np.array([name in names for names in listed])[cells.codes]]
        before = number[gaining]
        present = np.bincount(before, minlength=len(sets)) > 0
        number[gaining] = len(sets) + np.cumsum(present)[before] - 1
        sets += [f"{sets[index]};{name}".lstrip(";") for index in np.flatnonzero(present)]
    united: Array = np.array(sets, dtype=object)[number]
    return united

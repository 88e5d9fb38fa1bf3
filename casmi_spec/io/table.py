"""A user's table once its columns are found: typed access, with errors that give the file and line."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from casmi_spec.core.arrays import Array, Floats, Ints
from casmi_spec.core.errors import InputError, examples
from casmi_spec.io.arrow import (
    Coded,
    Column,
    from_texts,
    is_list,
    joined_lists,
    take,
    text_scalar,
    to_floats,
)
from casmi_spec.io.numbers import (
    NotANumberError,
    has_decimal_commas,
    parse_numbers,
    point_that_may_group_thousands,
    says_no_value,
)


@dataclass(frozen=True)
class Table:
    name: str
    data: pa.Table
    """With our columns under our names. From a text file, every column is text."""
    written_names: tuple[str, ...] = ()
    """The column names as the user wrote them."""
    place: Callable[[int], str] | None = field(default=None, repr=False)
    """Where a row was written, such as `a.csv:12`. Only called for a message, so it may be slow."""
    delimiter: str | None = None

    def __len__(self) -> int:
        return int(self.data.num_rows)

    def __contains__(self, column: str) -> bool:
        return column in self.data.column_names

    def where(self, row: int) -> str:
        return self.place(int(row)) if self.place else f"{self.name}, row {row + 1}"

    def locator(self) -> Callable[[int], str]:
        """`where`, without keeping the data alive."""
        return replace(self, data=None).where

    def rows(self, index: Ints) -> "Table":
        where = self.locator()
        return replace(self, data=take(self.data, index), place=lambda row: where(index[row]))

    def sliced(self, start: int, length: int) -> "Table":
        return self.rows(np.arange(start, min(start + length, len(self))))

    def require_rows(self) -> "Table":
        if not len(self):
            raise InputError(f"{self.name}: has a header but no rows; check that it was written whole")
        return self

    def holds_lists(self, column: str) -> bool:
        return column in self and is_list(self.data[column].type)

    def with_lists_joined(self, column: str, separator: str) -> "Table":
        """If the column's cells are lists, each becomes one text."""
        if not self.holds_lists(column):
            return self
        with self._as_text(column):
            joined = joined_lists(self.data[column], separator)
        return self.with_column(column, joined)

    def with_column(self, column: str, values: Column) -> "Table":
        return replace(self, data=self.data.set_column(self.data.column_names.index(column), column, values))

    def exploded(self, column: str) -> "Table":
        """One row for each item of a column's lists. Other lists of the same lengths are taken item by item."""
        lengths = {
            name: _lengths(self.data[name]) for name in self.data.column_names if self.holds_lists(name)
        }
        alike = [name for name, counts in lengths.items() if np.array_equal(counts, lengths[column])]
        table = replace(self, data=self.data.drop_columns(alike)).rows(
            np.repeat(np.arange(len(self)), lengths[column])
        )
        columns = {
            name: pc.list_flatten(self.data[name]) if name in alike else table.data[name]
            for name in self.data.column_names
        }
        return replace(table, data=pa.table(columns))

    @contextmanager
    def _as_text(self, column: str) -> Iterator[None]:
        try:
            yield
        except (pa.ArrowNotImplementedError, pa.ArrowInvalid):
            kind = self.data[column].type
            raise InputError(
                f"{self.name}: column {column!r} holds {kind}; give one value in each cell"
            ) from None

    def written_text(self, column: str) -> Coded:
        with self._as_text(column):
            return Coded.of(self.data[column])

    def text(self, column: str) -> Coded:
        """Without stray spaces; null is the empty string."""
        coded = self.written_text(column)
        return coded.renamed(pc.utf8_trim_whitespace(coded.values))

    def filled_text(self, column: str) -> Coded:
        coded = self.text(column)
        if len(empty := np.flatnonzero(coded.is_empty())):
            raise InputError(f"{self.where(empty[0])}: {column} is empty; fill it in or delete the row")
        return coded

    def numbers(self, column: str) -> Floats:
        """NaN where a cell is empty or says so (`NA`, `null`); any other text is an error."""
        values = self.data[column]
        if self.delimiter == ";" and pa.types.is_string(values.type):
            self._require_clear_points(column)
        try:
            return to_floats(values)
        except (pa.ArrowInvalid, pa.ArrowNotImplementedError):
            coded = self.text(column)
        try:
            return parse_numbers(coded.values, comma_is_decimal=self.delimiter == ";")[coded.codes]
        except NotANumberError as error:
            row = int(np.argmax(coded.codes == error.index))
            raise InputError(f"{self.where(row)}: {column} is {error}") from None

    def _require_clear_points(self, column: str) -> None:
        """A spreadsheet that writes `0,9` writes twelve hundred as `1.200`."""
        row = point_that_may_group_thousands(self.data[column])
        texts = (each for each in self.data.columns if pa.types.is_string(each.type))
        if row is not None and any(map(has_decimal_commas, texts)):
            raise InputError(
                f"{self.where(row)}: {column} is {self.data[column][row].as_py()!r} in a file with decimal commas, "
                "so the point could mark thousands; use one decimal mark, and none for thousands"
            )

    def numbers_or_text(self, column: str) -> Floats | Coded:
        """A user's own column: numbers if it holds only numbers, and otherwise text."""
        if pa.types.is_nested(self.data[column].type):
            cells = self.data[column].to_pylist()
            return Coded.of(from_texts(["" if cell is None else str(cell) for cell in cells]))
        try:
            return self.numbers(column)
        except InputError:
            return self.text_or_empty(column)

    def text_or_empty(self, column: str) -> Coded:
        """As `text`, with the words for "no value" (`NA`, `null`) as the empty string."""
        coded = self.text(column)
        return coded.renamed(pc.if_else(says_no_value(coded.values), text_scalar(""), coded.values))

    def feature(self, column: str) -> Array:
        """As `numbers_or_text`, with text as one Python string for each row."""
        values = self.numbers_or_text(column)
        return values.objects() if isinstance(values, Coded) else values


def _lengths(lists: Column) -> Ints:
    return np.nan_to_num(to_floats(pc.list_value_length(lists))).astype(np.int64)


def stacked(tables: Sequence[Table]) -> Table:
    """Several files as one table. A column that differs in type becomes text; one that a file lacks is empty."""
    if len(tables) == 1:
        return tables[0]
    names = {
        ours: theirs
        for table in tables
        for ours, theirs in zip(table.data.column_names, table.written_names, strict=True)
    }
    columns = {}
    for name in names:
        alike = len({table.data[name].type for table in tables if name in table}) == 1
        held = [
            table.data.select([name] if name in table else [])
            if alike or name not in table
            else pa.table({name: table.written_text(name).column()})
            for table in tables
        ]
        columns[name] = pa.concat_tables(held, promote_options="default")[name]
    stamps = [table.data.schema.metadata for table in tables]
    starts, places = np.cumsum([0, *map(len, tables)]), [table.locator() for table in tables]

    def place(row: int) -> str:
        file = int(np.searchsorted(starts, row, side="right")) - 1
        return places[file](row - starts[file])

    return Table(
        examples(table.name for table in tables),
        pa.table(columns, metadata=stamps[0] if stamps.count(stamps[0]) == len(stamps) else None),
        tuple(names.values()),
        place,
        tables[0].delimiter if len({table.delimiter for table in tables}) == 1 else None,
    )

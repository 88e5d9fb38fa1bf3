"""From an engine's column names to ours."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import chain

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from casmi_spec.core.errors import InputError, examples
from casmi_spec.data.columns import DESCRIPTIVE_NUMBERS, DESCRIPTIVE_TEXTS, is_prior, prior_name
from casmi_spec.data.declarations import DECLARATION_COLUMNS
from casmi_spec.data.names import CHANNEL_NAMES, channel_of, named_among
from casmi_spec.importers.format import Format
from casmi_spec.io.arrow import Coded, Column, from_numpy, from_texts, holds_byte
from casmi_spec.io.layout import STRUCTURE_NAMES, Layout
from casmi_spec.io.table import Table

# These stand before the engine's own name for a column of ids, a mark of a spectrum, one of several
# scores, and a column that is only looked at.
ID, MARK, WIDE, OTHER = "id:", "mark:", "wide:", "other:"

QUERY_NAMES = (
    *("feature", "feature_id", "mappingFeatureId", "row ID", "Alignment ID", "mol_id"),
    *("query", "query_id", "query_name", "challenge", "challenge_id", "spectrum", "spectrum_name"),
    *("scan", "scans", "scan_number", "#Scan#", "spectrum_id", "id"),
)
"""In a table without `molecule_id`, these may be what tells its molecules apart."""
_OUR_OWN = ("channel", "spectrum_id", *DECLARATION_COLUMNS, *DESCRIPTIVE_TEXTS, *DESCRIPTIVE_NUMBERS)


def needed(form: Format) -> Layout:
    """What finds a file's header, and refuses one that has a column of ours twice."""
    spellings = {"smiles": STRUCTURE_NAMES, "score": ("score",), **form.columns}
    optional = ("molecule_id", "channel", "spectrum_id") if form.any_table else ()
    return Layout(("smiles", "score"), optional, spellings, form.remedy, form.escapes_quotes)


def under_our_names(table: Table, form: Format) -> Table:
    """Only the columns that the format knows. One of the engine's columns may serve several purposes."""
    written = table.written_names or table.data.column_names
    wanted = {"smiles": STRUCTURE_NAMES, "inchi": ("inchi",), "score": ("score",)}
    if form.any_table:
        wanted |= _kept_from_a_users_table(table, form)
    wanted |= form.columns
    wanted |= {ID + name: (name,) for name in form.ids} | {
        MARK + name: (name,) for name in form.spectrum_marks
    }
    layout, columns = Layout((), spellings=wanted), {}
    for ours in wanted:
        if found := layout.matches(ours, written):
            # Galaxy puts its own `name` and `adduct` for the query before the engine's for the candidate.
            column = table.data.column(found[0] if ours.startswith(ID) else found[-1])
            columns[ours] = column if form.escapes_quotes or table.delimiter != "\t" else _unquoted(column)
        elif ours in form.columns and (ours == "channel" or ours.startswith(WIDE)):
            raise _no_column(table, wanted[ours], form)
    if form.named_by == "nothing" and not any(name.startswith(ID) for name in columns):
        raise _no_column(table, form.ids, form)
    return replace(table, data=pa.table(columns), written_names=())


def _no_column(table: Table, names: Sequence[str], form: Format) -> InputError:
    written = table.written_names or table.data.column_names
    return InputError(f"{table.name}: no column {names[0]!r} among {examples(written, 12)}; {form.remedy}")


def _kept_from_a_users_table(table: Table, form: Format) -> dict[str, tuple[str, ...]]:
    written = table.written_names
    kept: dict[str, tuple[str, ...]] = {name: (name,) for name in _OUR_OWN}
    kept |= {prior_name(name): (name,) for name in map(str.strip, written) if is_prior(name)}
    if not named_among(written, form.ids):
        kept |= {MARK + name: (name,) for name in QUERY_NAMES}
    if "channel" not in form.columns and not named_among(written, ["channel"]):
        engines = named_among(written, CHANNEL_NAMES)
        if len(engines) > 1:
            raise InputError(
                f"{table.name}: {examples(engines)} could each tell engines apart; name one with --channel-column"
            )
        kept["channel"] = tuple(engines)
        known = [*STRUCTURE_NAMES, "score", *form.ids, *chain(*kept.values(), *form.columns.values())]
        plain = (
            name for name, kind in zip(written, table.data.schema.types, strict=True) if not kind.num_fields
        )
        kept |= {OTHER + name: (name,) for name in plain if not engines and not named_among([name], known)}
    return kept


def _unquoted(column: Column) -> Column:
    """A spreadsheet that saved the file again put quotes round whole cells."""
    if not holds_byte(column, b'"'):
        return column
    inside = pc.replace_substring(pc.utf8_slice_codeunits(column, 1, -1), '""', '"')
    return pc.if_else(pc.match_substring_regex(column, '^"([^"]|"")*"$'), inside, column)


def stacked_scores(table: Table) -> Table:
    """A table with a column of scores for each engine, as one row for each score that is given."""
    wide = [name for name in table.data.column_names if name.startswith(WIDE)]
    if not wide:
        return table
    names = [name.removeprefix(WIDE) for name in wide]
    as_written = replace(table, data=table.data.select(wide).rename_columns(names))
    scores = np.array([as_written.numbers(name) for name in names])
    engine, row = np.nonzero(~np.isnan(scores))
    long = table.rows(row)
    channels = Coded.of(from_texts([channel_of(name) for name in names])).rows(engine)
    others = {name: long.data[name] for name in table.data.column_names if name not in wide}
    given = {"score": from_numpy(scores[engine, row]), "channel": channels.column()}
    return replace(long, data=pa.table(others | given))

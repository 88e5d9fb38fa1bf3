"""The shapes that engines' files have. Each is read as a table with one row for each candidate."""

import json
import re
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from casmi_spec.core.errors import InputError, clipped
from casmi_spec.core.files import decoded, open_bytes, read_head, reading, require_text
from casmi_spec.data.columns import is_count, prior_numbers
from casmi_spec.importers.columns import needed, stacked_scores, under_our_names
from casmi_spec.importers.format import Format
from casmi_spec.importers.mztab import evidence_of
from casmi_spec.io.arrow import from_numpy, from_texts, take, to_ints, to_mask
from casmi_spec.io.layout import Layout, NoColumnError, normal_name
from casmi_spec.io.read import read_table
from casmi_spec.io.source import is_delimited
from casmi_spec.io.table import Table

_LONGEST_LONE_HEADER = 2**12
_POOL_SCORE = 0.0


def read_file(path: Path, form: Format) -> Table | None:
    """None for a file in which the engine listed nothing."""
    try:
        table = _READERS[form.shape](path, form)
    except NoColumnError:
        # An engine that finds nothing may leave an empty file, or a header that lacks the score.
        head = read_head(path, _LONGEST_LONE_HEADER)
        if is_delimited(path) and len(head) < _LONGEST_LONE_HEADER and len(head.strip().splitlines()) < 2:
            return None
        raise
    if not len(table):
        return None
    ours = stacked_scores(under_our_names(table, form))
    # A count can move the ranking, so it is read strictly, and while its file's decimal mark is known.
    for name in filter(is_count, ours.data.column_names):
        ours = ours.with_column(name, from_numpy(prior_numbers(ours, name)))
    return ours


def _under_header(path: Path, form: Format) -> Table:
    return read_table(path, needed(form))


def _whole_text(path: Path) -> str:
    with reading(path), open_bytes(path) as stream:
        content = stream.read()
    require_text(content, path)
    return decoded(content, path)


def _lines(path: Path, form: Format) -> Table:
    # R puts quotes round every text, and no structure or score holds one.
    text = _whole_text(path).replace("\r\n", "\n").replace("\r", "\n").replace('"', "")
    written = pc.split_pattern(from_texts([text]), "\n").flatten()
    trimmed = pc.utf8_trim_whitespace(written)
    other = "|".join(["", *filter(None, (form.heading, form.closing))])
    filled = np.flatnonzero(~to_mask(pc.match_substring_regex(trimmed, f"^({other})$")))
    lines = take(written if form.separator else trimmed, filled)
    split = pc.split_pattern(lines, form.separator) if form.separator else pc.utf8_split_whitespace(lines)
    offsets = to_ints(split.offsets)
    names = [name for name in form.fields if name != "..."]
    gap = (*form.fields, "...").index("...")
    wrong = np.diff(offsets) < len(names) if "..." in form.fields else np.diff(offsets) != len(names)
    if wrong.any():
        row = int(wrong.argmax())
        raise InputError(
            f"{path}:{filled[row] + 1}: {clipped(lines[row].as_py())!r} is not {', '.join(names)} with "
            f"{'tabs' if form.separator else 'spaces'} between; mend the line, or give {form.expects}"
        )
    columns = {
        name: take(split.values, offsets[:-1] + index if index < gap else offsets[1:] - len(names) + index)
        for index, name in enumerate(names)
    }
    if form.heading and len(headings := list(re.finditer(rf"(?m)^[ \t]*{form.heading}$", text))) > 1:
        starts = np.flatnonzero(to_mask(pc.match_substring_regex(trimmed, f"^{form.heading}$")))
        queries = from_texts(["", *(heading[1] for heading in headings)])
        columns[form.ids[0]] = take(queries, np.searchsorted(starts, filled))
    return Table(str(path), pa.table(columns), place=lambda row: f"{path}:{filled[row] + 1}")


def _msfinder(path: Path, form: Format) -> Table:
    """A batch export has one row for each query, whose columns repeat for each rank."""
    if b"File path: " in read_head(path, 16):
        return _under_header(path, form)
    table = read_table(
        path, Layout(("File name", "Structure rank 1"), remedy=f"give {form.expects}", quoted_tabs=False)
    )
    written = table.written_names
    starts = [index for index, name in enumerate(written) if normal_name(name).startswith("structurerank")]
    shared = [index for index in range(starts[0]) if normal_name(written[index]) != "title"]
    width = (starts[1] if len(starts) > 1 else len(written)) - starts[0]
    names = [*(written[index] for index in shared), "Structure", *written[starts[0] + 1 : starts[0] + width]]
    if needed(form).missing(names) or starts[-1] + width > len(written):
        raise InputError(f"{path}: has no 'Total score' and 'SMILES' for each rank; give {form.expects}")
    ranks = [table.data.select([*shared, *range(at, at + width)]).rename_columns(names) for at in starts]
    each_rank = table.rows(np.tile(np.arange(len(table)), len(ranks)))
    long = replace(each_rank, data=pa.concat_tables(ranks), written_names=tuple(names))
    ours = under_our_names(long, form)
    return long.rows(np.flatnonzero(~(ours.text("score").is_empty() & ours.text("smiles").is_empty())))


def _pools(path: Path, form: Format) -> Table:
    """Every candidate gets the same score: the order of a pool means nothing, or gives the answer away."""
    try:
        # As pairs, so that a repeated query loses no list.
        pools = json.loads(_whole_text(path), object_pairs_hook=tuple)
        if not isinstance(pools, tuple) or not all(isinstance(pool, list) for _, pool in pools):
            raise TypeError
        query = np.repeat(np.arange(len(pools)), [len(pool) for _, pool in pools])
        columns = {
            "query": take(from_texts([name for name, _ in pools]), query),
            "smiles": from_texts([smiles for _, pool in pools for smiles in pool]),
            "score": from_numpy(np.full(len(query), _POOL_SCORE)),
        }
    except InputError:
        raise
    except json.JSONDecodeError as error:
        raise InputError(f"{path}:{error.lineno}: is not JSON ({error.msg}); give {form.expects}") from None
    except (TypeError, AttributeError, ValueError, RecursionError):
        raise InputError(f"{path}: holds something else than pools; give {form.expects}") from None
    return Table(str(path), pa.table(columns))


_READERS: dict[str, Callable[[Path, Format], Table]] = {
    "header": _under_header,
    "lines": _lines,
    "msfinder": _msfinder,
    "mztab": lambda path, form: evidence_of(_whole_text(path), path, form),
    "pools": _pools,
}

"""Any input ends in a result or an InputError."""

import gzip
import os
from contextlib import suppress

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import casmi_spec
from casmi_spec import InputError
from casmi_spec.core.profiles import CASMI26
from casmi_spec.data.candidates import read_candidates
from casmi_spec.data.molecules import read_ids, read_molecules
from casmi_spec.data.truth import read_truth
from casmi_spec.importers.convert import import_candidates
from tests.importers.test_importers import LAYOUTS

pytestmark = pytest.mark.filterwarnings("error")
EXAMPLES = int(os.environ.get("CASMI_SPEC_FUZZ_EXAMPLES", 150))

NAMES = [
    "molecule_id",
    "smiles",
    "score",
    "rank",
    "channel",
    "key",
    "precursor_mz",
    "a_score",
    "x",
    "x.4",
    "",
]
TOKENS = [
    *(character.encode() for character in ',;\t|"\n\r \0\\{}[]:é\ufeff-'),
    *(
        word.encode()
        for word in [*NAMES, "NaN", "inf", "1e999", "1,5", "InChI=", "null", "\\ud800", "9" * 30]
    ),
    b"\xff",
]
EDITS = st.lists(
    st.tuples(st.integers(0, 5000), st.integers(0, 6), st.sampled_from([b"", *TOKENS])), max_size=4
)


def parquet(data):
    buffer = pa.BufferOutputStream()
    pq.write_table(data, buffer, compression="none")
    return buffer.getvalue().to_pybytes()


CSV = b'molecule_id,smiles,score,x\nm1,CCO,1.5,a\nm2,"C#N",2,3\n'
SEEDS = {
    "a.csv": CSV,
    "wide.csv": b"molecule_id;smiles;a_score;b_score\nm1;CCO;1,5;\nm2;CN;2;3\n",
    "lists.csv": b"molecule_id,smiles\nm1,CCO;CN\nm2,C\n",
    "a.csv.gz": gzip.compress(CSV, mtime=0),
    "a.jsonl": b'{"molecule_id": "m1", "smiles": "C", "score": 1, "x": [{}]}\n{"molecule_id": "m2", "smiles": "N"}\n',
    "a.parquet": parquet(pa.table({"molecule_id": ["m1", "m2"], "smiles": ["CCO", "CN"], "score": [1.5, 2]})),
}
KINDS = [
    (pa.string(), st.sampled_from(["C", "N", " ", "1", "1,5", "NA", "C;N"])),
    (pa.binary(), st.sampled_from([b"C", b"\xff"])),
    (pa.float64(), st.floats()),
    (pa.uint64(), st.integers(0, 2**64 - 1)),
    (pa.bool_(), st.booleans()),
    (pa.null(), st.none()),
    (pa.date32(), st.dates()),
    (pa.list_(pa.string()), st.lists(st.just("C"), max_size=2)),
    (pa.struct({"a": pa.int8()}), st.just({"a": 1})),
    (pa.dictionary(pa.int8(), pa.string()), st.sampled_from(["C", "1"])),
]


def edited(content, edits, *, in_place=False):
    for position, length, token in edits:
        start = position % (len(content) + 1)
        content = content[:start] + token + content[start + (len(token) if in_place else length) :]
    return content


def read_in_every_way(source, output):
    with suppress(InputError):
        rows = read_candidates([source], CASMI26)
        assert len(rows.molecule.objects()) == len(rows.smiles.objects()) == len(rows.score) > 0
    with suppress(InputError):
        assert all(read_truth(source, CASMI26).keys)
    with suppress(InputError):
        ids = read_molecules(source).ids
        assert ids == read_ids(source)
    with suppress(InputError):
        output.unlink(missing_ok=True)
        keyed = casmi_spec.keys(source, output)
        assert output.stat().st_size >= keyed.n_rows


OUTPUTS = st.sampled_from(["out.csv", "out.jsonl", "out.parquet"])


@settings(max_examples=EXAMPLES)
@given(name=st.sampled_from(list(SEEDS)), edits=EDITS, output=OUTPUTS)
def test_damaged_files(tmp_path, name, edits, output):
    (tmp_path / name).write_bytes(edited(SEEDS[name], edits, in_place=name.endswith("parquet")))
    read_in_every_way(tmp_path / name, tmp_path / output)


@settings(max_examples=EXAMPLES)
@given(
    data=st.data(), rows=st.integers(0, 2), more=st.lists(st.sampled_from(NAMES), max_size=3), output=OUTPUTS
)
def test_columns_of_any_type(tmp_path, data, rows, more, output):
    columns = []
    for _ in (names := ["molecule_id", "smiles", *more]):
        kind, cells = data.draw(st.just(KINDS[0]) | st.sampled_from(KINDS))
        columns.append(pa.array(data.draw(st.lists(cells | st.none(), min_size=rows, max_size=rows)), kind))
    read_in_every_way(pa.table(columns, names), tmp_path / output)


@settings(max_examples=EXAMPLES)
@given(layout=st.sampled_from([*LAYOUTS, "massspecgym"]), edits=EDITS)
def test_damaged_engine_files(tmp_path, layout, edits):
    files = LAYOUTS.get(layout, {"a.json": '{"CC": ["C", "CC"], "N": []}'})
    for index, (name, content) in enumerate(files.items()):
        (path := tmp_path / layout / name).parent.mkdir(parents=True, exist_ok=True)
        whole = content.encode() if isinstance(content, str) else content
        path.write_bytes(whole if index else edited(whole, edits))
    with suppress(InputError):
        result = import_candidates(layout.split()[0], tmp_path / layout, tmp_path / "out.csv")
        assert result.n_read == result.n_written + sum(each.n_rows for each in result.skipped)
        try:
            assert len(read_candidates(tmp_path / "out.csv", CASMI26).score) == result.n_written
        except InputError as error:
            pytest.fail(f"what was written cannot be read: {error}")

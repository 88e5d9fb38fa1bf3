"""However a table was saved, it gives the clean file's result."""

import csv
import gzip
import io
import json

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from casmi_spec.core.profiles import CASMI26
from casmi_spec.data.candidates import read_candidates
from casmi_spec.data.molecules import read_ids, read_molecules
from casmi_spec.data.truth import read_truth

IDS, SMILES, NUMBERS = ["007", "7", "m 3"], ["C#CC", "C/C=C\\C", "CCO"], [0.25, 306.206, -3.0]


def candidates(source):
    rows = read_candidates({"engine": source}, CASMI26)
    return [rows.molecule.objects().tolist(), rows.smiles.objects().tolist(), rows.score.tolist()]


def truth(source):
    read = read_truth(source, CASMI26)
    return [read.ids, [answer for (answer,) in read.answers]]


def molecules(source):
    read = read_molecules(source)
    return [read.ids, read.columns["precursor_mz"].tolist()]


READERS = {
    candidates: {"molecule_id": IDS, "smiles": SMILES, "score": NUMBERS},
    truth: {"molecule_id": IDS, "smiles": SMILES},
    molecules: {"molecule_id": IDS, "precursor_mz": NUMBERS},
    (lambda source: [read_ids(source)]): {"molecule_id": IDS},
}


def text(rows, **dialect):
    buffer = io.StringIO()
    csv.writer(buffer, **{"lineterminator": "\n", **dialect}).writerows(rows)
    return buffer.getvalue()


def commas(row):
    return [str(cell).replace(".", ",") for cell in row]


def parquet(rows):
    buffer = pa.BufferOutputStream()
    pq.write_table(pa.table(list(map(list, zip(*rows[1:], strict=True))), rows[0]), buffer)
    return buffer.getvalue().to_pybytes()


def json_lines(rows):
    return "".join(json.dumps(dict(zip(rows[0], row, strict=True))) + "\n" for row in rows[1:])


FORMS = {
    "clean": lambda rows: {"a.csv": text(rows)},
    "semicolons": lambda rows: {"a.csv": text(map(commas, rows), delimiter=";")},
    "tabs": lambda rows: {"a.txt": text(rows, delimiter="\t")},
    "bom and quotes": lambda rows: {"a.csv": "\ufeff" + text(rows, quoting=csv.QUOTE_ALL)},
    "crlf": lambda rows: {"a.csv": text(rows, lineterminator="\r\n")},
    "cr": lambda rows: {"a.csv": text(rows, lineterminator="\r")},
    "header case": lambda rows: {
        "a.csv": text([[name.upper().replace("_", " ") for name in rows[0]], *rows[1:]])
    },
    "spaces": lambda rows: {"a.csv": text([f" {cell} " for cell in row] for row in rows)},
    "title": lambda rows: {"a.csv": "Run 3, Tuesday\n\n" + text(rows)},
    "empty rows": lambda rows: {"a.csv": text([*rows[:2], [], [""] * len(rows[0]), *rows[2:], []])},
    "ragged empty rows": lambda rows: {"a.csv": text([*rows[:2], ["  "], [""] * 7, *rows[2:]])},
    "index": lambda rows: {"a.csv": text([index or "", *row] for index, row in enumerate(rows))},
    "gzip": lambda rows: {"a.csv.gz": gzip.compress(text(rows).encode())},
    "parquet": lambda rows: {"a.parquet": parquet(rows)},
    "json lines": lambda rows: {"a.jsonl": "\ufeff" + json_lines(rows)},
    "several": lambda rows: {
        "a.csv": text(rows[:2]),
        "b.csv": text(rows[:1]),
        "c.parquet": parquet(rows[:1] + rows[2:]),
    },
}


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("reader", READERS, ids=["candidates", "truth", "molecules", "ids"])
def test_a_saved_form_gives_the_clean_result(tmp_path, reader, form):
    columns = READERS[reader]
    for name, content in FORMS[form]([list(columns), *zip(*columns.values(), strict=True)]).items():
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
    assert reader(sorted(tmp_path.iterdir())) == list(columns.values())
    assert reader(str(tmp_path / "*")) == list(columns.values())


def test_inchi_stands_for_smiles():
    table = {"molecule_id": ["m"], "InChI": ["InChI=1S/C2H6O/c1-2-3/h3H,2H2,1H3"], "score": [1]}
    assert candidates([table])[1] == truth(table)[1] == ["CCO"]

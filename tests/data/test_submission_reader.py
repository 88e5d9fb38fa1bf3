"""The contest reads a submission with pandas, so pandas is the oracle."""

import io

import pandas as pd
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from casmi_spec import InputError, SubmissionRejectedError
from casmi_spec.auditor.audit import accepted_submission
from casmi_spec.core import limits
from casmi_spec.core.profiles import CASMI26
from casmi_spec.data.submission import read_submission, write_submission
from casmi_spec.io.nulls import NULL_WORDS

plain = st.sampled_from(
    ["CCO", "C;N", "m1", "m2", "m3", "m4", "007", "7", " a", "b ", "é", "#c", "C\\C", "none"]
)
odd = st.sampled_from(sorted(NULL_WORDS)) | st.text('C;, "\t\n\\\x0c\x1c\x85\u2028', max_size=4)
cells = st.one_of(plain, plain, plain, plain, odd)
fields = cells | cells | cells.map(lambda cell: '"' + cell.replace('"', '""') + '"')


@st.composite
def files(draw):
    extras = draw(st.lists(st.sampled_from(["", "x", "smiles", "SMILES", '"molecule_id"']), max_size=2))
    header = draw(st.permutations(["molecule_id", "smiles", *extras]))
    widths = draw(st.lists(st.sampled_from([0] * 12 + [-1, 1]), min_size=1, max_size=3))
    lines = [
        ",".join(header),
        *(",".join(draw(fields) for _ in range(len(header) + more)) for more in widths),
    ]
    for blank in draw(st.lists(st.sampled_from(["", " ", "\t"]), max_size=2)):
        lines.insert(draw(st.integers(0, len(lines))), blank)
    end = draw(st.sampled_from(["\n", "\r\n"]))
    return draw(st.sampled_from(["", "\ufeff"])) + end.join(lines) + draw(st.sampled_from([end, ""]))


def as_the_contest_reads(content):
    """None if it rejects the file, or silently shifts its columns."""
    try:
        frame = pd.read_csv(io.BytesIO(content), dtype=str)
        pd.read_csv(io.BytesIO(content), dtype=str, header=None)
        ids, smiles = frame["molecule_id"], frame["smiles"]
    except (ValueError, KeyError):
        return None
    if frame.empty or ids.isna().any() or smiles.isna().any() or not ids.is_unique:
        return None
    lists = [[piece.strip() for piece in cell.split(";") if piece.strip()] for cell in smiles]
    return dict(zip(ids, lists, strict=True)) if all(lists) else None


@settings(max_examples=300)
@given(files())
@example("molecule_id,smiles\rm1,CCO\rm2,C\r")
@example('molecule_id,smiles\nm1,"C\n\n \nN"\nm2,C"C\n')
@example('molecule_id,smiles\nm1,C\n""\n')
@example('molecule_id,smiles\nm1,C\n" "\n')
@example('molecule_id,smiles\nm1,"C')
def test_a_file_is_read_as_pandas_reads_it(tmp_path_factory, text):
    path = tmp_path_factory.getbasetemp() / "generated.csv"
    path.write_bytes(text.encode())
    try:
        ours = accepted_submission(path, CASMI26).lists()
    except SubmissionRejectedError:
        ours = None
    assert ours == as_the_contest_reads(text.encode())


def test_the_null_words_are_those_of_pandas():
    assert NULL_WORDS == pd._libs.parsers.STR_NA_VALUES


def test_lines_count_blank_lines_and_breaks_inside_quotes(tmp_path):
    (tmp_path / "s.csv").write_text('\nmolecule_id,smiles\na,"C;\nN"\n\nb,C\n')
    submission = read_submission(tmp_path / "s.csv")
    assert [submission.header.line, *(entry.line for entry in submission.entries)] == [2, 3, 6]


def test_a_cell_may_be_longer_than_the_csv_module_allows():
    assert read_submission({"a": ["C" * 200_000]}).lists() == {"a": ["C" * 200_000]}


def test_a_file_past_the_limit_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "SUBMISSION_BYTES", 2**10)
    (tmp_path / "s.csv").write_text("molecule_id,smiles\na," + "C" * 2**10)
    with pytest.raises(InputError, match="over the limit of 1 KiB"):
        read_submission(tmp_path / "s.csv")


def test_what_is_written_is_read_back(tmp_path):
    lists = {'a,"b"': ["C/C=C\\C", "CCO a, b"], " 007": ["C"], "empty": []}
    write_submission(lists, tmp_path / "s.csv")
    assert as_the_contest_reads((tmp_path / "s.csv").read_bytes()) == lists | {"empty": ["[He]"]}


@pytest.mark.parametrize(
    ("molecule", "name", "problem"),
    [
        ("NA", "s.csv", "as a missing value"),
        ("a", "s.parquet", "is a CSV file"),
        ("a", "s.tsv", "is a CSV file"),
    ],
)
def test_a_file_that_would_be_rejected_is_not_written(molecule, name, problem, tmp_path):
    with pytest.raises(InputError, match=problem):
        write_submission({molecule: ["C"]}, tmp_path / name)
    assert not (tmp_path / name).exists()


@pytest.mark.parametrize(
    "submission",
    [{"m": [("CCO", 0.9)]}, {"m": {"CCO", "CCN"}}, {"molecule_id": ["m"], "smiles": [[{"smiles": "CCO"}]]}],
)
def test_guesses_that_are_not_a_plain_list_are_refused(submission):
    with pytest.raises(InputError, match="is not a list of SMILES"):
        read_submission(submission)

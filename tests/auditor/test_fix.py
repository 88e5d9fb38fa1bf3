import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from casmi_spec import InputError, audit, score
from casmi_spec.data.submission import read_submission
from casmi_spec.testing import strategies

H = "molecule_id,smiles\n"
AMINES = ["C" * count + "N" for count in range(1, 28)]


def fixed(source, folder, **options):
    """The repaired lists and the changes, once it is shown that they are accepted and need no more repair."""
    first, second = folder / "first.csv", folder / "second.csv"
    changes = audit(source, fix=first, **options).repair.changes
    again = audit(first, fix=second, **options)
    assert again.accepted and second.read_bytes() == first.read_bytes()
    assert again.repair.changes == [] and again.repair.path == str(second)
    assert not {each.code for each in again.findings} & {
        "invalid-smiles",
        "duplicate-guess",
        "joined-guesses",
    }
    return read_submission(first).lists(), changes


@st.composite
def contests(draw):
    truth = draw(strategies.truths(3))
    submission = draw(strategies.submissions(truth))
    # Some separators are the wrong ones, and RDKit reads past some strange characters.
    joiners = st.sampled_from([";", ";", ";", ",", " ", ", ", "\t", "\n", "\xa0", "é;", " name;"])
    submission["smiles"] = [
        "".join(piece + draw(joiners) for piece in cell.split(";")) for cell in submission["smiles"]
    ]
    return submission, truth


@given(contests())
def test_a_fix_never_lowers_a_rank_and_never_rewrites_a_smiles(tmp_path_factory, contest):
    submission, truth = contest
    lists, _ = fixed(submission, tmp_path_factory.getbasetemp())
    before, after = (score(each, truth, ranks=True).ranks for each in (submission, lists))
    assert all(after[molecule] and after[molecule] <= rank for molecule, rank in before.items() if rank)
    for molecule, cell in zip(submission["molecule_id"], submission["smiles"], strict=True):
        assert lists[molecule] == ["[He]"] or all(guess in cell for guess in lists[molecule])


@settings(max_examples=30)
@given(st.data(), st.sampled_from(strategies.REJECTIONS[2:]))
def test_a_rejected_file_is_repaired_for_the_ids_given(tmp_path_factory, data, code):
    truth = data.draw(strategies.truths(2))
    broken = data.draw(strategies.broken_submissions(truth, code))
    ids = [*truth["molecule_id"], "unknown"]
    assert sorted(fixed(broken, tmp_path_factory.getbasetemp(), ids=ids)[0]) == ids


@pytest.mark.parametrize(
    ("content", "expected", "action"),
    [
        ("molecule_id,smiles_10,smiles_2,smiles_1\na,O,NA,C\n", "C O", "corrected: the guesses are in wide"),
        ("Molecule ID,SMILES\na,C;N\n", "C N", "corrected: the name 'SMILES'"),
        ("molecule_id;smiles\na;C;N;O\n", "C N O", "read surplus fields"),
        ("title\n\nmolecule_id\tsmiles\na\tC;N\n", "C N", "corrected: the header is on line 3"),
        (H + "a,C,N,\n", "C N", "read surplus fields"),
        (H + "a,N\na,C;N\n", "N C", "merged a repeated row"),
        (
            "molecule_id,Rank,smiles\na,10,O\na,,S\na,9,N\na,NA,P\na,1,C\n",
            "C N O P S",
            "dropped the column 'Rank'",
        ),
        ("molecule_id;score;smiles\na;NaN;S\na;0,5;N\na;-1;O\na;2;C\n", "C N O S", "merged a repeated row"),
        (H + 'a,"C N;O;S, P"\n', "C O S N P", "split joined guesses"),
        (H + "a,\"['C/C=C\\\\C', 'N']\"\n", "C/C=C\\C N", "split joined guesses"),
        (H + "a,xx;*C;OCC\n", "OCC", "dropped a guess with no key"),
        (H + "a,C=CO;CC=O;CCO\n", "C=CO CCO", "dropped a duplicate guess"),
        (H + "a,xx;CN;" + ";".join(AMINES), " ".join(AMINES[:25]), "dropped a guess past slot 25"),
        (H + "a,C\n,\nNA,N\n", "C", "dropped the rows with no id"),
        (H + "a\n", "[He]", "filled an empty row"),
    ],
)
def test_repair(content, expected, action, saved, tmp_path):
    lists, changes = fixed(saved(content), tmp_path)
    assert lists == {"a": expected.split()}
    assert any(change.action.startswith(action) for change in changes)


def test_what_could_score_is_left_as_written(tmp_path):
    guesses = ["OCC ethanol", "CCN.Cl", "CCC=CCC", "CCCC=CC", "C1=CC=CC=C1"]
    assert fixed({"b": guesses, "a": guesses}, tmp_path) == ({"b": guesses, "a": guesses}, [])


def test_every_change_is_reported(saved, tmp_path):
    content = H + "A ,C;xx;C\nb,N O\nb,S\nz,O\nnull,F\n,Cl\n,Br\n"
    lists, changes = fixed(saved(content), tmp_path, ids=["a", "b", "c"])
    assert lists == {"a": ["C"], "b": ["N", "S", "O"], "c": ["[He]"]}
    assert [(change.action, change.molecule_id, change.smiles) for change in changes] == [
        ("merged a repeated row", "b", None),
        ("dropped the rows with no id", None, "Cl;Br"),
        ("dropped the rows with no id", None, "F"),
        ("corrected an id's case or spaces", "A ", None),
        ("dropped a row with an unknown id", "z", None),
        ("added a missing id", "c", None),
        ("split joined guesses", "b", "N O"),
        ("dropped a guess with no key", "a", "xx"),
        ("dropped a duplicate guess", "a", "C"),
        ("filled an empty row", "c", "[He]"),
    ]


def test_a_file_with_no_rows_gets_those_of_the_ids(saved, tmp_path):
    assert fixed(saved(H), tmp_path, ids=["a"])[0] == {"a": ["[He]"]}


def test_an_id_is_corrected_only_where_one_missing_id_fits(tmp_path):
    lists, _ = fixed({"AB": "C", "x": "N", "X": "O"}, tmp_path, ids=["aB", "Ab", "x"])
    assert lists == {"x": ["N"], "Ab": ["[He]"], "aB": ["[He]"]}
    assert fixed({"A": "C"}, tmp_path, ids=["a"])[0] == {"a": ["C"]}


@pytest.mark.parametrize(
    ("content", "ids", "problem"),
    [
        ("id,guess\na,C\n", None, "no columns like molecule_id"),
        (H, None, "no row with an id"),
        (H + 'a,"C\n', None, ":2: cannot be repaired: a quote"),
        ("smiles,molecule_id\nC,N,a\n", None, "unclear which are guesses"),
        (H + "a,C\n", ["z"], "is --ids the right file"),
        (H.encode("utf-16"), None, "not UTF-8"),
    ],
)
def test_nothing_is_written_where_repair_would_be_a_guess(content, ids, problem, saved, tmp_path):
    with pytest.raises(InputError, match=problem):
        audit(saved(content), ids, fix=tmp_path / "fixed.csv")
    assert not (tmp_path / "fixed.csv").exists()


def test_no_input_is_overwritten(saved):
    path = saved(H + "a,xx;C\n")
    for arguments in ({"submission": path}, {"submission": {"a": "C"}, "ids": path}):
        with pytest.raises(InputError, match="is also an input"):
            audit(**arguments, fix=path)
    assert path.read_text() == H + "a,xx;C\n"


def test_the_command_says_what_it_changed_and_keeps_the_originals_status(cli, saved, tmp_path):
    ran = cli("audit", saved("molecule_id,SMILES\na,C;C\n"), "--fix", tmp_path / "fixed.csv")
    assert ran.status == 1 and "dropped a duplicate guess" in ran.stdout
    assert (tmp_path / "fixed.csv").read_bytes() == b"molecule_id,smiles\na,C\n"

import re
import subprocess
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from casmi_spec import InputError, audit, score
from casmi_spec.auditor.findings import CODES
from casmi_spec.chem import lookup
from casmi_spec.chem.key import key_of
from casmi_spec.conformance.cases import score_cases
from casmi_spec.testing import strategies
from tests.helpers import ROOT, table

H = "molecule_id,smiles\n"
FULL = ";".join("C" * count + "N" for count in range(1, 26))
MACROCYCLE = next(case for case in score_cases() if "macrocycle" in case.name).truth.split()[1].split(",")[1]
PRECURSORS = table("molecule_id,precursor_mz,adduct", ("a", 47.0491, "[M+H]+"), ("b", 47.0591, "[M+H]+"))

# code: the file, the options, then the one finding's line, molecule, slot and words.
EXAMPLES = {
    "wrong-encoding": ((H + "a,C\né,C\n").encode("latin-1"), {}, 3, None, None, "not UTF-8"),
    "unclosed-quote": (H + 'a,C\nb,"C\nc,C\n', {}, 3, None, None, "never closed"),
    "extra-fields": (H + "a,CCO,CCN\n", {}, 2, "a", None, "3 fields but the header has 2"),
    "missing-column": ("\nid,smiles\na,C\n", {}, 2, None, None, "no column molecule_id: the header has 'id'"),
    "no-rows": (H + "\n", {}, 1, None, None, "no rows"),
    "null-cell": (H + "a,C\nb,N/A\n", {}, 3, "b", None, "smiles is 'N/A'"),
    "repeated-id": (H + "a,C;N\nb,O\na,S\n", {}, 4, "a", None, "also on line 2$"),
    "no-guesses": (H + "a, ;\n", {}, 2, "a", None, "only separators"),
    "too-many-guesses": (H + f"a,{FULL};O\n", {}, 2, "a", 26, "has 26 guesses"),
    "missing-id": (H + "a,C\n", {"ids": ["a", "b"]}, None, "b", None, "no row"),
    "unknown-id": (H + "a,C\nb,N\n", {"ids": ["a"]}, 3, "b", None, "not among the expected ids$"),
    "invalid-smiles": (H + "a,C;;C1CC\n", {}, 2, "a", 2, "'C1CC' is not a valid SMILES$"),
    "oversized-guess": (H + f"a,N;{'C' * 1024}\n", {}, 2, "a", 2, "1,023 heavy atoms"),
    "no-inchi": (H + "a,N;*C\n", {}, 2, "a", 2, "has no InChI"),
    "duplicate-guess": (H + "a,N;CC=O;CCO;C=CO\n", {}, 2, "a", 4, r"slot 2 \(a tautomer"),
    "joined-guesses": (
        H + "a,N;CCO CCN\n",
        {},
        2,
        "a",
        2,
        "2 guesses are joined by spaces, so only the first",
    ),
    "text-after-space": (H + "a,N;CCO ethanol\n", {}, 2, "a", 2, "after the space"),
    "salt-or-mixture": (H + "a,N;CCN.Cl\n", {}, 2, "a", 2, "has 2 parts"),
    "unused-slots": (H + f"a,{FULL}\nb,{FULL[3:]}\n", {}, 3, "b", 25, "only 24 of 25"),
    "placeholder-row": (H + "a,CCO\nb,[He]\n", {}, 3, "b", None, "given for 1 molecule$"),
    "unstable-key": (
        H + f"a,OCC;xx;{MACROCYCLE}\n",
        {"deep": True},
        2,
        "a",
        3,
        r"\w{14} as written, but \w{14}",
    ),
    "mass-mismatch": (
        H + "a,COC;xx;CCN\n",
        {"molecules": PRECURSORS},
        2,
        "a",
        3,
        r"-984.0 mDa \(-20,913.8 ppm",
    ),
}


def found(result, code):
    return [each for each in result.findings if each.code == code]


def test_every_code_has_an_example_and_a_row_in_the_docs():
    documented = re.findall(
        r"^\| `([a-z-]+)` \| (error|warning) \|", (ROOT / "docs/audit.md").read_text("utf-8"), re.M
    )
    assert documented == list(CODES.items())
    assert list(EXAMPLES) == list(CODES)


@pytest.mark.parametrize("code", EXAMPLES)
def test_code(code, saved):
    content, options, line, molecule, slot, words = EXAMPLES[code]
    result = audit(saved(content), **options)
    (finding,) = found(result, code)
    assert (finding.line, finding.molecule_id, finding.slot) == (line, molecule, slot)
    assert re.search(words, finding.message) and finding.remedy
    assert result.accepted == result.passed == (CODES[code] == "warning")
    assert {each.code for each in result.findings if each.severity == "error"} <= {code}
    if slot and code not in ("unused-slots", "too-many-guesses"):
        assert finding.smiles == [g for g in content.splitlines()[line - 1][2:].split(";") if g][slot - 1]


@pytest.mark.parametrize(
    ("content", "code", "words"),
    [
        (
            "molecule_id,smiles_2,smiles_1,smiles_3\na,C,N,O\n",
            "missing-column",
            "wide columns (smiles_1 to smiles_3)",
        ),
        ("molecule_id,SMILES\na,C\n", "missing-column", "'SMILES' is in capitals"),
        ("molecule_id, smiles\na,C\n", "missing-column", "' smiles' is spelled differently"),
        (
            "molecule_id\tsmiles\na\tC\n",
            "missing-column",
            "molecule_id or smiles: the columns are separated by tabs",
        ),
        ("molecule_id;smiles\na;C;N\n", "missing-column", "separated by semicolons"),
        (
            "My results, and a long title to say what they are\n" + H + "a,C\n",
            "missing-column",
            "the header is on line 2",
        ),
        ("molecule_id,guesses\na,C\n", "missing-column", "no column smiles: the header has"),
        ("", "missing-column", "the file is empty"),
        (H.encode("utf-16"), "wrong-encoding", "not UTF-8"),
        (H + "a,C\na,N\n", "repeated-id", "one row for each guess"),
        (H + "a,C,N\n", "extra-fields", "joined by commas"),
        (H + "a\n", "null-cell", "smiles is empty"),
        (H + ",C\n", "null-cell", "molecule_id is empty"),
        (H + 'a,"C,N,O"\n', "joined-guesses", "3 guesses are joined by commas, so none counts"),
        (H + 'a,"xx,N,O"\n', "joined-guesses", "joined by commas"),
        (H + "a,\"['C', 'N']\"\n", "joined-guesses", "a list saved as text"),
        (H + "a,['C']\n", "joined-guesses", "a list saved as text"),
        (H + "a,InChI=1S/CH4/h1H4\n", "invalid-smiles", "but an InChI"),
        (H + "a,CCO;CCO\n", "duplicate-guess", "the same text"),
        (H + "a,C[C@H](N)O;OC(C)N\n", "duplicate-guess", "a stereoisomer or another spelling"),
    ],
)
def test_a_usual_mistake_is_named(content, code, words, saved):
    (finding,) = found(audit(saved(content)), code)
    assert words in finding.message


@pytest.mark.parametrize(
    ("cell", "codes"),
    [
        ("CCC=CCC;CCCC=CC", []),
        ("xx;xx", ["invalid-smiles"] * 2),
        ("CCO CCN", ["joined-guesses"]),
        ("CCO vitamin C", ["text-after-space"]),
        ("CCO |C:1.1,0.0|", ["no-inchi"]),
        ("C,xx", ["invalid-smiles"]),
        ("CCO,", ["invalid-smiles"]),
        ("['C'", ["invalid-smiles"]),
        ("xx;CCN.Cl", ["invalid-smiles", "salt-or-mixture"]),
    ],
)
def test_nothing_else_is_found(cell, codes):
    assert [each.code for each in audit({"a": cell}).findings if each.code != "unused-slots"] == codes


@pytest.mark.parametrize(
    ("cells", "count"),
    [("CCO CCO N", 2), ("CCN CCN CCN N", 3), ("CCN CCN", 2), ("CCN CCN N", 0), ("CCO N", 0), ("CCO", 0)],
)
def test_placeholders(cells, count):
    assert len(found(audit(dict(enumerate(cells.split()))), "placeholder-row")) == count


@pytest.mark.parametrize("code", strategies.REJECTIONS)
@settings(max_examples=8)
@given(data=st.data())
def test_a_submission_broken_in_one_way_gets_that_error_alone(code, data):
    broken = data.draw(strategies.broken_submissions(data.draw(strategies.truths(2)), code))
    assert {each.code for each in audit(broken).findings if each.severity == "error"} == {code}


@settings(max_examples=40)
@given(
    strategies.structures().flatmap(
        lambda smiles: st.lists(strategies.lookalikes(smiles), min_size=2, max_size=5)
    )
)
def test_duplicates_are_exactly_the_guesses_with_an_earlier_key(guesses):
    keys = list(map(key_of, guesses))
    expected = [
        (at + 1, guesses[keys.index(key)]) for at, key in enumerate(keys) if key and keys.index(key) < at
    ]
    assert [(each.slot, each.same_as) for each in found(audit({"a": guesses}), "duplicate-guess")] == expected


def test_all_findings_come_at_once_errors_first_then_by_line_and_slot(saved):
    result = audit(saved(H + "A ,xx;C;C\nb,\nNA,N\n"), ids=("a", "b"))
    assert [(each.code, each.line, each.slot) for each in result.findings] == [
        *[
            ("unknown-id", 2, None),
            ("null-cell", 3, None),
            ("null-cell", 4, None),
            ("missing-id", None, None),
        ],
        *[
            ("invalid-smiles", 2, 1),
            ("duplicate-guess", 2, 3),
            ("unused-slots", 2, 4),
            ("unused-slots", 4, 2),
        ],
    ]
    assert "differs from 'a' only in case or spaces" in result.findings[0].message
    assert [each.where("f") for each in result.findings[2:5]] == ["f:4 NA", "f a", "f:2 A  slot 1"]
    assert (result.n_rows, result.file) == (3, str(saved("")))


def test_only_guesses_that_share_a_skeleton_are_keyed(monkeypatch):
    keyed, keys = set(), lookup.keys
    monkeypatch.setattr(lookup, "keys", lambda texts, *rest: keyed.update(texts) or keys(texts, *rest))
    audit({"a": "OCC;C(C)=O;COC;NCC", "b": "C(N)C"})
    assert keyed == {"OCC", "C(C)=O"}


def test_ids_from_a_table_with_a_row_for_each_spectrum():
    spectra = table("molecule_id,spectrum_id", ("a", 1), ("a", 2), ("b", 3))
    assert [each.molecule_id for each in found(audit({"a": "C"}, spectra), "missing-id")] == ["b"]


def test_the_mass_window_can_be_widened():
    def mismatches(**window):
        result = audit({"a": "CCO", "b": "CCO", "c": "C"}, molecules=PRECURSORS, **window)
        return [each.molecule_id for each in found(result, "mass-mismatch")]

    assert (mismatches(), mismatches(ppm=300), mismatches(floor_mda=11)) == (["b"], [], [])
    with pytest.raises(InputError, match="no molecule_id is shared"):
        audit({"z": "C"}, molecules=PRECURSORS)


def test_unstable_keys_are_looked_for_only_on_request():
    assert not found(audit({"a": MACROCYCLE}), "unstable-key")


def test_exit_status(cli, saved):
    assert cli("audit", saved(H + f"a,{FULL}\n"), "--strict").status == 0
    assert cli("audit", saved(H + "a,xx\n")).status == 0
    strict = cli("audit", saved(H + "a,xx\n"), "--strict", "--json")
    assert (strict.status, strict.json["accepted"]) == (1, True)
    assert cli("audit", saved(H)).status == 1
    assert cli("audit", "absent.csv").status == 2


def test_the_terminal_groups_findings_and_json_does_not(cli, saved):
    path = saved(H + "".join(f"m\x1b[2J{number},xx;{'C' * (number % 200 + 1)}\n" for number in range(400)))
    shown = cli("audit", path).stdout
    assert "warning invalid-smiles (400)" in shown and "and 397 more" in shown
    assert "submission.csv:2 m\\x1b[2J0 slot 1  'xx' is not a valid SMILES; --fix frees the slot" in shown
    assert len(shown.splitlines()) < 20
    assert (
        sum(each["code"] == "invalid-smiles" for each in cli("audit", path, "--json").json["findings"]) == 400
    )


ABSURD = {
    "a megabyte": "C" * 10**6,
    "deep branches": "C(" * 5000 + "C" + ")" * 5000,
    "many rings": "C1CC1" * 300,
    "endless tautomers": "NCC(=O)" * 250 + "O",
    "a ring with 2**40 ways round": "C9" + "C1CCC(CC1)" * 40 + "C9",
}


@pytest.mark.parametrize("name", ABSURD)
def test_one_absurd_guess_is_never_keyed_and_changes_nothing_else(name, monkeypatch, empty_cache):
    def small_keys_only(smiles, metric):
        assert len(smiles) < 100
        return key_of(smiles, metric)

    def outcome(guess):
        guesses = {"a": ["CC=O", guess, "C=CO", "CCO"], "b": ["xx", "CCN"]}
        ranks = score(guesses, table("molecule_id,smiles", ("a", "CCO"), ("b", "CCN")), ranks=True).ranks
        return ranks, [each for each in audit(guesses).findings if each.smiles != guess]

    monkeypatch.setattr("casmi_spec.chem.key.key_of", small_keys_only)
    assert outcome(ABSURD[name]) == outcome("CCCl")


@pytest.mark.parametrize(
    ("call", "also_unwanted"),
    [("audit('submission.csv')", "pyarrow"), ("score('submission.csv', 'truth.csv')", "")],
)
def test_a_warm_run_imports_little(call, also_unwanted, workdir):
    import casmi_spec

    eval(f"casmi_spec.{call}", {"casmi_spec": casmi_spec})
    code = f"import sys, casmi_spec; casmi_spec.{call}; print(*sys.modules)"
    loaded = subprocess.run(
        [sys.executable, "-c", code], capture_output=True, text=True, check=True
    ).stdout.split()
    assert not set(loaded) & {*f"pandas scipy matplotlib rdkit.Chem loky {also_unwanted}".split()}


def test_an_audit_starts_without_arrays():
    code = (
        "import sys, casmi_spec.cli.commands.audit, casmi_spec.auditor.audit; print('numpy' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "False"

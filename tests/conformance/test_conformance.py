import json
import sys
from functools import partial
from pathlib import Path

import jsonschema
import pytest

from casmi_spec import InputError, settings
from casmi_spec.conformance import run
from casmi_spec.conformance.cases import KeyCase, ScoreCase, key_cases, known_mistakes, score_cases
from casmi_spec.conformance.program import words_of
from casmi_spec.conformance.run import case_files, check_conformance
from casmi_spec.conformance.verdict import Answer, judge_keys, judge_scores
from tests.conformance import outsider
from tests.helpers import ROOT

KEYS, SCORES = key_cases(), score_cases()
OUTSIDER = [sys.executable, outsider.__file__]


def python(code):
    return [sys.executable, "-S", "-c", code]


def names(verdict):
    return [mistake.name for mistake in verdict.likely_mistakes]


def scorer_verdict(*mistakes):
    def answer(case):
        with case_files(case.submission, case.truth) as paths:
            try:
                return Answer(outsider.score(*paths, *mistakes))
            except (ValueError, KeyError):
                return Answer(None)

    return judge_scores(SCORES, list(map(answer, SCORES)))


@pytest.fixture
def few_cases(monkeypatch):
    """Each score case starts a process."""
    wanted = ("rank 1 alone", "BOM and CRLF", "26 guesses")
    monkeypatch.setattr(run, "score_cases", lambda: [case for case in SCORES if case.name in wanted])


@pytest.mark.parametrize(("file", "model"), [("keys.jsonl", KeyCase), ("scores.jsonl", ScoreCase)])
def test_cases_fit_their_schema_and_have_distinct_names_and_a_reason(file, model):
    cases = list(map(json.loads, (ROOT / "fixtures/conformance" / file).read_text("utf-8").splitlines()))
    validator = jsonschema.Draft202012Validator(model.model_json_schema())
    assert all(validator.is_valid(case) and case["reason"] for case in cases)
    assert not validator.is_valid({**cases[0], "confirmed": "perhaps"})
    assert len({case["name"] for case in cases}) == len(cases)


def test_every_known_mistake_is_tried_here_and_listed_in_the_docs():
    assert list(known_mistakes()) == [*outsider.KEY_MISTAKES, *outsider.SCORE_MISTAKES]
    assert all(f"`{name}`" in (ROOT / "docs/testing.md").read_text("utf-8") for name in known_mistakes())


def test_an_independent_scorer_passes():
    verdict = scorer_verdict()
    assert (verdict.failures, verdict.likely_mistakes, verdict.n_cases) == ([], [], len(SCORES))


@pytest.mark.parametrize("mistake", known_mistakes())
def test_a_scorer_with_one_mistake_fails_the_cases_that_say_so_and_is_told_which(mistake):
    verdict = scorer_verdict(mistake)
    assert [failure.case for failure in verdict.failures] == [c.name for c in SCORES if mistake in c.detects]
    assert not verdict.passed and names(verdict) == [mistake]


@pytest.mark.parametrize("mistake", outsider.KEY_MISTAKES)
def test_a_key_with_one_mistake_fails_the_cases_that_say_so_and_is_told_which(mistake):
    verdict = judge_keys(KEYS, [outsider.key(case.smiles, mistake) for case in KEYS])
    assert [failure.case for failure in verdict.failures] == [c.name for c in KEYS if mistake in c.detects]
    assert not verdict.passed and names(verdict) == [mistake]


def test_several_mistakes_are_all_named():
    mistakes = ["invalid-dropped", "missing-left-out", "no-tautomer-step", "silent-cut"]
    assert sorted(names(scorer_verdict(*mistakes))) == mistakes


def test_no_mistake_is_named_for_a_program_that_is_wrong_everywhere():
    for verdict in (judge_keys(KEYS, ["X"] * len(KEYS)), judge_scores(SCORES, [Answer(None)] * len(SCORES))):
        assert not verdict.passed and names(verdict) == []


def test_the_command_passes_our_key_and_fails_a_plain_inchikey(cli):
    ours = cli(
        "conformance", "--key-command", f'"{sys.executable}" -m casmi_spec.conformance.print_keys', "--json"
    )
    assert (ours.status, ours.json["passed"], ours.json["verdicts"][0]["n_cases"]) == (0, True, len(KEYS))
    plain = cli("conformance", "--key-command", '"{}" "{}" key no-tautomer-step'.format(*OUTSIDER))
    assert plain.status == 1
    assert "likely mistake no-tautomer-step" in plain.stdout and "vinyl alcohol: expected" in plain.stdout


@pytest.mark.parametrize(
    ("code", "problem"),
    [
        ("print('A')", f"printed 1 line for {len(KEYS)} SMILES"),
        ("import sys; sys.exit('boom')", "exit status 1: boom"),
        ("while True: print('x' * 10000)", "more than 8 MiB"),
    ],
)
def test_a_key_command_that_cannot_be_judged_fails(code, problem):
    result = check_conformance(python(code))
    assert not result.passed and problem in result.verdicts[0].problem


@pytest.mark.parametrize("option", ["key_command", "score_command"])
def test_a_program_that_hangs_is_stopped_and_not_started_again(option, tmp_path):
    code = f"import time; open({str(tmp_path / 'starts')!r}, 'a', 1).write('x\\n'); time.sleep(600)"
    (tmp_path / "starts").touch()
    result = check_conformance(**{option: python(code)}, timeout=0.3)
    assert not result.passed and "did not finish in 0.3 s" in result.verdicts[0].problem
    assert len((tmp_path / "starts").read_text().split()) <= 1


READS = "import sys; text = open(sys.argv[{}], 'rb').read(); assert text.count(b';') < 25; "


@pytest.mark.parametrize(
    "command",
    [
        python(READS.format(1) + "print(1)"),
        [*python(READS.format(2) + "print('scoring...\\nMRR@25=1.000000')"), "{truth}", "{submission}"],
        [*python(READS.format(2) + "print('{\"mrr\": 1}')"), "--truth={truth}"],
    ],
)
def test_the_ways_to_call_a_score_command_and_to_answer(command, few_cases):
    with settings(jobs=2):
        assert check_conformance(score_command=command).passed


@pytest.mark.parametrize("printed", ["", "rejected", "nan", "0.99", "{}"])
def test_output_that_is_no_score_is_no_refusal_either(printed, few_cases):
    assert len(check_conformance(score_command=python(f"print({printed!r})")).verdicts[0].failures) == 3


def test_case_files_are_written_byte_for_byte():
    with case_files("\ufeffa\r\n", "é\n") as paths:
        assert list(map(Path.read_bytes, paths)) == [b"\xef\xbb\xbfa\r\n", b"\xc3\xa9\n"]


def test_no_shell_is_used():
    assert words_of(r'C:\bin\key.exe "a b" $HOME #1 ; >out') == [
        r"C:\bin\key.exe",
        "a b",
        "$HOME",
        "#1",
        ";",
        ">out",
    ]
    echo = [*python("import sys; sys.exit(sys.argv[1])"), "$HOME;*"]
    assert "$HOME;*" in check_conformance(echo).verdicts[0].problem


@pytest.mark.parametrize(
    ("call", "problem"),
    [
        (check_conformance, "nothing to check"),
        (partial(check_conformance, " "), "is empty"),
        (partial(check_conformance, "'open"), "never closed"),
        (partial(check_conformance, "no-such-program-here"), "cannot be run"),
        (partial(check_conformance, score_command="no-such-program-here"), "cannot be run"),
        (partial(check_conformance, "x", timeout=float("nan")), "above 0"),
    ],
)
def test_wrong_calls(call, problem):
    with pytest.raises(InputError, match=problem):
        call()

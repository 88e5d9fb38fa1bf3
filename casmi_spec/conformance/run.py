"""`conformance`: does this program compute the contest's key, or its score?"""

import json
import re
import tempfile
import threading
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

from casmi_spec.chem.release import sign
from casmi_spec.conformance.cases import ScoreCase, key_cases, score_cases
from casmi_spec.conformance.program import CommandLine, Finished, ProgramError, run_program, words_of
from casmi_spec.conformance.verdict import Answer, Verdict, judge_keys, judge_scores
from casmi_spec.core.defaults import CONFORMANCE_SECONDS
from casmi_spec.core.errors import InputError, counted
from casmi_spec.core.profiles import CASMI26
from casmi_spec.core.progress import progress
from casmi_spec.core.results import Result
from casmi_spec.core.settings import current_settings, settings

_PLACES = ("{submission}", "{truth}")


class Conformance(Result):
    passed: bool
    verdicts: list[Verdict]


def check_conformance(
    key_command: CommandLine | None = None,
    score_command: CommandLine | None = None,
    *,
    timeout: float = CONFORMANCE_SECONDS,
) -> Conformance:
    """Run the conformance cases against other programs, without a shell.

    Args:
        key_command: A program that reads one SMILES on each line, and prints its key or an empty line.
        score_command: A program that is given the paths of a submission and a truth, last or in place of
            `{submission}` and `{truth}`. It prints the MRR, or exits with a status other than 0 to refuse.
        timeout: The seconds allowed each time that a program is started.
    """
    if key_command is None and score_command is None:
        raise InputError("there is nothing to check; give --key-command, --score-command or both")
    if not timeout > 0:
        raise InputError(f"the time-out is {timeout}; give a number of seconds above 0")
    checks = [
        (check, words_of(command))
        for check, command in ((_check_keys, key_command), (_check_scores, score_command))
        if command is not None
    ]
    verdicts = [check(words, timeout) for check, words in checks]
    # The verdicts are recorded, so the RDKit that is installed here plays no part.
    with settings(allow_other_rdkit=True):
        signature = sign(CASMI26)
    return Conformance(signature=signature, passed=all(each.passed for each in verdicts), verdicts=verdicts)


def _check_keys(words: list[str], timeout: float) -> Verdict:
    cases = key_cases()
    try:
        finished = run_program(
            words, "".join(f"{case.smiles}\n" for case in cases), timeout, threading.Event()
        )
        assert finished
        lines = finished.stdout.splitlines()
        if finished.status:
            raise ProgramError(f"it failed ({finished.complaint}); print an empty line where there is no key")
        if len(lines) != len(cases):
            raise ProgramError(
                f"it printed {counted(len(lines), 'line')} for {len(cases)} SMILES; print one for each, empty "
                "where there is no key, and send anything else to standard error"
            )
    except ProgramError as error:
        return Verdict(kind="key", n_cases=len(cases), failures=[], likely_mistakes=[], problem=str(error))
    return judge_keys(cases, [line.strip() for line in lines])


@contextmanager
def case_files(submission_text: str, truth_text: str) -> Iterator[tuple[Path, Path]]:
    """The paths of a submission and a truth, byte for byte, in a temporary folder."""
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        submission, truth = Path(folder, "submission.csv"), Path(folder, "truth.csv")
        submission.write_bytes(submission_text.encode())
        truth.write_bytes(truth_text.encode())
        yield submission, truth


def _check_scores(words: list[str], timeout: float) -> Verdict:
    cases, stop = score_cases(), threading.Event()
    words = words + [place for place in _PLACES if not any(place in word for word in words)]

    def run(case: ScoreCase) -> Finished | None:
        with case_files(case.submission, case.truth) as (submission, truth):
            filled = [
                word.replace(_PLACES[0], str(submission)).replace(_PLACES[1], str(truth)) for word in words
            ]
            try:
                return run_program(filled, "", timeout, stop)
            except ProgramError as error:
                stop.set()
                raise ProgramError(f"on the case {case.name!r}, {error}") from None

    answers = []
    try:
        # One at a time unless asked: a stranger's program may keep its working files under fixed names.
        with (
            ThreadPoolExecutor(current_settings().jobs or 1) as pool,
            progress("cases", len(cases)) as advance,
        ):
            try:
                for finished in pool.map(run, cases):
                    if finished:
                        answers.append(_answer(finished))
                    advance(1)
            finally:
                stop.set()
    except ProgramError as error:
        return Verdict(kind="score", n_cases=len(cases), failures=[], likely_mistakes=[], problem=str(error))
    return judge_scores(cases, answers)


def _answer(finished: Finished) -> Answer:
    if finished.status:
        return Answer(None, finished.complaint)
    printed = finished.stdout.strip()
    try:
        if printed.startswith("{"):
            return Answer(float(json.loads(printed)["mrr"]))
        return Answer(float(re.split(r"[\s:=]", printed)[-1]))
    except (ValueError, KeyError, TypeError):
        return Answer(None, f"it printed {printed!r}", is_readable=False)

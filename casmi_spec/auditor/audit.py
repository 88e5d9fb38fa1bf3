"""`audit`: every check, run together."""

from collections.abc import Collection, Iterable
from typing import Any

from casmi_spec.auditor.errors import id_mismatches, rejections
from casmi_spec.auditor.findings import Audit, Finding, Repair, SubmissionRejectedError
from casmi_spec.auditor.repair import repaired
from casmi_spec.auditor.warnings import guess_warnings, row_warnings, unstable_keys
from casmi_spec.chem.release import sign
from casmi_spec.compute.values import remembering
from casmi_spec.core.defaults import MASS_FLOOR_MDA, MASS_PPM
from casmi_spec.core.files import PathLike, refuse_overwrite
from casmi_spec.core.profiles import DEFAULT_METRIC, MetricProfile, MetricSource, profile_named
from casmi_spec.data.submission import (
    Submission,
    SubmissionSource,
    read_submission,
    require_submission_name,
    write_submission,
)
from casmi_spec.io.source import Source


@remembering()
def audit(
    submission: SubmissionSource,
    ids: Source | Collection[str] | None = None,
    *,
    molecules: Source | None = None,
    ppm: float = MASS_PPM,
    floor_mda: float = MASS_FLOOR_MDA,
    deep: bool = False,
    strict: bool = False,
    fix: PathLike | None = None,
    metric: MetricSource = DEFAULT_METRIC,
) -> Audit:
    """Find everything that would get a submission rejected, or that wastes score.

    Args:
        submission: A CSV file, another table, or a mapping from each id to its guesses.
        ids: The ids that the submission must have, as a list or as a table with `molecule_id`.
        molecules: A table of precursors and adducts. With it, the mass of each guess is checked.
        ppm: How far a guess's ion may lie from the precursor, in parts per million.
        floor_mda: The least such tolerance, in mDa.
        deep: Also find guesses whose key depends on how their SMILES is spelled. This is slow.
        strict: Let warnings, and not only errors, make `passed` false.
        fix: Where to write a repaired copy. The findings are still those of the original.
        metric: The metric profile whose rules apply.

    Returns:
        The verdict, and every finding with its line and remedy.
    """
    profile = profile_named(metric)
    sign(profile)
    inputs = (submission, ids, molecules)
    refuse_overwrite([fix], inputs)
    require_submission_name(fix)
    read = read_submission(submission, profile)
    expected = None if ids is None else _expected_ids(ids)
    findings = [
        *rejections(read, profile),
        *(id_mismatches(read, expected) if expected is not None else ()),
        *guess_warnings(read.entries, profile),
        *row_warnings(read.entries, profile),
        *(unstable_keys(read.entries, profile) if deep else ()),
    ]
    if molecules is not None:
        from casmi_spec.auditor.masses import mass_mismatches

        findings += mass_mismatches(read.entries, molecules, ppm, floor_mda)
    result = _verdict(read, findings, profile, strict)
    if fix is None:
        return result
    lists, changes = repaired(read, expected, profile)
    write_submission(lists, fix, inputs)
    return result.model_copy(update={"repair": Repair(path=str(fix), changes=changes)})


def accepted_submission(source: SubmissionSource, profile: MetricProfile) -> Submission:
    """Read a submission for scoring; raises SubmissionRejectedError where the contest would give no score."""
    submission = read_submission(source, profile)
    if errors := list(rejections(submission, profile)):
        raise SubmissionRejectedError(_verdict(submission, errors, profile, strict=False))
    return submission


def _expected_ids(ids: Any) -> list[str]:
    if isinstance(ids, list | tuple | set | frozenset):
        return sorted(set(map(str, ids)))
    # Imported here so that a plain audit starts without Arrow.
    from casmi_spec.data.molecules import read_ids

    return read_ids(ids)


def _verdict(
    submission: Submission, findings: Iterable[Finding], profile: MetricProfile, strict: bool
) -> Audit:
    ordered = sorted(
        findings, key=lambda found: (found.severity, found.line is None, found.line, found.slot or 0)
    )
    accepted = all(found.severity != "error" for found in ordered)
    return Audit(
        signature=sign(profile),
        file=submission.name,
        accepted=accepted,
        passed=accepted and not (strict and ordered),
        n_rows=len(submission.rows),
        findings=ordered,
    )

import math
from collections.abc import Iterator

from casmi_spec.annotation.result import Annotation
from casmi_spec.annotation.selection import Acceptance
from casmi_spec.annotation.study import InputSummary
from casmi_spec.core.errors import counted
from casmi_spec.report.annotation_browser import browser_markup, browser_script
from casmi_spec.report.page import Block, Interactive, Page, PageTable, Text
from casmi_spec.report.pages.common import ROLE_NOTE, data_notes

_MOST_DIFFERENCES = 3
_LEVELS = {
    "2a": "a probable structure, from a match to a measured library spectrum",
    "2b": "a probable structure, from diagnostic evidence",
    "3": "a tentative candidate",
    "4": "only the formula is established",
    "5": "only the mass is established",
}


def page(result: Annotation) -> Page:
    where = f" The table is in {result.output}." if result.output else ""
    blocks: list[Block] = [
        Text(
            f"{result.n_annotated:,} of {counted(result.n_features, 'feature')} have a top hit, which is the "
            f"candidate that the policy {result.policy} ranks first.{where}",
            "headline",
        ),
        *_verdict(result),
        *_known_answers(result),
        Text("A policy is the set of rules that combines the engines' lists into one.", "note"),
        *data_notes(result.data),
    ]
    if result.n_stereo_disputed:
        blocks.append(
            Text(
                f"The engines give different stereoisomers for {counted(result.n_stereo_disputed, 'top hit')}, "
                "which MS/MS seldom tells apart. The column other_stereoisomers names them.",
                "warning",
            )
        )
    blocks += [
        Interactive(lambda: browser_markup(result), browser_script()),
        PageTable(
            "Identification levels of the top hits (Schymanski et al. 2014)",
            ["Level", "Top hits", "Meaning"],
            [(level, count, _LEVELS[level]) for level, count in result.levels.items()],
            name="levels",
        ),
        PageTable(
            "Engines",
            ["Engine", "Role", "Features with a candidate", "Top hits that it also puts first"],
            [(name, each.role, each.n_features, each.n_agreeing) for name, each in result.channels.items()],
        ),
        Text(ROLE_NOTE, "note"),
        PageTable(
            "Inputs",
            ["Input", "Read as", "Ids from", "Rows left out", "Of those, hits of another mass"],
            [
                (_location(each), each.format, each.id_column, each.n_skipped, each.n_analogues)
                for each in result.inputs
            ],
        ),
    ]
    if any(each.n_skipped for each in result.inputs):
        blocks.append(
            Text(
                "A row is left out if it has no structure or score, is a library hit of another mass, is for the other "
                "ion mode, or belongs to a feature that --molecules does not list. `casmi-spec import` lists them.",
                "note",
            )
        )
    return Page.of("Annotations", blocks)


def _location(read: InputSummary) -> str:
    if len(read.files) > 1:
        return f"{len(read.files):,} files of {read.name}"
    return read.files[0] if read.files else read.name


def _verdict(result: Annotation) -> Iterator[Text]:
    if result.known and result.known.differences:
        yield Text(
            "The features with known answers are unlike the rest, so they cannot vouch for them, and no top hit is "
            f"accepted. Among the rest, {'; '.join(result.known.differences[:_MOST_DIFFERENCES])}. Get answers for "
            "a random choice of the features, or annotate only the features that resemble the known ones.",
            "warning",
        )
    elif result.selection:
        yield _selection_verdict(result.selection)
    elif result.known:
        yield Text(
            "To accept top hits at a promised share of errors, add --max-error, such as --max-error 0.1."
        )
    if result.withheld:
        remedy = (
            ""
            if result.known
            else " Give --truth, with the structures of some features, to get an error rate."
        )
        reasons = "; ".join(result.withheld[:_MOST_DIFFERENCES])
        yield Text(f"No probabilities are given, because {reasons}.{remedy}")


def _selection_verdict(selection: Acceptance) -> Text:
    promise = f"{100 * selection.max_error:g}%"
    if not selection.n_tested:
        return Text(
            "Every top hit belongs to a feature with a known answer, so none is left to accept.", "warning"
        )
    if selection.n_accepted:
        return Text(
            f"{selection.n_accepted:,} of the {counted(selection.n_tested, 'top hit')} with no known answer are "
            f"accepted. On average over studies, at most {promise} of the accepted ones are wrong, provided that "
            "the features with known answers resemble the rest.",
            "good",
        )
    if selection.known_needed is None:
        need = (
            f"That takes at least {counted(selection.fewest_known, 'known answer')}, and their best-scoring top "
            "hits must be wrong less often than they are here."
        )
    else:
        need = f"That would take about {counted(selection.known_needed, 'known answer')} of the same kind."
    if selection.least_error is not None and selection.least_error < 0.5:
        least = math.ceil(round(selection.least_error * 100, 7)) / 100
        need += f" With the answers that you have, the lowest --max-error that accepts any is {least:g}."
    return Text(
        f"No top hit can be accepted with at most {promise} errors, from "
        f"{counted(selection.n_known_structures, 'known structure')}. {need}",
        "warning",
    )


def _known_answers(result: Annotation) -> Iterator[Text]:
    if known := result.known:
        yield Text(
            f"The top hit is right for {known.n_right:,} of the {counted(known.n_features, 'feature')} with a known "
            f"answer ({counted(known.n_structures, 'distinct structure')}). None of these was ranked by a fit that "
            "had seen its answer."
        )

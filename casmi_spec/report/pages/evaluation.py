from collections.abc import Iterator

from casmi_spec.evaluation.evaluate import Evaluation, Miss
from casmi_spec.report.page import Block, Gallery, Page, PageTable, StructurePair, Text, band, signed, span
from casmi_spec.report.pages.common import CLASS_NOTE, MCES_NOTE, POLICY_NOTE, ROLE_NOTE, data_notes, mrr_note
from casmi_spec.report.pages.evaluation_charts import groups_chart, losses, reliability_chart, score_charts
from casmi_spec.report.pages.study_notes import cases, masks_note, reversed_notes

_STEPS = {
    "c": "the share of answers that are among the candidates",
    "r": "of those answers, the share that make the list",
    "e": "of those in the list, the mean of 1/rank",
}
_MOST_TO_GAIN = {"c": "more candidates", "r": "making the list", "e": "better order"}
_ADVICE = {
    "c": "The most can be gained where the answer is not among the candidates. Add a database or an engine, or "
    "widen the mass window.",
    "r": "The most can be gained where the answer is a candidate but is ranked too low to make the list. Narrow the "
    "mass window, or try other rankings with `casmi-spec compare --bake-off`.",
    "e": "The most can be gained where the answer is in the list but is not first. Add an engine that tells isomers "
    "apart, or try other rankings with `casmi-spec compare --bake-off`.",
}
_STATUS = {
    "fired": "",
    "never-fired": "never fired",
    "channel-absent": "idle, because the data has no {} channel",
}


def page(result: Evaluation) -> Page:
    sections = _verdict, _steps, _channels, _groups, _rules, _calibration
    misses = Gallery("Wrong first guesses, the most confident first", [*map(_pair, result.worst_misses)])
    ranks = list((result.ranks or {}).items())
    return Page.of(
        f"Evaluation of {result.policy}",
        [
            *(block for section in sections for block in section(result)),
            misses,
            PageTable("The rank of each answer", ["molecule_id", "rank"], ranks, name="ranks"),
        ],
    )


def _pair(miss: Miss) -> StructurePair:
    fate = f"at rank {miss.rank}" if miss.rank else "not listed" if miss.in_pool else "not a candidate"
    caption = f"{miss.molecule_id}: the answer is {fate}"
    return StructurePair(caption, ("answer", "first guess"), (miss.truth, miss.guess))


def _verdict(result: Evaluation) -> Iterator[Block]:
    yield Text(
        f"The policy {result.policy} scores MRR@{result.cutoff} {result.mrr:.4f} (95% interval {span(result.ci)}).",
        "headline",
    )
    if plain := result.without_priors:
        yield Text(
            f"Without priors it is {plain.mrr:.4f} ({span(plain.ci)}), so they add {signed(plain.gain)} "
            f"({span(plain.gain_ci, '+')}). Priors say how well known a candidate is ({', '.join(plain.columns)}). "
            "They flatter a benchmark of well-known compounds, so expect the score without them on new ones."
        )
    yield Text(_ADVICE[result.binding] if result.headroom[result.binding] else "Every first guess is right.")
    yield from data_notes(result.data)
    yield from reversed_notes(result.reversed_channels)
    yield mrr_note(result.cutoff)
    yield POLICY_NOTE
    if result.masked and result.forecast:
        yield masks_note(result.forecast.class_prior)
    fitting = "Nothing was fitted on them."
    if result.folds:
        fitting = (
            f"They were split into {result.folds} parts, called folds, and each fold was scored by a fit on the "
            "others."
        )
    ties = "The order of tied candidates makes no difference."
    if result.ties.worst < result.ties.best:
        ties = (
            f"Other orders of tied candidates would give {span((result.ties.worst, result.ties.best))}, "
            f"and {result.ties.expected:.4f} on average."
        )
    yield Text(
        f"The score is over {cases(result.n_molecules, result.masked)}. {fitting} The interval is the range in "
        "which the score would probably lie on many more molecules like these. All the candidates in random order "
        f"would score {result.no_skill:.4f}. {ties}",
        "note",
    )
    if first := result.mces_at_1:
        yield Text(
            f"MCES@1, the mean distance of the first guess from the answer, is {first.value:.4f} "
            f"({span(first.ci)}). {MCES_NOTE}"
        )


def _steps(result: Evaluation) -> Iterator[Block]:
    yield PageTable(
        "Where the score goes: MRR = c x r x e",
        ["step", "meaning", "value", "lost here", "headroom"],
        [
            (term, _STEPS[term], getattr(result, term), signed(-lost), signed(gain))
            for (term, gain), lost in zip(result.headroom.items(), losses(result), strict=True)
        ],
        name="terms",
    )
    gated = ""
    if result.c_before_gates != result.c:
        gated = f" Before the policy's rules removed candidates, c was {result.c_before_gates:.4f}."
    yield Text(
        "The MRR is the product of the three values, and the three losses lead from a perfect 1 down to it. Headroom "
        "is what the MRR would gain if that step alone were perfect. It can be less than the loss, because the later "
        f"steps would lose part of the gain again.{gated}",
        "note",
    )
    yield from score_charts(result)


def _channels(result: Evaluation) -> Iterator[Block]:
    yield PageTable(
        "Each channel alone",
        ["channel", "role", "MRR", "over ties", "by chance", f"in its top {result.cutoff}", "lists it"],
        [
            (
                name,
                result.roles[name],
                own.mrr,
                span((own.ties.worst, own.ties.best)),
                own.no_skill,
                own.recall,
                own.c,
            )
            for name, own in sorted(result.channels.items(), key=lambda item: -item[1].mrr)
        ],
        name="channels",
    )
    yield Text(
        f'{ROLE_NOTE} Its MRR is the mean over the orders of its tied candidates, "over ties" runs from '
        'the worst order to the best, and "by chance" is what its own lists would score in random order. '
        f"The last two columns are the shares of molecules whose answer it has among its first {result.cutoff}, "
        "and anywhere in its list.",
        "note",
    )


def _groups(result: Evaluation) -> Iterator[Block]:
    by = result.by or ""
    yield PageTable(
        f"By {by}",
        [by, "molecules", "MRR", "95% interval", "by chance", "c", "r", "e", "most to gain"],
        [
            (
                label,
                own.n_molecules,
                own.mrr,
                span(own.ci),
                own.no_skill,
                own.c,
                own.r,
                own.e,
                _MOST_TO_GAIN[own.binding],
            )
            for label, own in result.groups.items()
        ],
        name="groups",
    )
    if forecast := result.forecast:
        if not result.masked:
            yield CLASS_NOTE
        if forecast.value is None:
            absent = " and ".join(forecast.unmeasured)
            yield Text(f"There is no forecast, because class {absent} has no molecule here.", "warning")
        elif not result.masked:
            yield Text(
                f"The forecast for a test whose classes have the shares "
                f"{' / '.join(f'{share:.2f}' for share in forecast.class_prior)} is {forecast.value:.4f} "
                f"({span(forecast.ci)}). The MRR at the top is for the shares that these molecules have."
            )
    if result.groups:
        yield PageTable(
            f"Each channel's MRR by {by}",
            [by, *result.channels],
            [
                (label, *(alone.mrr for alone in own.channels.values()))
                for label, own in result.groups.items()
            ],
            name="channels_by_group",
        )
        yield groups_chart(result)


def _rules(result: Evaluation) -> Iterator[Block]:
    if not result.rules:
        return
    yield PageTable(
        "What the policy's rules did",
        ["rule", "fired", "won", "lost", "MRR without it", "note"],
        [
            (r.name, r.fired, r.won, r.lost, r.mrr_without, _STATUS[r.status].format(" or ".join(r.absent)))
            for r in result.rules
        ],
        name="rules",
    )
    yield Text(
        'A rule "fired" on the molecules that it acted on. It "won" those that score higher with it than without, '
        'and "lost" those that score lower. An idle rule cannot act on this data. `casmi-spec policy show` prints '
        "what each rule does.",
        "note",
    )


def _calibration(result: Evaluation) -> Iterator[Block]:
    if calibration := result.calibration:
        yield PageTable(
            "Do the probabilities hold?",
            ["probability", "guesses", "predicted", "observed"],
            [(band(b.low, b.high), b.n, b.predicted, b.observed) for b in calibration.reliability],
            name="calibration",
        )
        yield Text(
            "The policy gives each guess a probability of being right, and the table groups the guesses by it. The "
            "probabilities hold if the observed share of right guesses is near the predicted one. They predict an MRR "
            f"of {calibration.expected_mrr:.4f}, and the real one is {calibration.realised_mrr:.4f}. The mean "
            f"squared error of the first guess's probability (the Brier score) is {calibration.brier:.4f}, where "
            f"one probability for all molecules would get {calibration.brier_no_skill:.4f}; lower is better.",
            "note",
        )
        yield reliability_chart(calibration)

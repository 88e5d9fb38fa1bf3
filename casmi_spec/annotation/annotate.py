"""`annotate`: from several engines' results to one table that a laboratory can defend."""

from collections import Counter
from collections.abc import Mapping, Sequence

import numpy as np

from casmi_spec.annotation.known import KnownAnswers
from casmi_spec.annotation.ranking import shortlist_of
from casmi_spec.annotation.result import Annotation, ChannelAgreement, KnownSummary
from casmi_spec.annotation.selection import select
from casmi_spec.annotation.shortlist import Shortlist
from casmi_spec.annotation.study import InputSummary, read_study
from casmi_spec.annotation.table import annotation_table, cytoscape_table
from casmi_spec.compute.values import remembering
from casmi_spec.core import defaults
from casmi_spec.core.errors import InputError
from casmi_spec.core.files import PathLike, refuse_overwrite
from casmi_spec.importers.inputs import read_inputs
from casmi_spec.io.source import Source
from casmi_spec.io.write import require_writable, write_table
from casmi_spec.policy.document import Policy
from casmi_spec.policy.loader import PolicySource, policy_files
from casmi_spec.policy.model import ModelSource, model_or_policy
from casmi_spec.policy.suitability import refuse_hidden_columns
from casmi_spec.policy.transfer import (
    LEAST_KNOWN_STRUCTURES,
    open_for,
    warn_of_opposing_channels,
)
from casmi_spec.stages.search import Probabilities, Search
from casmi_spec.stats.conformal import fewest_known


@remembering()
def annotate(
    inputs: Source | Sequence[Source] | Mapping[str, Source],
    output: PathLike | None = None,
    *,
    policy: PolicySource | None = None,
    model: ModelSource | None = None,
    truth: Source | None = None,
    molecules: Source | None = None,
    priors: Source | None = None,
    max_error: float | None = None,
    top: int = 5,
    cytoscape: PathLike | None = None,
    allow_other_channels: bool = False,
    folds: int = defaults.FOLDS,
    seed: int = defaults.SEED,
) -> Annotation:
    """Turn several engines' results into one table, with a row for each feature and rank.

    `to_frame()` on the result gives that table, whether or not it is also written.

    Args:
        inputs: Engines' files or folders, each recognised by its columns or named as `FORMAT:PATH`, or
            candidates tables. A mapping gives each one the name of its channel.
        output: Where to write the table, in the format that the extension names.
        policy: A path, a shipped name or a loaded policy. The default is the recommended one.
        model: A model that `fit` made, in place of a policy.
        truth: The answers for some features, such as standards. They fit the policy and calibrate the rest.
        molecules: The features to annotate, with their precursor m/z, adduct and retention time.
        priors: A table of structures and numbers, such as counts of references, for the ranking to use.
        max_error: Accept top hits so that on average at most this share of them is wrong. It needs `truth`.
        top: How many candidates to show for each feature.
        cytoscape: Where to write one row for each feature, keyed for Cytoscape's table import.
        allow_other_channels: Go on with the channels that the model and the inputs have in common.
        folds: Into how many parts the known answers are split, so that each is ranked by a fit on the others.
        seed: Sets the folds.
    """
    stored, loaded = model_or_policy(model, policy)
    _check_call(loaded, bool(stored), truth is not None, max_error, top)
    require_writable(output, cytoscape)
    read = read_inputs(inputs, molecules)
    sources = [model, truth, molecules, priors, *policy_files(policy), *(each.paths for each in read)]
    refuse_overwrite([output, cytoscape], sources)
    dataset, known = read_study(read, truth, molecules, priors, loaded.profile)
    if stored and known:
        stored.refuse_seen(dict(zip(known.ids, known.keys, strict=True)))
    dataset, search, reasons = open_for(stored, loaded, dataset, allow_other_channels)
    if not stored:
        warn_of_opposing_channels(search)
    answers = KnownAnswers.of(known, search.pool) if known else None
    differences = answers.differences_from_the_rest(search) if answers else []
    withheld = reasons if stored else _unsupported(answers, differences)
    shortlist = shortlist_of(stored.fitted if stored else loaded, search, answers, top, folds, seed)
    if loaded.ranking.yields is not Probabilities:
        withheld = [f"the ranking of {loaded.name} gives only scores"]
    accepted, selection = None, None
    if answers and max_error:
        accepted, selection = select(shortlist, answers, max_error, comparable=not differences)
    if withheld:
        shortlist = shortlist.without_probabilities()

    table = annotation_table(shortlist, dataset, search, loaded.levels or [], answers, accepted)
    by_feature = cytoscape_table(table)
    for written, path in ((table, output), (by_feature, cytoscape)):
        if path is not None:
            write_table(written, path, for_spreadsheet=True)
    top_hits = shortlist.rows(shortlist.rank == 1)
    result = Annotation(
        signature=loaded.sign(seed if answers else None),
        policy=loaded.name,
        output=None if output is None else str(output),
        n_features=len(by_feature),
        n_annotated=len(top_hits.rank),
        n_stereo_disputed=len(by_feature["other_stereoisomers"].drop_null()),
        levels=dict(sorted(Counter(by_feature["level"].drop_null().to_pylist()).items())),
        withheld=withheld,
        known=_summary(answers, top_hits, differences) if answers else None,
        selection=selection,
        channels=_agreements(top_hits, search),
        inputs=[InputSummary.of(each) for each in read],
        data=dataset.summary,
    )
    return result.carrying(annotations=table, cytoscape=by_feature)


def _check_call(policy: Policy, is_fitted: bool, has_truth: bool, max_error: float | None, top: int) -> None:
    if top < 1:
        raise InputError(f"top is {top}; give 1 or more")
    if max_error is not None and not 0 < max_error < 1:
        raise InputError(f"--max-error is {max_error:g}; give a share between 0 and 1, such as 0.1 for 10%")
    if has_truth:
        refuse_hidden_columns(policy)
    elif max_error:
        raise InputError(
            "an error rate can be promised only from known answers in data like yours; give --truth with the "
            f"structures of some features, such as standards (at least {fewest_known(max_error):,} for "
            f"{max_error:g}, and better several times that), or leave out --max-error"
        )
    elif not is_fitted and not policy.ranks_unfitted:
        raise InputError(
            f"{policy.name} learns from data; give known answers (--truth) or a fitted model (--model), or use "
            f"--policy {defaults.POLICY}, which needs neither"
        )


def _unsupported(answers: KnownAnswers | None, differences: list[str]) -> list[str]:
    """Why a fit on these answers can give no probabilities."""
    if answers is None:
        return ["no answers are known for data like this"]
    if differences:
        return ["the features with known answers are unlike the rest"]
    if answers.n_structures < LEAST_KNOWN_STRUCTURES:
        return [
            f"they need {LEAST_KNOWN_STRUCTURES} known structures, and the truth has {answers.n_structures}"
        ]
    return []


def _summary(answers: KnownAnswers, top_hits: Shortlist, differences: list[str]) -> KnownSummary:
    return KnownSummary(
        n_features=int(answers.known.sum()),
        n_structures=answers.n_structures,
        n_right=int(answers.hit[top_hits.candidate].sum()),
        differences=differences,
    )


def _agreements(top_hits: Shortlist, search: Search) -> dict[str, ChannelAgreement]:
    return {
        channel.name: ChannelAgreement(
            role=channel.rule.role,
            n_features=int(np.count_nonzero(channel.length)),
            n_agreeing=int(top_hits.put_first_by(channel, search).sum()),
        )
        for channel in search.channels
    }

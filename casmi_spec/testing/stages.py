"""The contract that every ranking, gate and slot rule keeps, whether it is built in or a plug-in's."""

import tempfile
from collections.abc import Iterator, Mapping
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.csv

from casmi_spec import plugins
from casmi_spec.auditor.audit import audit
from casmi_spec.data.dataset import Dataset, load_dataset
from casmi_spec.data.example import example_file
from casmi_spec.evaluation.evaluate import evaluate
from casmi_spec.evaluation.score import score
from casmi_spec.policy.apply import apply
from casmi_spec.policy.document import Policy
from casmi_spec.policy.engine import open_search, run
from casmi_spec.policy.loader import load_policy
from casmi_spec.policy.model import fit
from casmi_spec.stages.base import Stage
from casmi_spec.stages.gates import GATES
from casmi_spec.stages.ranking import RANKINGS
from casmi_spec.stages.search import Probabilities
from casmi_spec.stages.slots import SLOT_RULES
from casmi_spec.testing.failure import failure

_TOLERANCE = 1e-9


def check_stage(stage: Stage | type[Stage], *, when: Mapping[str, Any] | None = None) -> None:
    """Assert that a ranking, gate or slot rule keeps the contract of a stage, on the bundled example.

    The example's channels are `library`, `fingerprint`, `fragmenter` and `analog`. A stage whose kind is not
    known yet is added, as `casmi_spec.plugins.add` would.

    Args:
        stage: The stage with its fields set, or its class if every field has a default.
        when: A condition under which to try a gate or slot rule. By default it applies everywhere.
    """
    __tracebackhide__ = True
    instance = stage if isinstance(stage, Stage) else stage.model_validate({})
    policy = _policy_with(instance, when)
    with tempfile.TemporaryDirectory() as folder:
        breaches = [
            *_undescribed(type(instance)),
            *_in_files(policy, Path(folder)),
            *_when_scored(policy, Path(folder)),
            *_when_applied(policy, Path(folder)),
        ]
    if breaches:
        raise failure(f"the stage {instance.kind!r} breaks its contract", breaches)


def _policy_with(stage: Stage, when: Mapping[str, Any] | None) -> Policy:
    if not any(
        kinds.takes(type(stage))
        and stage.kind in kinds.available()
        and kinds.named(stage.kind) is type(stage)
        for kinds in (RANKINGS, GATES, SLOT_RULES)
    ):
        plugins.add(type(stage))
    fields = stage.model_dump(mode="json", by_alias=True, exclude_none=True)
    condition = {"when": dict(when)} if when else {}
    document = load_policy("v3").document() | {"name": "contract", "gates": [], "slots": []}
    if isinstance(stage, plugins.Ranker):
        return load_policy(document | {"ranking": fields})
    if isinstance(stage, plugins.Action):
        return load_policy(document | {"gates": [condition | {"then": fields}]})
    return load_policy(document | {"slots": [fields | condition]})


@cache
def _table(name: str) -> pa.Table:
    return pyarrow.csv.read_csv(example_file(name))


def _example(shuffled: bool = False) -> Dataset:
    """Loaded anew each time, since a faulty stage may change it."""
    tables = [_table(name) for name in ("candidates", "truth", "molecules")]
    if shuffled:
        tables = [each.take(np.random.default_rng(0).permutation(len(each))) for each in tables]
    return load_dataset(tables[0], tables[1], tables[2])


def _undescribed(stage: type[Stage]) -> Iterator[str]:
    if not stage.__doc__:
        yield "it has no docstring"
    for name, field in stage.model_fields.items():
        if name != "kind" and not field.description:
            yield f"its field {name!r} has no description"


def _in_files(policy: Policy, folder: Path) -> Iterator[str]:
    (folder / "policy.yaml").write_text(policy.to_yaml(), encoding="utf-8")
    if load_policy(folder / "policy.yaml") != policy:
        yield "it is not the same after being written to YAML and read again"


def _when_scored(policy: Policy, folder: Path) -> Iterator[str]:
    written = folder / "submission.csv"
    result = evaluate(policy, _example(), submission=written)
    if result.mrr != score(written, example_file("truth")).mrr:
        yield "its score differs from that of the submission that it writes"
    if not result.ties.worst - _TOLERANCE <= result.mrr <= result.ties.best + _TOLERANCE:
        yield "its score lies outside its own range over ties"
    if codes := {finding.code for finding in audit(written).findings} - {"unused-slots"}:
        yield f"its submission has the findings {sorted(codes)}"
    if evaluate(policy, _example(shuffled=True)).model_dump() != result.model_dump():
        yield "its result changes from run to run, or with the order of the rows"
    # All but one of these molecules have no candidate, and a stage must not stumble over that.
    evaluate(policy, _table("candidates").slice(0, 20), _table("truth"), _table("molecules"))


def _when_applied(policy: Policy, folder: Path) -> Iterator[str]:
    dataset = _example()
    search = open_search(dataset, policy)
    before = [(each.score.copy(), each.weight.copy(), each.candidate.copy()) for each in search.channels]
    model = fit(policy, dataset, output=folder / "model.json")
    lists = run(model.fitted, search).lists
    for old, new in zip(before, search.channels, strict=True):
        if not all(map(np.array_equal, old, (new.score, new.weight, new.candidate))):
            yield f"it changes the channel {new.name!r} in place, where it should return a changed copy"
    if not np.array_equal(np.sort(lists.candidate), np.flatnonzero(lists.search.admitted)):
        yield "its lists do not hold each admitted candidate exactly once"
    if np.isnan(lists.scores.value).any():
        yield "it gives some candidates NaN as their score"
    if isinstance(lists.scores, Probabilities):
        total = np.bincount(search.pool.molecule, lists.scores.probability)
        if lists.scores.probability.min() < 0 or total.max() > 1 + _TOLERANCE:
            yield "its probabilities are negative, or add up to more than 1 for a molecule"
    everyone = apply(model, dataset).guesses
    few = apply(folder / "model.json", _table("candidates"), _table("molecules").slice(40, 5)).guesses
    if any(guesses != everyone[molecule] for molecule, guesses in few.items()):
        yield "a molecule's list changes once the model is saved, or with the other molecules of the run"

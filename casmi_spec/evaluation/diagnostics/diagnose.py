"""`diagnose`: every diagnostic, run together."""

from collections.abc import Callable, Sequence
from typing import Any

from pydantic import Field

from casmi_spec.core import defaults
from casmi_spec.core.errors import InputError
from casmi_spec.core.progress import progress
from casmi_spec.core.results import Result
from casmi_spec.data.candidates import CandidateSources
from casmi_spec.data.dataset import Dataset
from casmi_spec.data.resolve import DataSummary
from casmi_spec.evaluation.diagnostics.admission import Admission, admission
from casmi_spec.evaluation.diagnostics.base import Subject
from casmi_spec.evaluation.diagnostics.confidence import Confidence, confidence
from casmi_spec.evaluation.diagnostics.duds import DudEffect, dud_effect
from casmi_spec.evaluation.diagnostics.mock_witness import MockWitness, mock_witness
from casmi_spec.evaluation.diagnostics.null import PermutationNull, null_scores, permutation_null
from casmi_spec.evaluation.diagnostics.pool_size import PoolSize, pool_size
from casmi_spec.evaluation.diagnostics.redundancy import Redundancy, redundancy
from casmi_spec.evaluation.diagnostics.row_order import RowOrder, row_order
from casmi_spec.evaluation.diagnostics.sensors import SensorFailure, sensor_failure
from casmi_spec.io.source import Source
from casmi_spec.policy.engine import open_training
from casmi_spec.policy.loader import PolicySource, load_policy
from casmi_spec.policy.study import load_study
from casmi_spec.stages.direction import warn_of_reversed_channels

_LEAST_STRUCTURES = 10


class Diagnosis(Result):
    policy: str
    n_molecules: int
    cutoff: int
    conclusive: bool = Field(description="False if the true structures are too few for any verdict.")
    null: PermutationNull
    mock_witness: MockWitness
    row_order: RowOrder
    effective_channels: float
    witnesses: Redundancy = Field(description="How far the channels repeat each other.")
    admission: Admission
    confidence: Confidence
    dud_effect: DudEffect
    pool_size: PoolSize
    sensor_failure: SensorFailure
    reversed_channels: list[str] = Field(description="Those that do far worse than chance.")
    class_prior: list[float] | None = Field(description="The weights of the classes under masks; else null.")
    data: DataSummary


def diagnose(
    policy: PolicySource | None = None,
    candidates: Dataset | CandidateSources | None = None,
    truth: Source | None = None,
    molecules: Source | None = None,
    *,
    class_prior: Sequence[float] | None = None,
    tried: int = 1,
    draws: int = defaults.NULL_DRAWS,
    folds: int = defaults.FOLDS,
    seed: int = defaults.SEED,
) -> Diagnosis:
    """Ask whether the channels and the holdout can be trusted.

    Args:
        policy: A path, a shipped name or a loaded policy. None is the default policy.
        candidates: The scored candidates, runs under `Masks`, or a loaded dataset. The default is the example.
        truth: The answers.
        molecules: A table of what else is known of each molecule, such as its adduct.
        class_prior: The shares of novelty classes 1, 2 and 3. The default is the policy's own.
        tried: How many ideas were tried on this holdout. The more there were, the more luck explains.
        draws: How many times the pools are scored at random.
        folds: The number of folds for whatever is fitted.
        seed: Sets the folds and the random draws.
    """
    if tried < 1 or draws < defaults.NULL_DRAWS:
        raise InputError(f"`tried` must be at least 1, and `draws` at least {defaults.NULL_DRAWS:,}")
    loaded = load_policy(policy)
    loaded, dataset = load_study(loaded, candidates, truth, molecules, class_prior)
    subject = Subject(dataset, loaded, open_training(dataset, loaded), folds, seed)
    reversed_channels = warn_of_reversed_channels(subject.training)
    null = null_scores(subject, draws, tried)
    questions: dict[str, Callable[[Subject], Any]] = {
        "null": lambda subject: permutation_null(subject, null, tried),
        "mock_witness": lambda subject: mock_witness(subject, null),
        "row_order": row_order,
        "witnesses": redundancy,
        "admission": admission,
        "confidence": confidence,
        "dud_effect": dud_effect,
        "pool_size": pool_size,
        "sensor_failure": sensor_failure,
    }
    answers = {}
    with progress("diagnostics", len(questions)) as advance:
        for name, ask in questions.items():
            with advance.standing_for(1):
                answers[name] = ask(subject)
    if (count := subject.sample.n_structures) < _LEAST_STRUCTURES:
        verdict = f"There are too few true structures to say: {count}, where {_LEAST_STRUCTURES} are needed."
        answers = {
            name: own.model_copy(update={"concern": False, "verdict": verdict})
            for name, own in answers.items()
        }
    return Diagnosis(
        **answers,
        signature=loaded.sign(seed),
        policy=loaded.name,
        n_molecules=dataset.pool.n_molecules,
        conclusive=count >= _LEAST_STRUCTURES,
        effective_channels=answers["witnesses"].effective_channels,
        reversed_channels=reversed_channels,
        class_prior=subject.sample.shares.tolist() if subject.sample.masked else None,
        cutoff=loaded.profile.cutoff,
        data=dataset.summary,
    )

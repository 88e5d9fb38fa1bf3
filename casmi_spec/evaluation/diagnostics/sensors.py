"""Sensor failure: do the misses inside the pool cluster by adduct, collision energy or any other column?"""

from collections.abc import Iterator

import numpy as np
from pydantic import Field

from casmi_spec.core.arrays import Bools, Floats
from casmi_spec.core.defaults import ALPHA
from casmi_spec.core.errors import InputError
from casmi_spec.core.results import Record
from casmi_spec.data.masks import OTHER_SPECTRA
from casmi_spec.evaluation.diagnostics.base import Diagnostic, Subject
from casmi_spec.evaluation.summary import groups_by
from casmi_spec.stats.resampling import holm

_LEAST_A_GROUP = 10


class Cluster(Record):
    sensor: str = Field(description="A channel, or the policy.")
    column: str
    p: float = Field(description="Chi-squared, with Holm's correction over all sensors and columns.")
    worst: str = Field(description="The value with the highest miss rate.")
    n: int
    miss_rate: float = Field(
        description="The share of its molecules whose truth is in the pool but not first."
    )
    miss_rate_elsewhere: float


class SensorFailure(Diagnostic):
    tests: list[Cluster] = Field(description="The clearest first.")


def sensor_failure(subject: Subject) -> SensorFailure:
    counted = subject.independent(subject.n_hits > 0)
    sensors = [(f"policy {subject.policy.name}", subject.scored.outcome), *subject.alone.items()]
    tests = [
        test
        for column, groups in _columns(subject, counted)
        for sensor, outcome in sensors
        if (test := _tested(sensor, column, groups, (outcome.rank != 1) * 1.0))
    ]
    corrected = holm(np.array([test.p for test in tests]))
    order = np.argsort([test.p for test in tests], kind="stable")
    tests = [tests[index].model_copy(update={"p": float(corrected[index])}) for index in order]
    found = list(dict.fromkeys(test.column for test in tests if test.p < ALPHA))
    if found:
        top = tests[0]
        verdict = (
            f"Misses cluster by {', '.join(found)}. Most clearly, {top.sensor} misses {top.miss_rate:.0%} where "
            f"{top.column} is {top.worst}, and {top.miss_rate_elsewhere:.0%} elsewhere."
        )
    else:
        verdict = (
            "Misses do not cluster by any column."
            if tests
            else "No column has groups large enough to test whether misses cluster; give more with --molecules."
        )
    return SensorFailure(tests=tests, concern=bool(found), verdict=verdict)


def _columns(subject: Subject, counted: Bools) -> Iterator[tuple[str, dict[str, Bools]]]:
    for column, values in sorted(subject.dataset.pool.molecule_columns.items()):
        if subject.sample.masked and column in ("class", OTHER_SPECTRA):
            # The masks are made to cause misses, so finding that would only hide other findings.
            continue
        try:
            groups = {label: own & counted for label, own in groups_by(values, column).items()}
        except InputError:
            # A value for nearly every molecule, such as a name, forms no groups.
            continue
        large = {label: own for label, own in groups.items() if own.sum() >= _LEAST_A_GROUP}
        rest = counted & ~np.any([np.zeros_like(counted), *large.values()], axis=0)
        yield column, large | ({"(any rarer value)": rest} if rest.sum() >= _LEAST_A_GROUP else {})


def _tested(sensor: str, column: str, groups: dict[str, Bools], missed: Floats) -> Cluster | None:
    from scipy.special import chdtrc

    sizes = np.array([own.sum() for own in groups.values()])
    misses = np.array([missed[own].sum() for own in groups.values()])
    if len(groups) < 2 or misses.sum() in (0, sizes.sum()):
        return None
    rate, worst = misses.sum() / sizes.sum(), int((misses / sizes).argmax())
    return Cluster(
        sensor=sensor,
        column=column,
        p=float(chdtrc(len(groups) - 1, ((misses - sizes * rate) ** 2 / (sizes * rate * (1 - rate))).sum())),
        worst=list(groups)[worst],
        n=sizes[worst],
        miss_rate=misses[worst] / sizes[worst],
        miss_rate_elsewhere=(misses.sum() - misses[worst]) / (sizes.sum() - sizes[worst]),
    )

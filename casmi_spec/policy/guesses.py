"""The end product of a run: each molecule's slots, and the files written from them."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from casmi_spec.core.arrays import Bools, Floats, Ints, group_sum, positions, scattered
from casmi_spec.core.errors import InputError
from casmi_spec.core.files import PathLike, refuse_overwrite
from casmi_spec.data.pool import Pool
from casmi_spec.data.submission import require_submission_name, write_submission
from casmi_spec.policy.document import Policy
from casmi_spec.policy.engine import Run
from casmi_spec.stages.search import Probabilities


@dataclass(frozen=True)
class Guesses:
    pool: Pool
    candidate: Ints
    """Those with a slot, by molecule and then slot."""
    probability: Floats | None
    in_pool: Floats | None
    """P(truth in pool) for each molecule. Both are None under a ranking that gives only scores."""
    fired: dict[str, Bools]

    @classmethod
    def of(cls, run: Run) -> "Guesses":
        lists, scores = run.lists, run.lists.scores
        candidate = lists.candidate[lists.slotted]
        if isinstance(scores, Probabilities):
            return cls(lists.search.pool, candidate, scores.probability[candidate], scores.in_pool, run.fired)
        return cls(lists.search.pool, candidate, None, None, run.fired)

    @classmethod
    def joined(cls, pool: Pool, parts: Sequence[tuple[Bools, "Guesses"]]) -> "Guesses":
        """From the guesses for disjoint sets of the pool's molecules."""
        candidate = np.concatenate(
            [np.flatnonzero(own[pool.molecule])[part.candidate] for own, part in parts]
        )
        order = np.argsort(pool.molecule[candidate], kind="stable")
        back = np.argsort(np.concatenate([np.flatnonzero(own) for own, _ in parts]))
        probabilities = [part.probability for _, part in parts if part.probability is not None]
        in_pool = [part.in_pool for _, part in parts if part.in_pool is not None]
        return cls(
            pool,
            candidate[order],
            np.concatenate(probabilities)[order] if probabilities else None,
            np.concatenate(in_pool)[back] if in_pool else None,
            {
                name: np.concatenate([part.fired[name] for _, part in parts])[back]
                for name in parts[0][1].fired
            },
        )

    @property
    def molecule(self) -> Ints:
        return self.pool.molecule[self.candidate]

    @property
    def slot(self) -> Ints:
        return positions(self.molecule)

    @property
    def expected_score(self) -> Floats | None:
        """For each molecule, the sum of probability / slot."""
        if self.probability is None:
            return None
        return group_sum(self.molecule, self.probability / self.slot, self.pool.n_molecules)

    @property
    def leader_probability(self) -> Floats:
        """For each molecule, that of its slot 1; 0 if it has none."""
        assert self.probability is not None
        leads = self.slot == 1
        return scattered(self.molecule[leads], self.probability[leads], self.pool.n_molecules)

    def lists(self) -> dict[str, list[str]]:
        texts = self.pool.texts(self.candidate)
        ends = np.cumsum(np.bincount(self.molecule, minlength=self.pool.n_molecules)).tolist()
        return {
            name: texts[start:end] for name, start, end in zip(self.pool.ids, [0, *ends], ends, strict=False)
        }

    def without_probabilities(self) -> "Guesses":
        return replace(self, probability=None, in_pool=None)

    def columns(self) -> dict[str, object]:
        """One row for each slot. The last three columns are empty where there are no probabilities."""
        import pyarrow as pa

        molecule, expected = self.molecule, self.expected_score
        empty = pa.nulls(len(molecule), pa.float64())
        return {
            "molecule_id": self.pool.ids[molecule].tolist(),
            "rank": self.slot,
            "smiles": self.pool.texts(self.candidate),
            "posterior": empty if self.probability is None else self.probability,
            "in_pool": empty if self.in_pool is None else self.in_pool[molecule],
            "expected_mrr": empty if expected is None else expected[molecule],
        }

    def flagged(self, policy: Policy) -> list[str]:
        flags = [self.fired[name] for name, rule in policy.rules.items() if rule.kind == "flag"]
        return list(self.pool.ids[np.any(flags, axis=0)]) if flags else []


@dataclass(frozen=True)
class Outputs:
    """The files that a run may write."""

    submission: PathLike | None = None
    posteriors: PathLike | None = None
    flagged: PathLike | None = None

    def check(self, policy: Policy, inputs: Iterable[object]) -> None:
        """Before the work, so that nobody waits for a refusal."""
        refuse_overwrite([self.submission, self.posteriors, self.flagged], inputs)
        require_submission_name(self.submission)
        if self.posteriors or self.flagged:
            from casmi_spec.io.write import require_writable

            require_writable(self.posteriors, self.flagged)
        if self.posteriors and policy.ranking.yields is not Probabilities:
            raise InputError(
                f"the ranking {policy.ranking.kind!r} gives no posteriors; use 'posterior' or 'calibrated'"
            )
        if self.flagged and not any(gate.kind == "flag" for gate in policy.gates):
            raise InputError("the policy flags nothing; add a gate with `then: {kind: flag}`")

    def write(self, guesses: Guesses, policy: Policy) -> None:
        if self.submission:
            write_submission(guesses.lists(), self.submission)
        if self.posteriors or self.flagged:
            from casmi_spec.io.arrow import from_texts
            from casmi_spec.io.write import write_table

            if self.flagged:
                write_table({"molecule_id": from_texts(guesses.flagged(policy))}, self.flagged)
            if self.posteriors:
                write_table(guesses.columns(), self.posteriors)

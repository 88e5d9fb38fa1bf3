"""Were three runs really made under the masks of classes 1, 2 and 3, in that order?"""

from collections.abc import Iterator, Mapping

import numpy as np

from casmi_spec.core.arrays import Array, Bools, group_any
from casmi_spec.core.errors import InputError, log
from casmi_spec.stages.channels import Channel
from casmi_spec.stages.search import Search

# Masks that went by another key leave a few tautomers of the answers behind.
_STRAY_SHARE = 0.05
_NEARLY_ALL = 0.9
_SWAPPED_SHARE = 0.2
_STANDARD_ERRORS = 3
_ORDER = "give the runs of classes 1, 2 and 3 in that order, each made on the files that `holdout masks` wrote for it"


class _Runs:
    def __init__(self, search: Search, hit: Bools, classes: Array, declared: Mapping[str, str]) -> None:
        self.search, self.hit, self.classes = search, hit, classes
        self.name = np.array([name.rpartition("@")[0] for name in search.pool.ids])
        # A catch-all entry of the policy makes any channel a database, which says nothing of what it is.
        named = (each for each in search.channels if each.rule.match != "*" or each.rule.role != "database")
        self.role: dict[str, str] = {**{each.name: each.rule.role for each in named}, **declared}

    def found(self, channel: Channel, *, first: bool = False) -> Bools:
        """The molecules whose answer the channel lists or, with `first`, ranks first with no tie."""
        rows = self.hit[channel.candidate] & (channel.rank == 1 if first else True)
        return group_any(channel.molecule, rows, len(self.classes))

    def count(self, molecules: Bools, label: str) -> int:
        return int(molecules[self.classes == label].sum())

    def more_than_strays(self, count: int, label: str) -> bool:
        size = int(np.count_nonzero(self.classes == label))
        return count > max(_STRAY_SHARE * size, 1) or count == size > 0

    def paired(self, earlier: str, later: str) -> tuple[Array, Array]:
        """The molecules that both runs have, as each run's indices in one order."""
        first, second = (np.flatnonzero(self.classes == label) for label in (earlier, later))
        _, in_first, in_second = np.intersect1d(self.name[first], self.name[second], return_indices=True)
        return first[in_first], second[in_second]

    def change(self, found: Bools, earlier: str, later: str) -> int:
        """1 if the later run has many answers that the earlier lacks, -1 if the other way round, and else 0."""
        before, after = (found[own] for own in self.paired(earlier, later))
        net, changed = int(after.sum()) - int(before.sum()), np.count_nonzero(before != after)
        least = max(_SWAPPED_SHARE * len(before), _STANDARD_ERRORS * np.sqrt(changed))
        return int(np.sign(net)) if abs(net) > least else 0

    def identical(self, earlier: str, later: str) -> bool:
        def rows(channel: Channel, molecules: Array) -> Array:
            own = np.isin(channel.molecule, molecules)
            return np.stack([channel.score[own], self.search.pool.smiles.codes[channel.candidate[own]]])

        first, second = self.paired(earlier, later)
        return bool(len(first)) and all(
            np.array_equal(rows(each, first), rows(each, second)) for each in self.search.channels
        )

    def may_be(self, role: str) -> list[Channel]:
        return [each for each in self.search.channels if self.role.get(each.name, role) == role]


def require_masked(search: Search, hit: Bools, classes: Array, declared: Mapping[str, str]) -> None:
    """`declared` holds the roles that the table states for its channels."""
    runs = _Runs(search, hit, classes, declared)
    for check in (_swapped, _repeated, _library_leaks, _database_leaks):
        for problem in check(runs):
            raise InputError(f"the runs given as masks cannot be right: {problem}")


def _swapped(runs: _Runs) -> Iterator[str]:
    searching = [each for each in runs.search.channels if runs.role.get(each.name) != "expansion"]
    changes = {each.name: runs.change(runs.found(each), "1", "2") for each in searching}
    anywhere = runs.search.molecules_of(runs.hit)
    if -1 not in changes.values():
        for name in (name for name, change in changes.items() if change > 0):
            yield f"{name!r} lists many more answers in the second run than in the first; {_ORDER}"
    for each in searching:
        if changes[each.name] < 0 < runs.change(runs.found(each), "2", "3"):
            yield f"{each.name!r} loses answers in run 2 that it has again in run 3; {_ORDER}"
    for earlier, later in ("12", "23"):
        if runs.change(anywhere, earlier, later) > 0:
            yield f"run {later} has many answers that run {earlier} lacks, though it should see less; {_ORDER}"


def _repeated(runs: _Runs) -> Iterator[str]:
    for earlier, later, role, otherwise in (
        ("1", "2", "library", "database"),
        ("2", "3", "database", "expansion"),
    ):
        if runs.may_be(role) and runs.identical(earlier, later):
            yield (
                f"runs {earlier} and {later} are the same; {_ORDER}. If no channel searches a {role}, state each "
                f"one's role (such as `{otherwise}`) in a `role` column or by name under the policy's `channels`"
            )


def _library_leaks(runs: _Runs) -> Iterator[str]:
    for channel in (each for each in runs.search.channels if runs.role.get(each.name) == "library"):
        for label in "23":
            listed, first = (runs.count(runs.found(channel, first=top), label) for top in (False, True))
            # A channel that scores every candidate lists the answer too, but without its spectrum seldom first.
            if runs.more_than_strays(first, label) and 2 * first > listed:
                yield (
                    f"the library {channel.name!r} finds {first} answers in run {label}, whose library should "
                    f"have no spectrum of them; {_ORDER}"
                )


def _database_leaks(runs: _Runs) -> Iterator[str]:
    counts = {
        each.name: [runs.count(runs.found(each), label) for label in "23"] for each in runs.may_be("database")
    }
    mask_shows = any(after < (1 - _NEARLY_ALL) * before for before, after in counts.values())
    known = runs.count(runs.search.molecules_of(runs.hit), "2")
    for name, (before, after) in counts.items():
        if not runs.more_than_strays(after, "3"):
            continue
        problem = (
            f"{name!r} lists {after} answers in run 3, whose databases should have none of them; {_ORDER}. If it "
            "makes new structures, give it the role `expansion` in a `role` column or under the policy's `channels`"
        )
        if name in runs.role or not mask_shows or min(before, after) >= _NEARLY_ALL * known:
            yield problem
        elif after < 2 * before:
            log.warning(problem)

"""Metric profiles: everything that differs between benchmarks, as data."""

import os
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, TypeAlias

from casmi_spec.core.plugins import Registry

if TYPE_CHECKING:
    from casmi_spec.core.profile_file import DeclaredProfile


@dataclass(frozen=True)
class DeNovo:
    """How a benchmark measures the guesses that come near the answer without being it."""

    top_k: tuple[int, ...]
    morgan_radius: int
    morgan_bits: int
    mces_threshold: int
    mces_without_guess: int
    """The distance of an unreadable guess or an empty list, and the most that any guess is charged."""


@dataclass(frozen=True)
class MetricProfile:
    name: str
    cutoff: int
    """Slots that count towards MRR and recall."""
    longer_lists_rejected: bool
    hit_at: tuple[int, ...]
    canonical_tautomer: bool
    """Whether stereo is removed and the canonical tautomer taken before the InChIKey."""
    rdkit: str | None
    """The RDKit release that defines the key, where the benchmark names one."""
    de_novo: DeNovo | None = None
    failed_guess_keeps_slot: bool = False
    """Whether an empty guess in a submission takes up its slot, rather than being dropped."""
    digest: str | None = None
    """Of a profile that a user declared, whose name alone does not say what it is."""

    @property
    def key_recipe(self) -> str:
        """The shipped profile whose keys are this profile's. Caches and stamps go by it."""
        return CASMI26.name if self.canonical_tautomer else MASSSPECGYM.name


CASMI26 = MetricProfile(
    name="casmi26",
    cutoff=25,
    longer_lists_rejected=True,
    hit_at=(1, 5, 10),
    canonical_tautomer=True,
    rdkit="2026.03.3",
)
MASSSPECGYM = MetricProfile(
    name="massspecgym",
    cutoff=20,
    longer_lists_rejected=False,
    hit_at=(1, 5, 20),
    canonical_tautomer=False,
    rdkit=None,
    failed_guess_keeps_slot=True,
    de_novo=DeNovo(
        top_k=(1, 10), morgan_radius=2, morgan_bits=2048, mces_threshold=15, mces_without_guess=100
    ),
)
DEFAULT_METRIC = CASMI26.name
PROFILES: Registry[MetricProfile] = Registry("metric profile", "casmi_spec.metrics", MetricProfile)
PROFILES.add(CASMI26.name, CASMI26)
PROFILES.add(MASSSPECGYM.name, MASSSPECGYM)

MetricSource: TypeAlias = "str | os.PathLike[str] | MetricProfile | DeclaredProfile"
"""A profile, its name, or the path of a YAML file that declares one."""


def is_yaml_file(source: object) -> bool:
    return isinstance(source, str | os.PathLike) and Path(source).suffix.lower() in (".yaml", ".yml")


def profile_named(source: MetricSource) -> MetricProfile:
    if isinstance(source, MetricProfile):
        return source
    if not isinstance(source, str | os.PathLike):
        return source.profile()
    if is_yaml_file(source):
        from casmi_spec.core.profile_file import read_profile

        return read_profile(Path(source)).profile()
    return PROFILES.named(os.fspath(source))

"""Metric profiles: everything that differs between benchmarks, as data."""

from dataclasses import dataclass

from casmi_spec.core.errors import InputError, suggestion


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
    de_novo=DeNovo(
        top_k=(1, 10), morgan_radius=2, morgan_bits=2048, mces_threshold=15, mces_without_guess=100
    ),
)
PROFILES = {profile.name: profile for profile in (CASMI26, MASSSPECGYM)}
DEFAULT_METRIC = CASMI26.name


def profile_named(name: str) -> MetricProfile:
    if name not in PROFILES:
        raise InputError(f"there is no metric profile {name!r}; {suggestion(name, PROFILES)}")
    return PROFILES[name]

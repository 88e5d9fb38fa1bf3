"""The RDKit release in use, which every key depends on, and the signature that names it."""

from collections.abc import Mapping

import rdkit

from casmi_spec.core.errors import InputError
from casmi_spec.core.profiles import PROFILES, MetricProfile
from casmi_spec.core.results import Signature
from casmi_spec.core.settings import current_settings
from casmi_spec.core.version import __version__


def rdkit_version() -> str:
    return str(rdkit.__version__)


def require_rdkit(profile: MetricProfile) -> bool:
    """Refuse another release than the profile's, unless allowed. Returns whether it is another."""
    required = profile.rdkit
    if required is None or required == rdkit_version():
        return False
    if not current_settings().allow_other_rdkit:
        pin = ".".join(str(int(part)) for part in required.split("."))
        raise InputError(
            f"{profile.name} keys are defined by RDKit {required}, but {rdkit_version()} is installed; run "
            f"`pip install rdkit=={pin}`, or pass --allow-other-rdkit to go on with scores that may differ"
        )
    return True


def sign(
    profile: MetricProfile,
    *,
    policy: str | None = None,
    seed: int | None = None,
    plugins: Mapping[str, str] | None = None,
) -> Signature:
    return Signature(
        metric=f"{profile.name}({profile.digest})" if profile.digest else profile.name,
        rdkit=rdkit_version(),
        rdkit_override=require_rdkit(profile),
        version=__version__,
        policy=policy,
        seed=seed,
        plugins=dict(sorted({**PROFILES.plugins_of(profile.name), **(plugins or {})}.items())),
    )

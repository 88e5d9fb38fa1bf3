"""Explanations that the pages of several studies share."""

from collections.abc import Iterator, Sequence

from casmi_spec.core.errors import counted
from casmi_spec.report.page import Text


def cases(n_molecules: int, masked: bool) -> str:
    """Under masks there are more of these than molecules in the truth."""
    return f"{counted(n_molecules, 'run')} of molecules" if masked else counted(n_molecules, "molecule")


def masks_note(class_prior: Sequence[float]) -> Text:
    shares = " / ".join(f"{share:.2f}" for share in class_prior)
    return Text(
        "A class says how new a molecule is. Each molecule was run up to three times, and counts once in each run: "
        "with its reference spectra in the library (class 1), without them (class 2), and without its structure in "
        f"any database (class 3). Overall figures weigh these classes as {shares}, so they are a forecast for a "
        "test with those shares. `--class-prior` changes them.",
        "note",
    )


def reversed_notes(channels: Sequence[str]) -> Iterator[Text]:
    for name in channels:
        yield Text(
            f"The channel {name} puts the answer far lower in its lists than chance would, so its scores are "
            "probably read the wrong way round. Set `lower_is_better` for it, and run this again.",
            "warning",
        )

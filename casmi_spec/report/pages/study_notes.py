"""Explanations that the pages of several studies share."""

from collections.abc import Iterator, Sequence

from casmi_spec.report.page import Text


def masks_note(class_prior: Sequence[float]) -> Text:
    shares = " / ".join(f"{share:.2f}" for share in class_prior)
    return Text(
        "Each molecule was run up to three times: with its reference spectra (class 1), without them (class 2), "
        f"and without its structure as well (class 3). Overall figures weigh these classes as {shares}, so they "
        "are a forecast for a test with those shares. `--class-prior` changes them.",
        "note",
    )


def reversed_notes(channels: Sequence[str]) -> Iterator[Text]:
    for name in channels:
        yield Text(
            f"The channel {name} puts the answer far lower in its lists than chance would, so its scores are "
            "probably read the wrong way round. Set `lower_is_better` for it, and run this again.",
            "warning",
        )

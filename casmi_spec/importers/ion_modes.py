"""Folders named for an ion mode. Some engines are run on every query in both modes, and only one counts."""

import re

from casmi_spec.chem.adducts import mode_of_word

MODE_NAMES = {1: "pos", -1: "neg"}


def mode_of_folder(folder: str) -> int:
    """1 or -1 for a name such as `pos`, `Negative` or `results_neg`; else 0."""
    modes = {mode_of_word(word) for word in re.findall("[a-z]{3,}", folder.lower())} - {0}
    return modes.pop() if len(modes) == 1 else 0

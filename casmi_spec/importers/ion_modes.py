"""Ion modes, as 1, -1 or 0 for unknown. Some engines are run on every query in both, and only one counts."""

import re

from casmi_spec.data.molecules import Molecules, labels_of

MODE_NAMES = {1: "pos", -1: "neg"}
_WORDS = {"pos": 1, "positive": 1, "+": 1, "1": 1, "neg": -1, "negative": -1, "-": -1, "-1": -1}
_CHARGE = re.compile(r"([+-])\d?[*.•]?$")


def mode_of_word(folder: str) -> int:
    """The mode that a folder's name gives: `pos`, `Negative`, `results_neg`."""
    modes = {_WORDS[word] for word in re.findall("[a-z]+", folder.lower()) if word in _WORDS}
    return modes.pop() if len(modes) == 1 else 0


def modes_of(molecules: Molecules) -> dict[str, int]:
    """From `ion_mode` where it says, else from the charge of `adduct`."""
    stated, adducts = (
        labels_of(molecules.columns[name]) if name in molecules.columns else [""] * len(molecules.ids)
        for name in ("ion_mode", "adduct")
    )
    return {
        molecule: _WORDS.get(word.lower()) or _mode_of_adduct(adduct)
        for molecule, word, adduct in zip(molecules.ids, stated, adducts, strict=True)
    }


def _mode_of_adduct(adduct: str) -> int:
    charge = _CHARGE.search(adduct)
    return _WORDS[charge[1]] if charge else 0

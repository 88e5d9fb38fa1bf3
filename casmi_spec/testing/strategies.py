"""Hypothesis strategies. All shrink towards few, small, plain structures.

A table is a dict of columns, which every function of casmi-spec, `pandas.DataFrame` and `pyarrow.table` take.
"""

from collections.abc import Sequence
from typing import Any

try:
    from hypothesis import strategies as st
except ImportError as error:
    raise ImportError("the strategies need the extra [testing]; run `pip install hypothesis`") from error

from casmi_spec.chem.key import key_of
from casmi_spec.chem.lookalikes import relatives_of, respelled, tautomers_of
from casmi_spec.core.errors import InputError, suggestion
from casmi_spec.core.profiles import CASMI26
from casmi_spec.data.truth import alternatives
from casmi_spec.io.nulls import NULL_WORDS

Columns = dict[str, list[Any]]

REJECTIONS = ("missing-column", "no-rows", "null-cell", "repeated-id", "no-guesses", "too-many-guesses")

# Any run of links, after a carbon and before an end, is a valid SMILES.
_LINKS = (
    *("C", "O", "N", "C(=O)", "C(C)", "C=C", "S", "C(O)=C", "C(=N)", "c1ccc(cc1)", "C1CCC(CC1)"),
    *("c1cc([nH]n1)", "c1ccc(O)c(n1)", "[C@H](O)", "[C@@H](N)", "C/C=C/C", "C/C=C\\C", "[13CH2]"),
    *("C([2H])([2H])", "C([H])([H])", "[NH2+]", "[CH2:1]", "P(=O)(O)", "[Se]", "[As](C)", "[Sb](C)", "[Hg]"),
    "[C@@H]1CCC2CCC(=O)C=C2C1",
)
_ENDS = (
    *("", "O", "C(=O)O", "N", "C=O", "Cl", "C(=O)[O-]", "[N+](=O)[O-]", "O[2H]", "O.[H+]", "N.Cl"),
    *("C(=O)O[Na]", "C(=O)[O-].[Na+]", "[Hg]Cl", "[Hg+].[Cl-]"),
)
_KEYLESS = ("xx", "C1CC", "c1ccc", "C(C", "C(C)(C)(C)(C)C", "*C", "N->B")


@st.composite
def structures(draw: st.DrawFn, max_links: int = 4) -> str:
    """SMILES that have a key, with stereo, isotopes, charges, explicit H, salts and metals among them."""
    links = st.lists(st.sampled_from(_LINKS), max_size=max_links).map("".join)
    return draw(st.builds("C{}{}".format, links, st.sampled_from(_ENDS)).filter(key_of))


def keyless_guesses() -> st.SearchStrategy[str]:
    """Invalid SMILES, and valid ones with no InChI."""
    return st.sampled_from(_KEYLESS)


def respellings(smiles: str) -> st.SearchStrategy[str]:
    """The same molecule in another atom order, perhaps in Kekulé form or with every H written."""
    return st.builds(
        respelled, st.just(smiles), st.integers(0, 999), kekule=st.booleans(), hydrogens=st.booleans()
    )


def tautomers(smiles: str) -> st.SearchStrategy[str]:
    """Its tautomers. Nearly all have its key, but RDKit's canonical tautomer does not promise that."""
    return st.sampled_from(tautomers_of(smiles))


@st.composite
def lookalikes(draw: st.DrawFn, smiles: str) -> str:
    """Itself, a respelling, a tautomer, or a form with other stereo, isotopes or protons: hits and near misses."""
    forms = (st.just, respellings, tautomers, lambda text: st.sampled_from(relatives_of(text)))
    return draw(forms[draw(st.integers(0, len(forms) - 1))](smiles))


@st.composite
def truths(draw: st.DrawFn, max_molecules: int = 4) -> Columns:
    """`molecule_id` and `smiles`; now and then a cell holds two accepted answers."""
    cells = st.one_of(structures(), structures(), st.builds("{},{}".format, structures(), structures()))
    smiles = draw(st.lists(cells, min_size=1, max_size=max_molecules))
    return {"molecule_id": [f"m_{number}" for number in range(1, len(smiles) + 1)], "smiles": smiles}


def _guesses_at(cell: str) -> st.SearchStrategy[str]:
    return structures() | st.sampled_from(alternatives(cell)).flatmap(lookalikes)


@st.composite
def submissions(draw: st.DrawFn, truth: Columns, max_guesses: int = 6) -> Columns:
    """Accepted, but untidy: invalid and repeated guesses, empty pieces, spaces, missing and unknown ids."""
    answers = dict(zip(truth["molecule_id"], truth["smiles"], strict=True))
    answers.setdefault("unknown", "C")
    ids = draw(st.lists(st.sampled_from(list(answers)), min_size=1, unique=True))
    cells = []
    for molecule in ids:
        guess = _guesses_at(answers[molecule]) | keyless_guesses()
        guesses = draw(st.lists(guess, min_size=1, max_size=min(max_guesses, CASMI26.cutoff)))
        cells.append(draw(st.sampled_from((";", "; ", ";;"))).join(guesses))
    return {"molecule_id": ids, "smiles": cells}


def broken_submissions(truth: Columns, code: str) -> st.SearchStrategy[Columns]:
    """Submissions that are rejected with `code`, one of `REJECTIONS`, and for nothing else."""
    if code not in REJECTIONS:
        raise InputError(f"there is no rejection {code!r}; {suggestion(code, REJECTIONS)}")
    return _broken(truth, code)


@st.composite
def _broken(draw: st.DrawFn, truth: Columns, code: str) -> Columns:
    table = draw(submissions(truth))
    row = draw(st.integers(0, len(table["smiles"]) - 1))
    column = draw(st.sampled_from(list(table)))
    match code:
        case "missing-column":
            table[draw(st.sampled_from((column.upper(), f" {column}", "other")))] = table.pop(column)
        case "no-rows":
            table = {name: [] for name in table}
        case "null-cell":
            table[column][row] = draw(st.sampled_from(sorted(NULL_WORDS)))
        case "repeated-id":
            table = {name: [*values, values[row]] for name, values in table.items()}
        case "no-guesses":
            table["smiles"][row] = draw(st.sampled_from((";", " ", " ; ;")))
        case _:
            table["smiles"][row] += ";C" * CASMI26.cutoff
    return table


@st.composite
def candidate_tables(
    draw: st.DrawFn, truth: Columns, channels: Sequence[str] = ("a", "b"), max_candidates: int = 5
) -> Columns:
    """`molecule_id`, `channel`, `smiles` and `score`, with ties, duplicates and empty lists; at least one row."""
    scores = st.integers(0, 3).map(float) | st.floats(-100, 100)
    rows: list[tuple[str, str, str, float]] = []
    for molecule, cell in zip(truth["molecule_id"], truth["smiles"], strict=True):
        for channel in channels:
            row = st.tuples(st.just(molecule), st.just(channel), _guesses_at(cell), scores)
            rows += draw(st.lists(row, min_size=0 if rows else 1, max_size=max_candidates))
    names = ("molecule_id", "channel", "smiles", "score")
    return {name: [row[index] for row in rows] for index, name in enumerate(names)}

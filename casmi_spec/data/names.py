"""The other names under which a table's channel and score are read. Nothing here loads Arrow."""

import re
from collections.abc import Iterable

from casmi_spec.io.layout import normal_name

CHANNEL_NAMES = tuple(
    f"{noun}{ending}"
    for noun in ("engine", "search_engine", "tool", "software", "method", "algorithm", "model", "ranker")
    for ending in ("", "_name", "_id")
)
# Only names for which higher is surely better: a distance or a p-value is never read unasked.
SCORE_NAMES = ("scores", "confidence", "similarity", "cosine", "probability", "posterior", "likelihood")
_SCORE_ENDING = re.compile(r"(?<=\w)[\s_.-]+score\s*$", re.IGNORECASE)
_DESCRIPTION = re.compile(
    r"class(?!ifier$)|pathway|kingdom|ontology|organism|species|formula|adduct|inchi|smiles|taxon|genus|family"
)
_LIKE_ENGINES = re.compile(r"(run|source|system|pipeline|approach|scorer|predictor|search)(id|no|nr|number)?")


def score_columns(columns: Iterable[str]) -> list[str]:
    """The columns named like `sirius_score`."""
    return [column for column in columns if _SCORE_ENDING.search(column)]


def channel_of(score_column: str) -> str:
    return _SCORE_ENDING.sub("", score_column)


def named_among(columns: Iterable[str], names: Iterable[str]) -> list[str]:
    wanted = set(map(normal_name, names))
    return [column for column in columns if normal_name(column) in wanted]


def describes_a_structure(column: str) -> bool:
    """Whether the name, such as `npc_superclass`, says that the column is no engine's name."""
    return bool(_DESCRIPTION.search(normal_name(column)))


def may_name_engines(column: str) -> bool:
    """Whether the name, such as `run`, could mean the engine, although it is too vague to be read as that."""
    return bool(_LIKE_ENGINES.fullmatch(normal_name(column)))


def names_a_role(value: str) -> bool:
    """Whether a channel of this name would be a library or an expansion, which one list of scores cannot show."""
    return bool(re.search("library|analog|expansion|denovo", normal_name(value)))

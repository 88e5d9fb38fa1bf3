"""What each engine's files are called, and what their columns are called. Data only: `--help` imports it."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

from casmi_spec.core.errors import InputError, suggestion

_TABLES = ("*.csv", "*.tsv", "*.tab", "*.tabular", "*.psv", "*.txt", "*.parquet", "*.jsonl")


@dataclass(frozen=True)
class Format:
    expects: str
    """What to point it at, for messages."""
    files: tuple[str, ...] = ()
    """The names that the engine gives, fullest first: a file stands for later ones in its folder and above."""
    other_files: tuple[str, ...] = ()
    """What is read from a folder that has none of `files`."""
    shape: Literal["header", "lines", "msfinder", "pools"] = "header"
    columns: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    """For one of our names, the engine's, best first. Without `molecule_id`, a file's name is its id."""
    required_columns: tuple[str, ...] = ()
    """Besides the structure and the score."""
    fields: tuple[str, ...] = ()
    """For `lines`: what a line holds, in order. One "..." stands for any number of fields."""
    separator: str | None = None
    """For `lines`; None for any white space."""
    id_in_name: str = "(.+)"
    """The part of a file's or folder's name that is the id. A name that does not match is taken whole."""
    named_by_folder: bool = False
    second_list: str | None = None
    """The prefix of files that hold a second list from the same run, which is a channel of its own."""

    @property
    def remedy(self) -> str:
        return (
            f"give {self.expects}, or name the columns "
            "(--id-column, --smiles-column, --score-column or --rank-column)"
        )


FORMATS = {
    "sirius": Format(
        "a project folder of SIRIUS 4 or 5, or the structure summaries (TSV) that `write-summaries` makes",
        files=(
            "structure_candidates.?sv",
            "summary_csi_fingerid.csv",
            "structure_identifications_all.?sv",
            "structure_identifications_top-*.?sv",
            "structure_identifications.?sv",
            "compound_identifications_all.?sv",
            "compound_identifications.?sv",
        ),
        columns={
            "molecule_id": ("mappingFeatureId", "experimentName"),
            "source_name": ("id",),
            "score": ("CSI:FingerIDScore", "score"),
        },
        # index_file_compound, where the compound's name may be empty.
        id_in_name=r"\d+_(.+?)_?",
        named_by_folder=True,
        second_list="denovo_",
    ),
    "metfrag": Format(
        "MetFrag's CSV or PSV files, one a query, or its table from Galaxy",
        other_files=("*.csv", "*.psv", "*.tsv", "*.tabular"),
        columns={"molecule_id": ("sample_name",), "score": ("Score",)},
    ),
    "cfmid": Format(
        "the output files of cfm-id, one a query",
        other_files=("*.txt", "*.out"),
        shape="lines",
        fields=("rank", "score", "id", "...", "smiles"),
    ),
    "msfinder": Format(
        "the 'Structure result' files that MS-FINDER exports",
        files=("Structure result*.txt",),
        shape="msfinder",
        id_in_name=r"Structure result-(.+)-\d+",
    ),
    "deepmass": Format(
        "DeepMASS's CSV files, one a query",
        other_files=("*.csv",),
        columns={"score": ("Consensus Score", "DeepMass Score")},
    ),
    "gnps": Format(
        "the table of library hits from GNPS",
        files=("*merged_results_with_gnps.tsv", "DB_result/*.tsv", "result_specnets_DB/*.tsv"),
        other_files=("*.tsv",),
        columns={"molecule_id": ("#Scan#",), "id_within": ("SpectrumFile",), "score": ("MQScore",)},
        required_columns=("molecule_id",),
    ),
    "ms2query": Format(
        "MS2Query's results table",
        other_files=("*.csv",),
        columns={
            "molecule_id": ("query_spectrum_nr",),
            "better_id": ("feature_id",),
            "score": ("ms2query_model_prediction",),
        },
        required_columns=("molecule_id",),
    ),
    "massspecgym": Format(
        "a JSON object that maps each query to a list of SMILES", other_files=("*.json",), shape="pools"
    ),
    "casmi": Format(
        "one file a challenge, named participant-category-challenge.txt",
        files=("*-*-*.txt",),
        other_files=("*.txt", "*.tsv"),
        shape="lines",
        fields=("smiles", "score", "..."),
        separator="\t",
        id_in_name=r"[^-]+-[^-]+-(.+)",
    ),
    "trec": Format(
        "a TREC run whose document names are SMILES",
        files=("*.run", "*.trec", "*.res"),
        other_files=("*.txt",),
        shape="lines",
        fields=("molecule_id", "Q0", "smiles", "rank", "score", "part"),
    ),
    "table": Format(
        "CSV, TSV, Parquet or JSON Lines files",
        other_files=_TABLES,
        columns={name: (name,) for name in ("molecule_id", "score", "channel", "spectrum_id")},
    ),
}


def format_named(name: str) -> Format:
    if name not in FORMATS:
        raise InputError(f"there is no format {name!r}; {suggestion(name, FORMATS)}")
    return FORMATS[name]

"""Formats that many programs write."""

from casmi_spec.importers.format import Format

MZTAB = Format(
    "an mzTab-M file with an evidence section (SME)",
    other_files=("*.mztab",),
    shape="mztab",
    marks=(("MTD", "mzTab-version"),),
    ids=("evidence_input_id",),
    named_by="nothing",
    spectrum_marks=("exp_mass_to_charge",),
    columns={
        "lower_is_better": ("lower_is_better",),
        "name": ("chemical_name",),
        "formula": ("chemical_formula",),
        "adduct": ("adduct_ion",),
        "precursor_mz": ("exp_mass_to_charge",),
        "database_ids": ("database_identifier",),
    },
    lower_is_better=None,
)
MASSSPECGYM = Format(
    "a JSON object that maps each query to a list of SMILES",
    other_files=("*.json",),
    shape="pools",
    ids=("query",),
    role="database",
)
CASMI = Format(
    "one file for each challenge, named participant-category-challenge.txt",
    files=("*-*-*.txt",),
    other_files=("*.txt", "*.tsv"),
    shape="lines",
    fields=("smiles", "score", "..."),
    separator="\t",
    id_in_name=r"[^-]+-[^-]+-(.+)",
)
TREC = Format(
    "a TREC run whose document names are SMILES",
    files=("*.run", "*.trec", "*.res"),
    other_files=("*.txt",),
    shape="lines",
    fields=("query", "Q0", "smiles", "rank", "score", "tag"),
    ids=("query",),
    columns={"part": ("tag",)},
)
TABLE = Format(
    "tables with a column of structures and one of scores",
    other_files=(
        "*.csv",
        "*.tsv",
        "*.tab",
        "*.tabular",
        "*.psv",
        "*.txt",
        "*.parquet",
        "*.feather",
        "*.jsonl",
        "*.xlsx",
    ),
    ids=("molecule_id",),
    lower_is_better=None,
    any_table=True,
)

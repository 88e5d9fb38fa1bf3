"""The built-in formats. Data only, because `--help` imports it."""

from dataclasses import replace

from casmi_spec.core.errors import InputError, suggestion
from casmi_spec.importers.format import Format

_TABLES = ("*.csv", "*.tsv", "*.tab", "*.tabular", "*.psv", "*.txt", "*.parquet", "*.jsonl")

_SIRIUS = Format(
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
    marks=("CSI:FingerIDScore",),
    ids=("mappingFeatureId", "featureId", "experimentName", "id", "alignedFeatureId"),
    named_by="folder",
    # index_file_compound, where the compound's name may be empty.
    id_in_name=r"\d+_(.+?)_?",
    name_columns=("id",),
    spectrum_marks=("alignedFeatureId", "id", "ionMass", "retentionTimeInSeconds"),
    columns={
        "score": ("CSI:FingerIDScore", "score"),
        "name": ("name",),
        "formula": ("molecularFormula",),
        "adduct": ("adduct",),
        "precursor_mz": ("ionMass",),
        "retention_time_s": ("retentionTimeInSeconds",),
        "links": ("links",),
        "pubchem_ids": ("pubchemids",),
    },
    role="database",
    escapes_quotes=False,
)
_SIRIUS_DE_NOVO = replace(
    _SIRIUS, files=tuple(f"denovo_{name}" for name in _SIRIUS.files), marks=("ModelScore",), role="expansion"
)

FORMATS = {
    "sirius": replace(_SIRIUS, other_lists={"denovo": _SIRIUS_DE_NOVO}),
    "metfrag": Format(
        "MetFrag's CSV or PSV files, one for each query, or its table from Galaxy",
        other_files=("*.csv", "*.psv", "*.tsv", "*.tabular"),
        marks=("FragmenterScore", "Score"),
        ids=("sample_name",),
        columns={
            "score": ("Score",),
            "name": ("CompoundName", "Name", "IUPACName"),
            "formula": ("MolecularFormula",),
            "adduct": ("adduct",),
            "matched_peaks": ("NoExplPeaks",),
            "database_ids": ("Identifier",),
            "prior_pubmed": ("PubMed_Count", "PubChemNumberPubMedReferences", "NUMBER_OF_PUBMED_ARTICLES"),
            "prior_patents": ("Patent_Count", "PubChemNumberPatents"),
            "prior_references": ("ChemSpiderReferenceCount",),
            "prior_data_sources": ("ChemSpiderDataSourceCount", "DATA_SOURCES"),
            "prior_annotation_types": ("AnnoTypeCount",),
        },
        role="database",
    ),
    "cfmid": Format(
        "the output files of cfm-id, one for each query",
        other_files=("*.txt", "*.out"),
        shape="lines",
        fields=("rank", "score", "id", "...", "smiles"),
        other_lines=r"(TARGET )?ID:.*|\$+",
        role="database",
    ),
    "msfinder": Format(
        "the 'Structure result' files that MS-FINDER exports",
        files=("Structure result*.txt",),
        shape="msfinder",
        marks=("Structure rank 1", "Total score"),
        ids=("File name",),
        id_in_name=r"Structure result-(.+)-\d+",
        spectrum_marks=("File path", "PRECURSORMZ"),
        columns={
            "score": ("Total score", "Score"),
            "name": ("Structure", "Title"),
            "formula": ("Formula",),
            "adduct": ("PRECURSORTYPE",),
            "precursor_mz": ("PRECURSORMZ",),
            "links": ("Databases",),
        },
        role="database",
    ),
    "deepmass": Format(
        "DeepMASS's CSV files, one for each query",
        other_files=("*.csv",),
        marks=("CanonicalSMILES", "Consensus Score"),
        columns={
            "score": ("Consensus Score", "DeepMass Score"),
            "name": ("Title",),
            "formula": ("MolecularFormula",),
            "links": ("Database IDs",),
        },
        role="database",
    ),
    "gnps": Format(
        "the table of library hits from GNPS",
        files=("*merged_results_with_gnps.tsv", "DB_result/*.tsv", "result_specnets_DB/*.tsv"),
        other_files=("*.tsv",),
        marks=("#Scan#", "MQScore"),
        ids=("#Scan#",),
        named_by="nothing",
        columns={
            "id_within": ("SpectrumFile",),
            "score": ("MQScore",),
            "name": ("Compound_Name",),
            "adduct": ("Adduct",),
            "precursor_mz": ("SpecMZ",),
            "library_mz": ("LibMZ", "Precursor_MZ"),
            "mz_difference": ("MassDiff",),
            "matched_peaks": ("SharedPeaks",),
            "database_ids": ("SpectrumID",),
        },
        role="library",
        scale=1,
        escapes_quotes=False,
    ),
    "isdb": Format(
        "the table of hits in the in-silico database (ISDB) of predicted spectra",
        other_files=("*.tsv",),
        marks=("Id", "InChI", "Score"),
        ids=("feature_id", "Id"),
        named_by="nothing",
        columns={"score": ("msms_score", "Score")},
        role="database",
        scale=1,
    ),
    "ms2query": Format(
        "MS2Query's results table",
        other_files=("*.csv",),
        marks=("ms2query_model_prediction",),
        ids=("feature_id", "id", "scans", "query_spectrum_nr"),
        named_by="nothing",
        spectrum_marks=("query_spectrum_nr",),
        columns={
            "score": ("ms2query_model_prediction",),
            "name": ("analog_compound_name",),
            "precursor_mz": ("precursor_mz_query_spectrum",),
            "library_mz": ("precursor_mz_analog",),
            "mz_difference": ("precursor_mz_difference",),
        },
        role="library",
        scale=1,
    ),
    "massspecgym": Format(
        "a JSON object that maps each query to a list of SMILES",
        other_files=("*.json",),
        shape="pools",
        ids=("query",),
        role="database",
    ),
    "casmi": Format(
        "one file for each challenge, named participant-category-challenge.txt",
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
        fields=("query", "Q0", "smiles", "rank", "score", "tag"),
        ids=("query",),
        columns={"part": ("tag",)},
    ),
    "table": Format(
        "CSV, TSV, Parquet or JSON Lines files",
        other_files=_TABLES,
        ids=("molecule_id",),
        lower_is_better=None,
        any_table=True,
    ),
}


def format_named(name: str) -> Format:
    if name not in FORMATS:
        raise InputError(f"there is no format {name!r}; {suggestion(name, FORMATS)}")
    return FORMATS[name]

"""Engines that rank known structures without a measured spectrum of them."""

from casmi_spec.importers.format import Format

METFRAG = Format(
    "MetFrag's CSV or PSV files, one for each query, or its table from Galaxy",
    other_files=("*.csv", "*.psv", "*.tsv", "*.tabular"),
    marks=(("FragmenterScore", "Score"),),
    ids=("sample_name",),
    columns={
        "score": ("Score",),
        "name": ("CompoundName", "Name", "IUPACName"),
        "formula": ("MolecularFormula",),
        "adduct": ("adduct",),
        "matched_peaks": ("NoExplPeaks",),
        "database_ids": ("Identifier",),
        "prior_pubmed": (
            "PubMed_Count",
            "PubChemNumberPubMedReferences",
            "ChemSpiderNumberPubMedReferences",
            "NUMBER_OF_PUBMED_ARTICLES",
        ),
        "prior_patents": ("Patent_Count", "PubChemNumberPatents"),
        "prior_references": ("ChemSpiderReferenceCount",),
        "prior_data_sources": ("ChemSpiderDataSourceCount", "DATA_SOURCES"),
        "prior_annotation_types": ("AnnoTypeCount",),
    },
    role="database",
)
CFMID = Format(
    "the output files of cfm-id, one for each query",
    other_files=("*.txt", "*.out"),
    shape="lines",
    fields=("rank", "score", "candidate", "...", "smiles"),
    ids=("ID",),
    heading=r"(?:TARGET )?ID:\s*(.*)",
    closing=r"\$+|Using \w+ score function",
    role="database",
)
MSFINDER = Format(
    "the 'Structure result' files that MS-FINDER exports",
    files=("Structure result*.txt",),
    shape="msfinder",
    marks=(("Structure rank 1", "Total score"),),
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
    escapes_quotes=False,
    role="database",
)
DEEPMASS = Format(
    "DeepMASS's CSV files, one for each query",
    other_files=("*.csv",),
    marks=(("CanonicalSMILES", "Consensus Score"), ("CanonicalSMILES", "DeepMass Score")),
    columns={
        "score": ("Consensus Score", "DeepMass Score"),
        "name": ("Title",),
        "formula": ("MolecularFormula",),
        "links": ("Database IDs",),
    },
    role="database",
)
ISDB = Format(
    "a table of hits in ISDB, the database of predicted spectra, that has their structures",
    other_files=("*.tsv", "*.csv"),
    marks=(("Id", "InChI", "Score"), ("feature_id", "msms_score")),
    ids=("feature_id", "Id"),
    named_by="nothing",
    columns={"score": ("msms_score", "Score"), "matched_peaks": ("matched_peaks",)},
    role="database",
    scale=1,
)
MIST = Format(
    "the table that MIST's retrieval writes",
    other_files=("*.tsv",),
    marks=(("ikey", "smi", "dist"),),
    ids=("name",),
    named_by="nothing",
    columns={"smiles": ("smi",), "score": ("dist",), "formula": ("form",)},
    role="database",
    lower_is_better=True,
)
TIMA = Format(
    "TIMA's results with one row for each candidate, that is, not summarised",
    # The files beside it, `..._filtered.tsv` and `..._mini.tsv`, repeat some of its rows.
    files=("*results.tsv",),
    marks=(("feature_id", "candidate_structure_smiles_no_stereo", "score_final"),),
    ids=("feature_id",),
    named_by="nothing",
    spectrum_marks=("feature_mz",),
    columns={
        "smiles": ("candidate_structure_smiles_no_stereo",),
        "score": ("score_final",),
        "name": ("candidate_structure_name",),
        "formula": ("candidate_structure_molecular_formula",),
        "adduct": ("candidate_adduct",),
        "precursor_mz": ("feature_mz",),
        "retention_time_min": ("feature_rt",),
        "matched_peaks": ("candidate_count_similarity_peaks_matched",),
    },
    role="database",
)

"""SIRIUS, whose one run writes up to three lists."""

from dataclasses import replace

from casmi_spec.importers.format import Format

_STRUCTURES = Format(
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
    also_writes=("report.mztab",),
    marks=(("CSI:FingerIDScore",),),
    ids=("mappingFeatureId", "providedFeatureId", "featureId", "experimentName", "id", "alignedFeatureId"),
    named_by="folder",
    # index_file_compound, where the compound's name may be empty.
    id_in_name=r"\d+_(.+?)_?",
    name_columns=("id",),
    spectrum_marks=("alignedFeatureId", "id", "ionMass", "retentionTimeInSeconds"),
    folder_summary="compound_identifications.tsv",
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
_DE_NOVO = replace(
    _STRUCTURES,
    files=tuple(f"denovo_{name}" for name in _STRUCTURES.files),
    marks=(("CSI:FingerIDScore", "ModelScore"),),
    role="expansion",
)
_SPECTRAL_MATCHES = replace(
    _STRUCTURES,
    files=("spectral_matches_all.?sv", "spectral_matches_top-*.?sv", "spectral_matches.?sv"),
    marks=(("referenceSmiles", "similarity"),),
    named_by="nothing",
    columns={
        "smiles": ("referenceSmiles",),
        "score": ("similarity",),
        "name": ("referenceName",),
        "adduct": ("referenceAdduct",),
        "precursor_mz": ("ionMass",),
        "library_mz": ("referencePrecursorMz",),
        "retention_time_s": ("retentionTimeInSeconds",),
        "matched_peaks": ("sharedPeaks",),
        "database_ids": ("referenceLinks",),
    },
    role="library",
    scale=1,
)
SIRIUS = replace(_STRUCTURES, other_lists={"denovo": _DE_NOVO, "library": _SPECTRAL_MATCHES})

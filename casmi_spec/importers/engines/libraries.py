"""Searches of libraries of measured spectra."""

from dataclasses import replace

from casmi_spec.importers.format import Format

GNPS = Format(
    "the table of library hits from GNPS",
    files=("*merged_results_with_gnps.tsv", "DB_result/*.tsv", "result_specnets_DB/*.tsv"),
    other_files=("*.tsv",),
    marks=(("#Scan#", "MQScore"),),
    ids=("#Scan#",),
    named_by="nothing",
    spectrum_marks=("SpecMZ",),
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
)
MS2QUERY = Format(
    "MS2Query's results table",
    other_files=("*.csv",),
    marks=(("ms2query_model_prediction",),),
    ids=("feature_id", "id", "scans", "scan_number", "spectrum_id", "title", "query_spectrum_nr"),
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
    # A random forest's prediction of how alike the two structures are.
    score_is_similarity=False,
)
_IN_MZMINE = {
    "smiles": "smiles",
    "inchi": "inchi",
    "name": "compound_name",
    "formula": "mol_formula",
    "library_mz": "precursor_mz",
    "matched_peaks": "n_matching_signals",
}
MZMINE = Format(
    "MZmine's feature table with its library matches, or its export of all annotations",
    other_files=("*.csv",),
    marks=(("id", "spectral_db_matches:smiles"), ("id", "compound_name", "mol_formula", "method")),
    ids=("id",),
    named_by="nothing",
    spectrum_marks=("mz",),
    columns={
        **{ours: (f"spectral_db_matches:{name}", name) for ours, name in _IN_MZMINE.items()},
        "score": ("spectral_db_matches:similarity_score", "spectral_db_matches:cosine_score", "score"),
        "adduct": ("spectral_db_matches:ion_adduct", "adduct"),
        "precursor_mz": ("mz",),
        "method": ("method",),
    },
    mass_only={"method": "(?!spectral_).+"},
    role="library",
    scale=1,
)
_MSDIAL_5 = Format(
    "an alignment result or a peak list that MS-DIAL exported",
    other_files=("*.txt", "*.mdalign", "*.mdpeak"),
    marks=(("SMILES", "Weighted dot product"),),
    ids=("Alignment ID", "Peak ID"),
    named_by="nothing",
    spectrum_marks=("Average Mz", "Precursor m/z"),
    columns={
        "score": ("Weighted dot product",),
        "name": ("Metabolite name", "Name", "Title"),
        "formula": ("Formula",),
        "adduct": ("Adduct type", "Adduct ion name", "Adduct"),
        "precursor_mz": ("Average Mz", "Precursor m/z"),
        "library_mz": ("Reference m/z",),
        "retention_time_min": ("Average Rt(min)", "RT (min)"),
        "matched_peaks": ("Matched peaks count",),
    },
    mass_only={"name": "(no|w/o) MS2:"},
    role="library",
    scale=1,
    escapes_quotes=False,
)
_MSDIAL_4 = replace(
    _MSDIAL_5,
    marks=(("SMILES", "Dot product", "Reverse dot product"),),
    columns={**_MSDIAL_5.columns, "score": ("Dot product",)},
    scale=100,
)
MSDIAL = replace(_MSDIAL_5, other_lists={"4": _MSDIAL_4})

"""Small made-up studies."""

from tests.helpers import table

MALEIC, FUMARIC, FLAT = r"OC(=O)/C=C\C(=O)O", "OC(=O)/C=C/C(=O)O", "OC(=O)C=CC(=O)O"
CAFFEINE, ISOCAFFEINE = "Cn1cnc2c1c(=O)n(C)c(=O)n2C", "Cn1cnc2c(=O)n(C)c(=O)n(C)c21"


def write(path, header, *rows):
    lines = ["\t".join(map(str, row)) for row in (header.split(","), *rows)]
    path.write_text("\n".join(lines) + "\n", encoding="utf-8")
    return path


def engine_files(folder):
    """Made-up files in the columns of SIRIUS and GNPS. Feature 10 has a library hit with no structure."""
    sirius = write(
        folder / "structure_identifications.tsv",
        "mappingFeatureId,CSI:FingerIDScore,smiles,name,adduct,ionMass,retentionTimeInSeconds,links",
        ("007", -20.5, FUMARIC, "Fumaric acid", "[M - H]-", 115.004, 61, "HMDB:(HMDB0000134)"),
        ("007", -90, "OC(=O)C(=C)C(=O)O", "=1+1", "[M - H]-", 115.004, 61, ""),
        ("2", -10, CAFFEINE, "Caffeine", "[M + H]+", 195.088, 240, "PUBCHEM:(2519)"),
        ("2", -35, ISOCAFFEINE, "<b>Isocaffeine</b></script>", "[M + H]+", 195.088, 240, ""),
    )
    gnps = write(
        folder / "hits.tsv",
        "#Scan#,MQScore,Smiles,Compound_Name,SpectrumID,Adduct,SpecMZ,LibMZ,SharedPeaks",
        ("007", 0.99, MALEIC, "Maleic acid", "CCMSLIB01", "M-H", 115.0037, 115.0037, 6),
        ("2", 0.31, CAFFEINE, "caffeine 40 eV", "CCMSLIB02", "M+H", 195.0881, 195.0877, 8),
        ("10", 0.8, "N/A", "Unknown", "CCMSLIB03", "M+H", 300.1, 300.1, 9),
    )
    return [sirius, gnps]


def listing(*rows):
    return table("molecule_id,channel,role,smiles,score,name", *rows)

"""`annotate` on 10,000 features x 3 engines x 50 candidates: real natural products with SIMULATED scores."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from casmi_spec.io.write import write_table

FEATURES, POOL, LISTED, KNOWN = 10_000, 75, 50, 100


def _texts(*parts):
    return pc.binary_join_element_wise(
        *(part if isinstance(part, str) else pa.array(part).cast(pa.string()) for part in parts), ""
    )


def write_study(data, folder, features=FEATURES):
    """Files in the columns of SIRIUS and GNPS, a candidates table, and the answers of some features."""
    rng = np.random.default_rng(0)
    structures = pc.unique(pyarrow.csv.read_csv(data / "natural_products.csv.gz")["smiles"])
    pools = np.array([rng.choice(len(structures), POOL, replace=False) for _ in range(features)])
    feature = np.repeat(np.arange(features), LISTED)
    mz, time = rng.uniform(150, 900, features).round(4)[feature], rng.integers(30, 900, features)[feature]

    def listed(skill):
        place = rng.random((features, POOL)).argsort()[:, :LISTED].ravel()
        chosen = pools[feature, place]
        score = rng.normal(size=len(place)) + skill * (place == 0)
        return structures.take(chosen), _texts("Compound ", chosen), chosen, score

    smiles, name, number, score = listed(3)
    sirius = {"mappingFeatureId": feature, "CSI:FingerIDScore": (20 * score - 150).round(3), "smiles": smiles}
    sirius |= {
        "name": name,
        "adduct": ["[M + H]+"] * len(name),
        "ionMass": mz,
        "retentionTimeInSeconds": time,
    }
    sirius |= {"links": _texts("COCONUT:(CNP", number, ");PUBCHEM:(", number * 7, ")")}
    smiles, name, number, score = listed(2.5)
    gnps = {"#Scan#": feature, "MQScore": (1 / (1 + np.exp(2 - score))).round(5), "Smiles": smiles}
    gnps |= {"Compound_Name": name, "SpectrumID": _texts("CCMSLIB", number), "SpecMZ": mz, "LibMZ": mz}
    gnps |= {"SharedPeaks": rng.integers(1, 30, len(name))}
    smiles, _, _, score = listed(2)
    fragmenter = {"molecule_id": feature, "smiles": smiles, "score": score.round(4)}
    standards = {"molecule_id": np.arange(KNOWN), "smiles": structures.take(pools[:KNOWN, 0])}
    tables = {
        "sirius.tsv": sirius,
        "gnps.tsv": gnps,
        "fragmenter.csv": fragmenter,
        "standards.csv": standards,
    }
    for file, columns in tables.items():
        write_table(columns, folder / file)
    return [folder / file for file in tables]


def run(bench):
    *engines, standards = write_study(bench.data, bench.scratch)
    cache, page = bench.empty_cache(), bench.scratch / "annotations.html"
    size = f"{FEATURES:,} features x 3 engines x {LISTED} candidates"

    def annotated(output, *options, repeat=3):
        timed = bench.cli(
            "annotate", *engines, "-o", bench.scratch / output, *options, cache=cache, repeat=repeat
        )
        assert timed.result["n_annotated"] == FEATURES
        return timed

    calibrated = ("--truth", standards, "--max-error", "0.1")
    cold = annotated("cold.csv", *calibrated, "--html", page, repeat=1)
    bench.record(f"`annotate`, {size}, cold, with its page", cold)
    for work, arguments in {
        "to CSV": ("warm.csv",),
        "to a workbook": ("warm.xlsx",),
        f"to CSV, with {KNOWN} known answers": ("warm.csv", *calibrated),
        f"with those and a page of {page.stat().st_size / 1e6:.0f} MB": (
            "warm.csv",
            *calibrated,
            "--html",
            page,
        ),
    }.items():
        bench.record(
            f"`annotate`, warm, {work}", annotated(*arguments), baseline=cold, against="cold", target="10 s"
        )

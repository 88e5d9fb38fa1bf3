"""Measures the reach and dilution that docs/pools.md quotes: `python -m benchmarks.reach DATA`."""

import argparse
import tempfile
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.csv

import casmi_spec
from casmi_spec import holdout, pool
from casmi_spec.chem import lookup
from casmi_spec.chem.adducts import parse_adduct
from casmi_spec.chem.describe import flat_smiles_of
from casmi_spec.chem.scaffold import NO_RING, scaffolds
from casmi_spec.core.arrays import stable_hashes
from casmi_spec.pool.routes import products

SAMPLE, KEYED_SAMPLE, FAR = 500, 25, 10


def sample_of(structures):
    """Queries drawn by hash from the distinct stereo-free structures, each as an exact [M+H]+."""
    texts = sorted(set(pa.csv.read_csv(structures)["smiles"].to_pylist()))
    outline, flat = lookup.outlines(texts), lookup.flat_smiles(texts)
    forms = list({flat[text]: text for text in texts if outline[text].status == "ok"}.values())
    drawn = [forms[at] for at in np.argsort(stable_hashes(forms))[:SAMPLE]]
    known = lookup.compositions(drawn)
    return pa.table(
        {
            "molecule_id": [f"s{at:04d}" for at in range(SAMPLE)],
            "smiles": drawn,
            "precursor_mz": [known[text][1] + parse_adduct("[M+H]+").shift for text in drawn],
            "adduct": ["[M+H]+"] * SAMPLE,
        }
    )


def products_a_parent(parents, only):
    flat = [flat_smiles_of(text) for text in parents]
    by_operator = [products(flat, operator) for operator in pool.load_operators().chosen(only)]
    return [len(set().union(*made)) for made in zip(*by_operator, strict=True)]


def main(data, scratch):
    structures, analogues = data / "natural_products.csv.gz", scratch / "analog.parquet"
    truth, molecules = data / "casmi499" / "truth.csv", data / "casmi499" / "molecules.csv"
    sample = sample_of(structures)
    sample_ids = sample["molecule_id"].to_pylist()
    listed = [leak.molecule_id for leak in holdout.leaks(truth, structures).leaks]
    near = holdout.leaks(sample, truth, mces=FAR)
    near_ids = {leak.molecule_id for leak in near.leaks}
    print(f"{near.n_leaking} of {SAMPLE} are near an answer, {near.n_timed_out} of them by a time-out\n")
    far_ids, smiles = set(sample_ids) - near_ids, sample["smiles"].to_pylist()
    scaffold = scaffolds(smiles)
    ringless = {name for name, text in zip(sample_ids, smiles, strict=True) if scaffold[text] == NO_RING}
    far = f"sample, MCES {FAR} or more from every answer"
    queries = {
        "casmi499": (molecules, truth, None),
        "casmi499, answers that the table held": (molecules, truth, listed),
        "sample": (sample, sample, None),
        f"sample, under MCES {FAR} from an answer": (sample, sample, near_ids),
        far: (sample, sample, far_ids),
        "of those, with no ring": (sample, sample, far_ids & ringless),
        "of those, with a ring": (sample, sample, far_ids - ringless),
    }
    results = {}
    for only in ((), ("core",)):
        counts = products_a_parent(smiles, only)
        print(f"{only or 'all'}: {np.mean(counts):.1f} products a parent, median {np.median(counts):g}\n")
        print("| Queries | n | Reach | 95% interval | Mean pool | With analogues | Dilution | Known reach |")
        for name, (described, answers, ids) in queries.items():
            result = pool.expand(
                structures, described, analogues, ids=ids, truth=answers, mask=answers, only=only
            )
            assert result.coverage_before == 0
            results[name, only], overall, (low, high) = result, result.overall, result.reach_ci
            print(
                f"| {name} | {result.n_molecules:,} | {overall.reach:.1%} | {low:.1%} to {high:.1%} "
                f"| {result.known.mean:.1f} | {result.expanded.mean:.0f} | {overall.dilution:.1f}x "
                f"| {overall.known_reach:.1%} |"
            )
        print(flush=True)

    print(f"| Operator | Shift | Reach, dilution: casmi499 | Reach, dilution: {far} |")
    for name, ours in results["casmi499", ()].operators.items():
        cells = (
            f"{each.reach:.1%} | {each.dilution:.2f}x" for each in (ours, results[far, ()].operators[name])
        )
        print(f"| `{name}` | {ours.shift:+.4f} | {' | '.join(cells)} |")

    few = {"ids": sample_ids[:KEYED_SAMPLE], "mask": sample}
    known = pool.build(structures, sample, scratch / "pool.parquet", **few)
    expansion = pool.expand(structures, sample, analogues, **few)
    by_key = casmi_spec.load_dataset([known.output, analogues]).summary.n_candidates
    print(f"\nFor {KEYED_SAMPLE} queries, {expansion.expanded.total:,} rows are {by_key:,} candidates by key")
    print(expansion.signature)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of real data; see docs/performance.md")
    with tempfile.TemporaryDirectory() as folder:
        main(parser.parse_args().data, Path(folder))

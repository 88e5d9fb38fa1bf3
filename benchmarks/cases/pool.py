"""Pools: indexing, queries with and without an index, a sweep and an expansion."""

import re

import numpy as np
import pyarrow as pa
import pyarrow.csv
import pyarrow.parquet as pq

from casmi_spec.chem import lookup
from casmi_spec.chem.adducts import parse_adduct
from casmi_spec.chem.release import sign
from casmi_spec.core.profiles import CASMI26
from casmi_spec.data.stamp import stamped

_PREFIXES = ("", "C", "CC", "CCC", "O", "CO", "N", "CN", "F", "Cl", "S", "Br")


def _simulated(bench, natural_products):
    """500,000 structures, made by lengthening a terminal carbon of real ones, and 400 of them as queries.

    Each SMILES is stamped as its own key. That shortens indexing only: a query of an index computes no key.
    """
    real = pa.csv.read_csv(natural_products)["smiles"].to_pylist()
    open_ended = sorted({text for text in real if re.match(r"C[CNO=/\[]", text)})
    texts = list(dict.fromkeys(prefix + text for prefix in _PREFIXES for text in open_ended))[:500_000]
    assert len(texts) == 500_000
    structures, molecules = bench.scratch / "structures.parquet", bench.scratch / "molecules.parquet"
    pq.write_table(stamped(pa.table({"smiles": texts, "key": texts}), sign(CASMI26)), structures)
    answers = [texts[at] for at in np.random.default_rng(0).choice(len(texts), 400, replace=False)]
    known = bench.call(lambda: lookup.compositions(answers)).result
    mz = [known[text][1] + parse_adduct("[M+H]+").shift for text in answers]
    pq.write_table(
        pa.table({"molecule_id": answers, "precursor_mz": mz, "adduct": ["[M+H]+"] * 400}), molecules
    )
    return structures, molecules, answers


def _index_and_query(bench, what, structures, molecules):
    index, direct, indexed = (bench.scratch / f"{name}.parquet" for name in ("index", "direct", "indexed"))
    query = "pool", "build", "--molecules", molecules, "--structures"
    cache = bench.empty_cache()
    plain = bench.cli(*query, structures, "-o", direct, cache=cache)
    bench.record(f"`pool build`, {what}, no index, cold", plain)
    bench.record(
        f"`pool index`, {what}, cold",
        bench.cli("pool", "index", "--structures", structures, "-o", index, cache=bench.empty_cache()),
    )
    warm = bench.cli(*query, structures, "-o", direct, cache=cache)
    call = f"casmi_spec.pool.build({str(index)!r}, {str(molecules)!r}, {str(indexed)!r})"
    for label, timed in (
        ("`pool build`", bench.cli(*query, index, "-o", indexed, cache=bench.empty_cache(), repeat=3)),
        ("`pool.build()`", bench.api(call, cache=bench.empty_cache(), repeat=3)),
    ):
        assert timed.result["size"] == plain.result["size"]
        bench.record(f"{label}, {what}, indexed, cold", timed, baseline=warm, against="no index, warm")
    assert pq.read_table(indexed).equals(pq.read_table(direct))
    return index, pq.read_table(indexed)


def run(bench):
    natural_products, casmi = bench.data / "natural_products.csv.gz", bench.data / "casmi499"
    structures, molecules, answers = _simulated(bench, natural_products)
    _, pool = _index_and_query(bench, "400 x 500,000 simulated", structures, molecules)
    found = set(zip(pool["molecule_id"].to_pylist(), pool["smiles"].to_pylist(), strict=True))
    assert all((answer, answer) in found for answer in answers)

    index, _ = _index_and_query(bench, "499 x 78,336 real", natural_products, casmi / "molecules.csv")
    data = "--structures", index, "--molecules", casmi / "molecules.csv", "--truth", casmi / "truth.csv"
    cache = bench.empty_cache()
    for name, more in (
        ("sweep", ()),
        ("expand", ("--mask", casmi / "truth.csv", "-o", bench.scratch / "analog.csv")),
    ):
        cold, warm = (bench.cli("pool", name, *data, *more, cache=cache) for _ in range(2))
        assert cold.result == warm.result
        bench.record(f"`pool {name}`, 499 x 78,336 real, indexed, warm", warm, baseline=cold, against="cold")

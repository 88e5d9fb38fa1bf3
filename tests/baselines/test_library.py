import shutil

import ms_entropy
import numpy as np
import pytest
from rdkit import Chem, DataStructs
from rdkit.Chem import rdFingerprintGenerator

import casmi_spec
from casmi_spec.baselines import library_index, peaks

PEAKS = {60.0: 0.2, 85.03: 1.0, 120.1: 0.5, 170.2: 0.1}
OTHER = {60.005: 0.7, 85.035: 0.6, 140.0: 1.0}
SIMILARITY = ms_entropy.calculate_entropy_similarity(
    *(np.array(list(each.items())) for each in (PEAKS, OTHER))
)


def scores(result, channel):
    return {row["smiles"]: row["score"] for row in result.to_arrow().to_pylist() if row["channel"] == channel}


def test_library_is_the_best_entropy_similarity_at_the_same_precursor(spectra_table):
    library = spectra_table(
        "normalized_smiles",
        ("CCO", 200.001, "[M+H]+", PEAKS),
        ("CCO", 200.0, "[M+H]+", OTHER),
        ("CCN", 200.0, "", OTHER),
        ("CCS", 200.1, "[M+H]+", PEAKS),
        ("CCF", 200.0, "[M-H]-", PEAKS),
        ("CCC", 200.0, "[M+Na]+", PEAKS),
    )
    result = casmi_spec.baseline(spectra_table("molecule_id", ("m", 200.0, "M+H", PEAKS)), library=library)
    assert 0.1 < SIMILARITY < 0.9
    assert scores(result, "library") == pytest.approx({"CCO": 1, "CCN": SIMILARITY}, abs=1e-5)


def test_a_librarys_peaks_are_weighted_as_ms_entropy_weighs_one_spectrum():
    rng = np.random.default_rng(0)
    spectra = [peaks.single(rng.uniform(1, 900, (size, 2)), 1000) for size in (1, 5, 5, 90, 12)]
    spectra.insert(2, spectra[0][:0])
    expected = np.concatenate([ms_entropy.apply_weight_to_intensity(each) for each in spectra])
    assert peaks.weighted(spectra) == pytest.approx(expected, rel=1e-6)


def test_an_index_for_the_library_channel_alone_never_serves_neighbours(simulated, empty_cache):
    casmi_spec.baseline(simulated["spectra"], library=simulated["library"])
    assert max(scores(casmi_spec.baseline(**simulated), "neighbours").values()) > 0


def test_neighbours_sums_similarity_cubed_times_tanimoto_squared(spectra_table):
    shifted = {mz + 14 * (mz > 100): height for mz, height in PEAKS.items()}
    near, far, candidate = "C[C@H](O)Cc1ccccc1", "CCCCCCO", "CC(O)c1ccccc1"
    library = spectra_table(
        "smiles",
        (near, 214.0, "[M+H]+", shifted),
        (near.replace("@", "@@"), 214.0, "[M+H]+", shifted),
        (far, 300.0, "[M+H]+", OTHER),
    )
    # The ammonium ion's losses are counted from the protonated molecule, at 200.
    queries = spectra_table("molecule_id", ("m", 217.0265, "[M+NH4]+", PEAKS))
    result = casmi_spec.baseline(
        queries, library=library, candidates={"molecule_id": ["m"], "smiles": [candidate]}
    )
    generator = rdFingerprintGenerator.GetMorganGenerator(radius=3, fpSize=4096)
    own, *others = (generator.GetFingerprint(Chem.MolFromSmiles(text)) for text in (candidate, near, far))
    expected = np.dot([1, SIMILARITY**3], np.square(DataStructs.BulkTanimotoSimilarity(own, others)))
    assert scores(result, "neighbours") == pytest.approx({candidate: expected}, 1e-4)


def test_bad_entries_are_counted_and_skipped(spectra_table):
    rows = [("CCO", 200.0, "", PEAKS), ("", 200.0, "", PEAKS), ("C((", 200.0, "", PEAKS)]
    rows += [("CCN", None, "", PEAKS), ("CCS", 200.0, "", {}), ("CCP", 200.0, "", {60.0: 1e300})]
    rows += [("CCF", 200.0, "", {200.0: 1})]
    queries = spectra_table("molecule_id", ("m", 200.0, "[M+H]+", PEAKS))
    result = casmi_spec.baseline(queries, library=spectra_table("smiles", *rows))
    assert list(scores(result, "library")) == ["CCO"]
    assert {each.reason: (each.count, each.first) for each in result.library.spectra.skipped} == {
        "no readable structure": (2, "library, row 2"),
        "no usable precursor m/z": (1, "library, row 4"),
        "no readable peaks": (2, "library, row 5"),
    }
    with pytest.raises(casmi_spec.InputError, match=r"no usable spectrum .*no readable structure"):
        casmi_spec.baseline(queries, library=spectra_table("smiles", *rows[1:3]))
    lists = {"molecule_id": ["m"], "smiles": ["CCO"]}
    only_a_precursor = casmi_spec.baseline(
        queries, library=spectra_table("smiles", rows[-1]), candidates=lists
    )
    assert scores(only_a_precursor, "neighbours") == {"CCO": 0}
    assert "The library has no match for any query" in casmi_spec.to_markdown(only_a_precursor)


def test_the_index_is_kept_until_it_or_its_library_changes(simulated, empty_cache, tmp_path):
    library = shutil.copy(simulated["library"], tmp_path / "library.msp")

    def run():
        result = casmi_spec.baseline(simulated["spectra"], library=library)
        return result.library.was_cached, result.to_arrow()

    (cold, first), (warm, second) = run(), run()
    assert (cold, warm) == (False, True) and first.equals(second)
    damaged = next(empty_cache.glob("*/*/shard0/peaks.npy"))
    damaged.write_bytes(damaged.read_bytes()[:-400] + bytes(400))
    assert [run(), run()] == [(False, first), (True, first)]
    with casmi_spec.settings(cache=False):
        assert run() == (False, first)
    library.write_text(library.read_text().replace("SMILES: C", "SMILES: FC"))
    assert run()[1] != first


def test_shards_change_nothing(simulated, monkeypatch):
    whole = casmi_spec.baseline(**simulated).to_arrow()
    monkeypatch.setattr(library_index, "_SPECTRA_IN_A_SHARD", 30)
    with casmi_spec.settings(cache=False):
        assert casmi_spec.baseline(**simulated).to_arrow().equals(whole)

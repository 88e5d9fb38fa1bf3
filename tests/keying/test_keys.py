import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import casmi_spec
from casmi_spec import InputError
from casmi_spec.chem import lookup
from casmi_spec.chem.key import key_of
from casmi_spec.core.profiles import CASMI26
from casmi_spec.data.stamp import has_trusted_keys, streams_trusted_keys
from casmi_spec.data.truth import read_truth
from casmi_spec.io import columnar
from casmi_spec.io.layout import Layout
from casmi_spec.io.read import read_table
from casmi_spec.keying import keys as keyed
from tests.helpers import EXAMPLE, ROOT, policy, table

CHAINS = ["C" * length + "O" for length in range(1, 41)]


def test_rows_keep_their_order_names_and_text(cli, tmp_path):
    (tmp_path / "in.csv").write_text("ID,SMILES,Key,mass\n007,C=CO,mine,1.50\n7,nonsense,,\n1,CC=O,x,2\n")
    assert cli("keys", tmp_path / "in.csv", "-o", tmp_path / "out.csv", "--json").json["n_without_key"] == 1
    assert (tmp_path / "out.csv").read_text().split() == [
        "ID,SMILES,Key_original,mass,key",
        "007,C=CO,mine,1.50,IKHGUXGNUITLKF",
        "7,nonsense,,,",
        "1,CC=O,x,2,IKHGUXGNUITLKF",
    ]


def test_an_interrupted_run_resumes_without_the_cache(tmp_path, monkeypatch):
    monkeypatch.setattr(keyed, "_ROWS_PER_CHECKPOINT", 10)
    real = lookup.keys

    def interrupted(texts, *arguments):
        if CHAINS[25] in texts:
            raise KeyboardInterrupt
        return real(texts, *arguments)

    with casmi_spec.settings(cache=False):
        with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
            patch.setattr(lookup, "keys", interrupted)
            casmi_spec.keys(pa.table({"smiles": CHAINS}), tmp_path / "out.parquet")
        edited = ["CCN", *CHAINS[1:]]
        assert casmi_spec.keys(pa.table({"smiles": edited}), tmp_path / "out.parquet").n_resumed == 10
    assert pq.read_table(tmp_path / "out.parquet")["key"].to_pylist() == [key_of(smiles) for smiles in edited]
    assert [path.name for path in tmp_path.iterdir()] == ["out.parquet"]


def is_trusted(data):
    whole = has_trusted_keys(read_table(data, Layout(("smiles",), ("key",))), CASMI26)
    assert streams_trusted_keys(data, CASMI26) == whole
    return whole


def test_a_stamp_vouches_for_one_metric_one_rdkit_and_the_structures_that_were_keyed(tmp_path, monkeypatch):
    monkeypatch.setattr(keyed, "_ROWS_PER_CHECKPOINT", 7)
    monkeypatch.setattr(columnar, "_BATCH_ROWS", 9)
    for name in ("keyed.feather", "keyed.parquet"):
        casmi_spec.keys({"SMILES": [*CHAINS, None, "nonsense"]}, tmp_path / name)
        assert is_trusted(tmp_path / name)
    data = pq.read_table(tmp_path / "keyed.parquet")
    assert is_trusted(data.append_column("score", pa.array(range(len(data)))))
    stamp = data.schema.metadata[b"casmi_spec"]
    for old, new in ((b"casmi26", b"massspecgym"), (b"2026.03", b"2025.09"), (b"{", b""), (b"digest", b"x")):
        assert not is_trusted(data.replace_schema_metadata({b"casmi_spec": stamp.replace(old, new)}))
    for index, name in enumerate(data.column_names):
        cells = data[name].to_pylist()
        assert not is_trusted(data.set_column(index, name, pa.array([cells[1], cells[0], *cells[2:]])))
    assert not is_trusted(data.replace_schema_metadata(None))


def test_the_keys_of_another_column_are_never_taken_for_the_structures(tmp_path):
    rows = table("molecule_id,smiles,score,parent", ("a", "CCCO", 2, "CCO"), ("a", "CC(C)O", 1, "CCO"))
    casmi_spec.keys(rows, tmp_path / "keyed.parquet", column="parent")
    truth = table("molecule_id,smiles", ("a", "CCO"))
    assert casmi_spec.evaluate(policy(), tmp_path / "keyed.parquet", truth).mrr == 0


def test_a_table_keyed_by_the_first_release_opens_and_cannot_mislead():
    stored = pq.read_table(ROOT / "tests/product/stored-0.1.0/truth.parquet")
    edited = stored.set_column(2, "key", pa.array(["WRONG"] * len(stored)))
    assert read_truth(edited, CASMI26).keys == read_truth(EXAMPLE / "truth.csv", CASMI26).keys


def test_any_spelling_of_an_existing_key_is_kept_apart(tmp_path):
    rows = table("molecule_id,smiles,key_,KEY", ("a", "CCO", "x", "y"))
    result = casmi_spec.keys(rows, tmp_path / "keyed.csv")
    assert result.to_arrow().column_names == ["molecule_id", "smiles", "key__original", "KEY_original", "key"]
    assert casmi_spec.score({"a": "OCC"}, tmp_path / "keyed.csv").mrr == 1


def test_a_second_run_on_one_output_is_told_of_the_first(tmp_path, monkeypatch):
    real = lookup.keys

    def meanwhile(*arguments):
        with pytest.raises(InputError, match="another `keys` run is writing it"):
            casmi_spec.keys({"smiles": ["N"]}, tmp_path / "out.csv")
        return real(*arguments)

    monkeypatch.setattr(lookup, "keys", meanwhile)
    casmi_spec.keys({"smiles": ["CCO"]}, tmp_path / "out.csv")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["smiles,key\nCCO,LFQSCWFLJHTTHZ\n"]


def test_keyed_input_gives_the_same_result(example, tmp_path):
    for name in ("candidates", "truth"):
        casmi_spec.keys(EXAMPLE / f"{name}.csv", tmp_path / f"{name}.parquet")
    result = casmi_spec.evaluate(
        "v3", tmp_path / "candidates.parquet", tmp_path / "truth.parquet", EXAMPLE / "molecules.csv"
    )
    assert result.model_dump(exclude={"data"}) == casmi_spec.evaluate("v3", example).model_dump(
        exclude={"data"}
    )


@pytest.fixture
def cluster():
    distributed = pytest.importorskip("distributed")
    options = {
        "n_workers": 2,
        "threads_per_worker": 1,
        "host": "127.0.0.1",
        "dashboard_address": "127.0.0.1:0",
    }
    with (
        distributed.LocalCluster(**options) as local,
        distributed.Client(local, set_as_default=False) as client,
    ):
        yield client


def test_a_cluster_survives_a_lost_worker_and_refuses_another_rdkit(cluster, tmp_path, empty_cache):
    def sabotage(marker):
        import os

        from casmi_spec.chem import key

        real = key.key_of

        def dies_once(smiles, metric):
            if smiles == "CCCCO" and not marker.exists():
                marker.touch()
                os._exit(1)
            return real(smiles, metric)

        key.key_of = dies_once

    address = cluster.scheduler.address
    cluster.run(sabotage, tmp_path / "died")
    casmi_spec.keys(pa.table({"smiles": CHAINS}), tmp_path / "out.parquet", scheduler=address)
    assert (tmp_path / "died").exists()
    assert pq.read_table(tmp_path / "out.parquet")["key"].to_pylist() == [key_of(smiles) for smiles in CHAINS]

    cluster.run(lambda: setattr(__import__("rdkit"), "__version__", "2020.03.1"))
    with pytest.raises(InputError, match=r"has RDKit 2020\.03\.1"):
        casmi_spec.keys(pa.table({"smiles": ["CCN"]}), tmp_path / "other.parquet", scheduler=address)

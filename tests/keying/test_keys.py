import json

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import casmi_spec
from casmi_spec import InputError
from casmi_spec.chem import lookup
from casmi_spec.chem.key import key_of
from casmi_spec.keying import keys as keyed
from tests.helpers import EXAMPLE, policy, table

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
    monkeypatch.setattr(keyed, "_ROWS_A_CHECKPOINT", 10)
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


def test_only_a_stamp_for_this_profile_and_rdkit_is_trusted(tmp_path):
    rows = table("molecule_id,smiles,score", ("m", "CCO", 2), ("m", "CCN", 1))
    casmi_spec.keys(rows, tmp_path / "keyed.parquet")
    stamp = pq.read_schema(tmp_path / "keyed.parquet").metadata
    forged = rows.append_column("key", pa.array(["SAME", "SAME"]))

    def guesses(metadata):
        return casmi_spec.apply(policy=policy(), candidates=forged.replace_schema_metadata(metadata)).guesses[
            "m"
        ]

    assert json.loads(stamp[b"casmi_spec"])["signature"]["metric"] == "casmi26"
    assert len(guesses(stamp)) == 1
    for old, new in ((b"casmi26", b"massspecgym"), (b"2026.03", b"2025.09"), (b"{", b"")):
        assert len(guesses({b"casmi_spec": stamp[b"casmi_spec"].replace(old, new)})) == 2
    assert len(guesses(None)) == 2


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

import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest
import rdkit

import casmi_spec
from casmi_spec.chem import lookup
from casmi_spec.compute import cache, workers

ETHANOL = "LFQSCWFLJHTTHZ"
pytestmark = pytest.mark.usefixtures("empty_cache")


def test_a_warm_run_computes_nothing(monkeypatch):
    casmi_spec.key("CCO")
    monkeypatch.setattr(workers, "run", None)
    assert casmi_spec.key("CCO") == ETHANOL


def test_entries_are_by_exact_string_profile_and_rdkit(monkeypatch):
    release = rdkit.__version__
    assert casmi_spec.key("C=CO") != casmi_spec.key("C=CO", metric="massspecgym")
    cache.remember("task", {"C": "x", "é'\"\\": "y"})
    assert cache.recall("task", ["c", "C ", "é'\"\\"]) == {"é'\"\\": "y"}
    monkeypatch.setattr(rdkit, "__version__", "2099.01.1")
    casmi_spec.key("C=CO", metric="massspecgym")
    assert {name for name in casmi_spec.cache_info().entries if name != "task"} == {
        f"key_of/1/casmi26@{release}",
        f"key_of/1/massspecgym@{release}",
        "key_of/1/massspecgym@2099.01.1",
    }


@pytest.mark.parametrize(
    "damage",
    [
        lambda content: b"not a database" * 100,
        lambda content: content[:4096],
        lambda content: content[:4096] + bytes(len(content) - 4096),
        lambda content: content.replace(ETHANOL.encode(), b"A" * 14),
        lambda content: content.replace(ETHANOL.encode(), b"\xff" * 14),
    ],
)
def test_a_damaged_cache_is_rebuilt(damage, caplog):
    casmi_spec.key("CCO")
    cache.cache_path().write_bytes(damage(cache.cache_path().read_bytes()))
    assert casmi_spec.key("CCO") == ETHANOL
    assert "will be rebuilt" in caplog.text
    assert sum(casmi_spec.cache_info().entries.values()) == 1


def test_a_read_only_cache_is_read_and_left_alone(monkeypatch, caplog):
    casmi_spec.key("CCO")
    # Permissions do not bind root, so the file is opened read-only instead.
    connect = sqlite3.connect
    monkeypatch.setattr(
        sqlite3, "connect", lambda path, **options: connect(f"{path.as_uri()}?mode=ro", uri=True, **options)
    )
    assert (casmi_spec.key("CCO"), casmi_spec.key("C")) == (ETHANOL, "VNWKTOKETHGBQD")
    assert "cannot be used" in caplog.text
    assert sum(casmi_spec.cache_info().entries.values()) == 1


def test_a_folder_that_cannot_be_made_lets_the_run_go_on(empty_cache):
    empty_cache.write_text("a file in the way")
    assert casmi_spec.key("CCO") == ETHANOL


def test_the_bound_drops_the_oldest(monkeypatch):
    monkeypatch.setenv("CASMI_SPEC_CACHE_MB", "1")
    for batch in range(30):
        cache.remember("task", {f"{batch} {index} {'C' * 50}": "value" for index in range(1000)})
        assert cache.cache_path().stat().st_size <= 2**20
    assert list(cache.recall("task", [f"{batch} 0 {'C' * 50}" for batch in (0, 29)])) == [f"29 0 {'C' * 50}"]


def test_it_can_be_switched_off_and_cleared(cli, empty_cache, monkeypatch):
    with casmi_spec.settings(cache=False):
        casmi_spec.key("CCO")
    assert not empty_cache.exists()
    casmi_spec.key("CCO")
    (empty_cache / "mine.txt").write_text("not ours")
    assert sum(cli("cache", "info", "--json").json["entries"].values()) == 1
    assert cli("cache", "clear", "--json").json["entries"] == {}
    monkeypatch.setenv("CASMI_SPEC_NO_CACHE", "1")
    casmi_spec.key("CCO")
    assert [path.name for path in empty_cache.iterdir()] == ["mine.txt"]


def test_concurrent_writers_lose_nothing():
    code = """
import sys
from casmi_spec.compute import cache
for n in range(50):
    cache.remember("task", {f"{sys.argv[1]} {n}": "value"})
"""
    writers = [subprocess.Popen([sys.executable, "-c", code, name]) for name in "abc"]
    assert [writer.wait() for writer in writers] == [0, 0, 0]
    assert sum(casmi_spec.cache_info().entries.values()) == 150


def test_a_locked_cache_is_waited_for_once(monkeypatch, caplog):
    casmi_spec.key("CCO")
    monkeypatch.setattr(cache, "_LOCK_SECONDS", 0.01)
    waits, connect = [], sqlite3.connect
    with closing(connect(cache.cache_path())) as other:
        other.execute("BEGIN EXCLUSIVE")
        monkeypatch.setattr(
            sqlite3, "connect", lambda path, timeout: waits.append(timeout) or connect(path, timeout)
        )
        assert [casmi_spec.key("CCO") for _ in range(3)] == [ETHANOL] * 3
    assert waits == [0.01, 0, 0, 0, 0, 0]
    assert caplog.text.count("is locked by another program") == 1
    assert sum(casmi_spec.cache_info().entries.values()) == 1


def test_a_full_disk_loses_only_what_could_not_be_stored(monkeypatch, caplog):
    casmi_spec.key("CCO")
    connect = sqlite3.connect

    def without_room(path, **options):
        database = connect(path, **options)
        database.execute("PRAGMA max_page_count = 1")
        return database

    monkeypatch.setattr(sqlite3, "connect", without_room)
    assert set(lookup.flat_smiles(f"OCC {'x' * size}" for size in range(500)).values()) == {"CCO"}
    assert "disk is full" in caplog.text
    assert sum(casmi_spec.cache_info().entries.values()) == 1


def test_without_the_cache_a_dataset_computes_nothing_twice(monkeypatch):
    computed, run = [], workers.run

    def recorded(task, texts, *rest):
        computed.extend((task.name, text) for text in texts)
        return run(task, texts, *rest)

    monkeypatch.setattr(workers, "run", recorded)
    rows = {"molecule_id": ["m"] * 3, "smiles": ["CC=O", "C=CO", "CCN"], "score": [3, 2, 1]}
    with casmi_spec.settings(cache=False):
        dataset = casmi_spec.load_dataset(rows, {"molecule_id": ["m"], "smiles": ["CCN"]})
        assert (dataset.pool.n_candidates, dataset.answers.hit.sum()) == (2, 1)
    assert len(computed) == len(set(computed)) > 3

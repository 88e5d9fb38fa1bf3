from pathlib import Path

import pytest

from casmi_spec import InputError, pool
from tests.helpers import table

# Nominal mass 60. Urea is 184 ppm above acetic acid as [M+H]+, and the propanols are 596 ppm above.
ACID, ESTER, UREA, PROPANOLS = "CC(=O)O", "COC=O", "NC(N)=O", ["CCCO", "CC(C)O"]
PYRIDONE, PYRIDINOL, OTHER_PYRIDINOL = "O=c1cccc[nH]1", "Oc1ccccn1", "Oc1cccnc1"


@pytest.fixture
def swept(queries):
    sources = {
        "a": {"smiles": [ACID, UREA, *PROPANOLS, PYRIDONE]},
        "b": {"smiles": [ESTER, ACID, OTHER_PYRIDINOL]},
    }
    truth = queries(x=ACID, y=(PYRIDINOL, 50))
    return lambda **more: pool.sweep(sources, truth, **{"ppm": [1000, 10, 100, 200], "floor_mda": 0, **more})


def test_coverage_size_and_no_skill_by_hand(swept):
    points = {(point.sources, point.ppm): point for point in swept().points}
    assert [source for source, ppm in points if ppm == 10] == ["a", "b", "a+b"]
    assert [points["a", ppm].coverage for ppm in (10, 100, 200, 1000)] == [0.5, 1, 1, 1]
    assert [points["a", ppm].size.mean for ppm in (10, 100, 200, 1000)] == [0.5, 1, 1.5, 2.5]
    assert (points["b", 100].coverage, points["a+b", 100].size.total) == (0.5, 4)
    assert points["a", 1000].no_skill_mrr == pytest.approx(((1 + 1 / 2 + 1 / 3 + 1 / 4) / 4 + 1) / 2)
    assert points["a", 10].mrr is None
    assert [place for place, point in points.items() if point.knee] == [("a", 100), ("b", 10), ("a+b", 100)]


def test_scores_are_matched_by_key_and_the_unscored_tie_for_last(swept):
    scores = table("molecule_id,smiles,score", ("x", UREA, -3.0), ("x", "CCCC", 9.0), ("y", PYRIDINOL, -2.0))
    narrow, wide = swept(candidates=scores, unions=["a+b"], ppm=[100, 200]).points
    assert narrow.mrr == pytest.approx(((1 + 1 / 2) / 2 + 1) / 2)
    assert wide.mrr == pytest.approx(((1 / 2 + 1 / 3) / 2 + 1) / 2)
    assert (wide.recall, wide.scored) == (1, 2 / 5)


def test_a_declared_direction_is_followed(queries):
    rows = [("m", "CCCCO", 1.0, True), ("m", "CCOCC", 5.0, True)]
    distances = table("molecule_id,smiles,score,lower_is_better", *rows)
    (point,) = pool.sweep(
        {"smiles": ["CCCCO", "CCOCC"]}, queries(m="CCCCO"), candidates=distances, ppm=[5]
    ).points
    assert point.mrr == 1


def test_recall_stops_at_the_cutoff(queries):
    chains = ["C" * at + "O" + "C" * (60 - at) for at in range(1, 31)]
    scores = table("molecule_id,smiles,score", *(("m", text, -at) for at, text in enumerate(chains)))
    (point,) = pool.sweep({"smiles": chains}, queries(m=chains[25]), candidates=scores, ppm=[5]).points
    assert (point.coverage, point.recall, point.mrr, point.knee) == (1, 0, 0, False)


def test_masked_answers_have_no_coverage_and_no_knee(swept):
    points = swept(mask={"smiles": [ACID, PYRIDINOL]}).points
    assert {(point.coverage, point.knee) for point in points} == {(0, False)}


def test_nothing_in_any_window(queries):
    scores = table("molecule_id,smiles,score", ("m", ACID, 1.0))
    (point,) = pool.sweep({"smiles": ["CCO"]}, queries(m=ACID), candidates=scores, ppm=[5]).points
    assert (point.size.total, point.mrr, point.scored) == (0, 0, None)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"unions": ["a+c"]}, "no source 'c'"),
        ({"ppm": [-1, 5]}, "numbers from 0"),
        ({"ppm": []}, "no window"),
        ({"channel": "x"}, "add --candidates"),
    ],
)
def test_wrong_calls(swept, arguments, message):
    with pytest.raises(InputError, match=message):
        swept(**arguments)


def test_the_command_asks_for_a_channel_and_plots(cli, workdir):
    command = (
        "pool",
        "sweep",
        "--structures",
        "truth.csv",
        "--truth",
        "truth.csv",
        "--molecules",
        "molecules.csv",
    )
    assert "name one (--channel)" in cli(*command, "--candidates", "candidates.csv").stderr
    ran = cli(*command, "--candidates", "candidates.csv", "--channel", "analog", "--html", "sweep.html")
    assert "knee" in ran.stdout
    assert "data:image/svg+xml" in Path("sweep.html").read_text()

"""Every policy in docs/recipes.md, as written there, on a case small enough to work out by hand."""

import re

import numpy as np
import pytest
from pytest import approx

import casmi_spec
from casmi_spec.core.yaml import parse_yaml
from tests.helpers import ROOT, candidates, keyed, ranked, simulated, table

RECIPES = {
    name: parse_yaml(text, name).data
    for name, text in re.findall(
        r"```yaml\n# (\S+)\.yaml\n(.*?)```", (ROOT / "docs/recipes.md").read_text(), re.DOTALL
    )
}


def lists(recipe, rows, molecules=None):
    data = candidates(*rows) if isinstance(rows, list) else rows
    guesses = casmi_spec.apply(policy=RECIPES[recipe], candidates=data, molecules=molecules).guesses
    return {molecule: " ".join(names) for molecule, names in guesses.items()}


def names(prefix, count, start=1):
    return " ".join(f"{prefix}{index}" for index in range(start, start + count))


@pytest.mark.parametrize("name", RECIPES)
def test_each_recipe_runs_on_the_example(name, example):
    result = casmi_spec.evaluate(RECIPES[name], example)
    assert result.mrr > result.no_skill
    assert {finding.code for finding in casmi_spec.check_policy(RECIPES[name]).findings} <= {"fixed-quota"}


@pytest.mark.parametrize(("top", "expected"), [(0.69, "new lib"), (0.7, "lib new"), (0.9, "lib")])
def test_shield(top, expected):
    rows = [*ranked("library", "lib", top=top), *ranked("analog1", "new"), *ranked("analog2", "new")]
    assert lists("shield", rows) == {"m": expected}


def test_shield_spares_a_candidate_that_another_role_proposed():
    rows = [*ranked("library", "lib", top=0.95), *ranked("analog", "both"), *ranked("engine", "both")]
    assert lists("shield", rows) == {"m": "both lib"}


def test_phased_search():
    model = casmi_spec.fit(RECIPES["phased"], *simulated(300, {"engine": 3, "analog": 1}, coverage=0.8))
    sure = [
        ("sure", "engine", "a", 5.0),
        ("sure", "engine", "b", 0.0),
        *ranked("analog", names("x", 150), "sure"),
    ]
    unsure = [
        *ranked("engine", names("a", 12), "unsure", top=0),
        *ranked("analog", names("x", 150), "unsure"),
    ]
    data = casmi_spec.load_dataset(candidates(*sure, *unsure))
    admitted = {
        molecule: {
            row.smiles
            for row in casmi_spec.explain(molecule, None, data, model=model).candidates
            if row.position
        }
        for molecule in ("sure", "unsure")
    }
    assert admitted == {"sure": {"a", "b"}, "unsure": set(f"{names('a', 12)} {names('x', 100)}".split())}


def test_mass_gate():
    # Ethanol's [M+H]+ is 47.04914; formic acid's is 47.01276.
    molecules = table(
        "molecule_id,precursor_mz,adduct,formula",
        ("exact", 47.0491, "[M+H]+", None),
        ("floor", 47.0500, "[M+H]+", None),
        ("widened", 47.0511, "[M+H]+", None),
        ("hopeless", 300.0, "[M+H]+", None),
        ("formula", None, None, "H2CO2"),
    )
    rows = [
        row for molecule in molecules["molecule_id"].to_pylist() for row in ranked("x", "OC=O CCO", molecule)
    ]
    assert lists("mass", rows, molecules) == {
        **dict.fromkeys(["exact", "floor", "widened"], "CCO"),
        "hopeless": "OC=O CCO",
        "formula": "OC=O",
    }


def test_admission_drops_noise_and_low_recall():
    data, truth = simulated(400, {"good": 2, "also good": 2, "noise": 0, "hopeless": -9}, pool_size=40)
    assert casmi_spec.fit(RECIPES["admission"], data, truth).policy.gates[0].then.learned == [
        "hopeless",
        "noise",
    ]


def test_break_even_places_by_the_fitted_hit_rates():
    # The base list is right at slot 1 half the time and at slot 2 a tenth; the analogue is right in 3 of 10.
    answers = ["a"] * 50 + ["b"] * 10 + ["new"] * 30 + ["none"] * 10
    rows = [
        row
        for m in range(100)
        for row in [*ranked("base", "a b c", f"m{m}"), *ranked("analog", "new dud", f"m{m}")]
    ]
    truth = keyed(table("molecule_id,smiles", *((f"m{m}", answer) for m, answer in enumerate(answers))))
    model = casmi_spec.fit(RECIPES["break-even"], candidates(*rows), truth)
    assert model.policy.slots[0].learned[:3] == approx([0.5, 0.1, 0])
    assert casmi_spec.apply(model, candidates(*rows)).guesses["m0"][:3] == ["a", "new", "b"]


def test_quotas():
    rows = [
        *ranked("engine", names("d", 30)),
        *ranked("library", names("l", 30)),
        *ranked("analog", names("x", 30)),
    ]
    assert lists("quotas", rows)["m"] == f"{names('d', 15)} {names('l', 7)} {names('x', 3)}"


def test_an_unused_quota_is_backfilled():
    rows = [*ranked("engine", names("d", 2)), *ranked("analog", names("x", 30))]
    assert lists("quotas", rows)["m"] == f"d1 d2 {names('x', 23)}"


@pytest.mark.parametrize(("lead", "slots"), [(2.0, [2, 4, 6, 8, 10]), (1.1, [4, 8, 12, 16, 20])])
def test_patterns(lead, slots):
    rows = [*ranked("engine", names("d", 30)), ("m", "analog", "x0", lead), *ranked("analog", names("x", 9))]
    placed = {
        slot: name for slot, name in enumerate(lists("patterns", rows)["m"].split(), 1) if name[0] == "x"
    }
    assert placed == dict(zip(slots, names("x", 5, start=0).split(), strict=True))


@pytest.mark.parametrize(
    ("fragmenter", "library", "expected"),
    [("c", 0.5, "a c b d"), ("a", 0.5, "a b c d"), ("c", 0.8, "d a c b")],
)
def test_leaders(fragmenter, library, expected):
    rows = [row for channel in "opqrstuvwxyz" for row in ranked(channel, "a b c d")]
    assert (
        lists("leaders", [*rows, *ranked("fragmenter", fragmenter), *ranked("library", "d", top=library)])[
            "m"
        ]
        == expected
    )


def test_protect():
    rows = [row for channel in "xyz" for row in ranked(channel, "a b c d e f")] + ranked(
        "fragmenter", "c b a f e d"
    )
    assert lists("protect", rows)["m"] == "a b c f e d"


def test_isomers_swap_only_among_their_own_slots():
    order = ["CCO", "CCN", "COC"]
    rows = [
        ("m", channel, name, score)
        for channel in "xy"
        for name, score in zip(order, (3.0, 2.9, 2.8), strict=True)
    ]
    rows += [
        ("m", "x", "C", -50.0),
        ("m", "y", "C", -50.0),
        ("m", "z", "COC", 9.0),
        ("m", "z", "CCN", 1.0),
        ("m", "z", "CCO", 0.0),
    ]
    assert lists("isomers", rows)["m"] == "COC CCN CCO C"


def test_conditional_weights_and_prior():
    orders = {"fingerprint": "a c", "x": "b a", "y": "y z b"}
    rows = [
        (*row, popularity * (row[2] == "c"))
        for molecule, popularity in (("proton", 0), ("sodium", 0), ("popular", 10**6))
        for channel, order in orders.items()
        for row in ranked(channel, order, molecule)
    ]
    molecules = table(
        "molecule_id,adduct", ("proton", "[M+H]+"), ("sodium", "[M+Na]+"), ("popular", "[M+H]+")
    )
    result = lists("weights", keyed(table("molecule_id,channel,smiles,score,popularity", *rows)), molecules)
    assert {molecule: listed.split()[0] for molecule, listed in result.items()} == {
        "proton": "a",
        "sodium": "b",
        "popular": "c",
    }


@pytest.mark.parametrize(
    ("channel", "over_spectra", "expected"),
    [
        ("x", "max", "a b c"),
        ("x", "mean", "b a c"),
        ("x", "sum", "a c b"),
        ("x", "rrf", "c a b"),
        ("distance", "max", "c a b"),
    ],
)
def test_spectra(channel, over_spectra, expected):
    scores = {"a": [9, 1, 1], "b": [5], "c": [3, 3, 3]}
    rows = [
        ("m", channel, name, float(score), f"s{at}")
        for name in scores
        for at, score in enumerate(scores[name])
    ]
    recipe = RECIPES["spectra"] | {
        "channels": [RECIPES["spectra"]["channels"][0], {"match": "*", "over_spectra": over_spectra}]
    }
    data = keyed(table("molecule_id,channel,smiles,score,spectrum_id", *rows))
    assert casmi_spec.apply(policy=recipe, candidates=data).guesses["m"] == expected.split()


def test_the_time_budget_reports_its_cost_and_leaves_valid_lists(tmp_path):
    rows = [*ranked("fragmenter", "CCO", "fast"), *ranked("fragmenter", "CCN", "slow")]
    truth = table("molecule_id,smiles,seconds_fragmenter", ("fast", "CCO", 30), ("slow", "CCN", 31))
    data = table("molecule_id,channel,smiles,score", *rows)
    result = casmi_spec.evaluate(RECIPES["budget"], data, truth, submission=tmp_path / "out.csv")
    assert (result.mrr, result.c_before_gates, result.rules[0].mrr_without, result.rules[0].lost) == (
        0.5,
        1,
        1,
        1,
    )
    assert casmi_spec.audit(tmp_path / "out.csv", ["fast", "slow"]).accepted


def test_rescue_writes_the_lowest_margin_tenth(tmp_path):
    data, truth = simulated(200, {"x": 2})
    model = casmi_spec.fit(RECIPES["rescue"], data, truth)
    casmi_spec.apply(model, data, flagged=tmp_path / "ids.csv", posteriors=tmp_path / "slots.csv")
    chance = (
        np.loadtxt(tmp_path / "slots.csv", delimiter=",", skiprows=1, usecols=3)
        .reshape(200, 12)
        .clip(max=0.9)
    )
    lowest = sorted(f"m{index:05d}" for index in np.argsort(chance[:, 0] - chance[:, 1])[:20])
    assert (tmp_path / "ids.csv").read_text().split() == ["molecule_id", *lowest]


def test_quotas_keep_their_order_behind_a_short_base_list():
    rows = [
        *ranked("engine", "d1"),
        *ranked("library", "l1 l2"),
        *ranked("analog", "x1 x2"),
        *ranked("analog2", "x1 x2"),
    ]
    assert lists("quotas", rows)["m"] == "d1 l1 l2 x1 x2"


def test_one_channels_spectra_do_not_change_how_another_is_read():
    rows = [
        ("m", "x", "a", 9.0),
        ("m", "x", "b", 8.9),
        ("m", "x", "c", 0.0),
        ("m", "y", "b", 9.0),
        ("m", "y", "c", 8.0),
        ("m", "y", "a", 7.9),
    ]
    other = keyed(table("molecule_id,channel,smiles,score,spectrum_id", ("n", "z", "a", 1.0, "s")))
    with_other = casmi_spec.load_dataset([candidates(*rows), other], molecules={"molecule_id": ["m", "n"]})
    assert [name for name, listing in with_other.listings.items() if listing.spectrum is not None] == ["z"]
    assert lists("spectra", with_other)["m"] == lists("spectra", rows)["m"] == "b a c"

"""The analyses on three masked runs of SIMULATED data."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pytest
from pytest import approx

import casmi_spec
from casmi_spec import InputError, Masks
from tests.helpers import keyed, policy, simulated

ROLES = [
    {"match": "library", "role": "library"},
    {"match": "analog*", "role": "expansion"},
    {"match": "*", "role": "database"},
]


def with_scores(rows, scores):
    return rows.set_column(3, "score", pa.array(scores))


def honest_runs(count=60):
    """`db` ranks well in classes 1 and 2. Only class 1 has library hits, and only analogues reach class 3."""
    rows, truth = simulated(count, {"library": 9, "db": 3, "analog": 1.5})
    rows = with_scores(rows, (rows["score"].to_numpy() + 6) / 20)
    is_answer = pc.is_in(rows["smiles"], truth["smiles"]).to_numpy()
    library, db, analog = (pc.equal(rows["channel"], name).to_numpy() for name in ("library", "db", "analog"))
    hidden = [analog, analog | library, db | library]
    return [keyed(rows.filter(~(is_answer & own))) for own in hidden], truth


RUNS, TRUTH = honest_runs()


def only(channel):
    ranking = {"kind": "z_sum", "weights": {channel: 1, "*": 0}}
    return policy(name=channel, channels=ROLES, ranking=ranking)


def jittered(run):
    noise = np.random.default_rng(0).normal(0, 0.001, len(run))
    return with_scores(run, run["score"].to_numpy() + noise)


@pytest.mark.parametrize(("prior", "better"), [((0.4, 0.5, 0.1), "db"), ((0.02, 0.03, 0.95), "analog")])
def test_compare_judges_by_the_blend(prior, better):
    entries = [only("db"), only("analog")]
    result = casmi_spec.compare(entries, Masks(*RUNS), TRUTH, class_prior=prior, fail_on_regression=True)
    (pair,) = result.pairs
    assert pair.delta == approx(np.dot(prior, [own.delta for own in pair.by_class.classes.values()]))
    assert pair.ci == pair.by_class.blend.ci
    assert pair.significant and result.passed == (pair.delta > 0) == (better == "analog")
    assert [entry.mrr for entry in result.entries] == approx([e.forecast.value for e in result.entries])


def test_every_figure_of_an_evaluation_is_the_blend():
    prior = (0.1, 0.2, 0.7)
    result = casmi_spec.evaluate("v3", Masks(*RUNS), TRUTH, class_prior=prior)

    def blend(figure):
        return approx(np.dot(prior, [figure(result.groups[label]) for label in "123"]))

    assert result.mrr == result.forecast.value == blend(lambda own: own.mrr)
    assert result.mrr == approx(result.c * result.r * result.e) == approx(result.calibration.realised_mrr)
    assert result.no_skill == blend(lambda own: own.no_skill)
    assert result.channels["db"].mrr == blend(lambda own: own.channels["db"].mrr)
    assert result.hit_curve[-1] == blend(lambda own: own.recall)
    without = casmi_spec.load_policy("v3").without("break-even")
    alone = casmi_spec.evaluate(without, Masks(*RUNS), TRUTH, class_prior=prior)
    assert result.rules[1].mrr_without == approx(alone.mrr)
    slots = casmi_spec.slot_thresholds(policy="v3", candidates=Masks(*RUNS), truth=TRUTH, class_prior=prior)
    assert slots.mrr == approx(result.mrr, abs=1e-4)


def test_diagnose_judges_by_the_blend():
    def worth(prior):
        both = policy(channels=ROLES, ranking={"kind": "z_sum"})
        found = casmi_spec.diagnose(both, Masks(*RUNS), TRUTH, class_prior=prior)
        no_skill = casmi_spec.evaluate(both, Masks(*RUNS), TRUTH, class_prior=prior).no_skill
        assert found.null.closed_form == approx(no_skill)
        assert found.null.mean == approx(no_skill, abs=0.005)
        return [name for name, own in found.admission.channels.items() if own.earns_place]

    assert (worth((0, 1, 0)), worth((0, 0, 1))) == (["db"], ["analog"])


def test_tune_reports_the_blend_that_it_chose_by():
    masks, grid = Masks(*RUNS, class_prior=(0.02, 0.03, 0.95)), {"ranking.weights.db": [1, 0.01]}
    base = policy(ranking={"kind": "z_sum", "weights": {"db": 1, "analog": 0.1, "*": 0}})
    tuned = casmi_spec.tune(base, grid, masks, TRUTH)
    assert tuned.helps
    assert tuned.winner.mrr == approx(casmi_spec.evaluate(tuned.policy, masks, TRUTH).forecast.value)
    with pytest.raises(InputError, match="cannot be tuned"):
        casmi_spec.tune("v3", {"ranking.class_prior": [[0.2, 0.3, 0.5]]}, Masks(*RUNS), TRUTH)


def test_the_class_prior_is_the_same_wherever_it_is_stated():
    prior, v3 = [0.7, 0.2, 0.1], casmi_spec.load_policy("v3")
    own = v3.having(ranking=v3.ranking.having(class_prior=prior))
    in_policy = casmi_spec.evaluate(own, Masks(*RUNS), TRUTH)
    assert in_policy.forecast.class_prior == approx(prior)
    assert in_policy == casmi_spec.evaluate(v3, Masks(*RUNS, class_prior=prior), TRUTH)
    assert in_policy == casmi_spec.evaluate(v3, Masks(*RUNS), TRUTH, class_prior=prior)
    with pytest.raises(InputError, match="two class priors"):
        casmi_spec.evaluate(v3, Masks(*RUNS, class_prior=prior), TRUTH, class_prior=[0.1, 0.2, 0.7])
    with pytest.raises(InputError, match="policies differ"):
        casmi_spec.compare([v3, own], Masks(*RUNS), TRUTH)


@pytest.mark.parametrize("study", [casmi_spec.evaluate, casmi_spec.diagnose])
def test_a_class_prior_is_never_ignored(study):
    for wrong in ([9, 9, 9, 9], [0.5, 0.5], [0.5, 0.5, 0.5], [-1, 1, 1], [float("nan"), 0.5, 0.5]):
        with pytest.raises(InputError, match="three shares"):
            study("v3", RUNS[0], TRUTH, class_prior=wrong)
    with pytest.raises(InputError, match="nothing here would use it"):
        study("v1", RUNS[0], TRUTH, class_prior=[0.2, 0.3, 0.5])


@pytest.mark.parametrize("name", ["v1", "v3"])
@pytest.mark.parametrize("order", [(a, b, c) for a in range(3) for b in range(3) for c in range(3)])
def test_only_the_right_order_of_runs_is_accepted(name, order):
    masks = Masks(*(RUNS[at] for at in order))
    if order == (0, 1, 2):
        assert casmi_spec.evaluate(name, masks, TRUTH).groups["1"].channels["library"].mrr == 1
    else:
        with pytest.raises(InputError, match="cannot be right"):
            casmi_spec.evaluate(name, masks, TRUTH)


@pytest.mark.parametrize(
    ("runs", "message"),
    [
        ([RUNS[0], jittered(RUNS[0]), RUNS[2]], "finds 60 answers in run 2"),
        ([RUNS[0], RUNS[1], jittered(RUNS[1])], "'db' lists 60 answers in run 3"),
    ],
)
def test_a_new_run_that_was_not_masked_is_refused(runs, message):
    with pytest.raises(InputError, match=message):
        casmi_spec.evaluate("v3", Masks(*runs), TRUTH)


@pytest.mark.parametrize("count", [1, 2, 5])
def test_small_runs_are_judged_too(count):
    runs, truth = honest_runs(count)
    assert casmi_spec.evaluate(only("db"), Masks(*runs), truth).groups["3"].c == 1
    with pytest.raises(InputError, match="cannot be right"):
        casmi_spec.evaluate(only("db"), Masks(*runs[::-1]), truth)


def test_a_few_stray_answers_are_allowed():
    strays = RUNS[0].filter(pc.less(RUNS[0]["molecule_id"], "m00002"))
    runs = [RUNS[0], *(keyed(pa.concat_tables([run, strays]).drop_columns("key")) for run in RUNS[1:])]
    assert casmi_spec.evaluate("v3", Masks(*runs), TRUTH).groups["3"].channels["db"].c == approx(2 / 60)


def test_engines_without_a_library_may_repeat_a_run_once_their_roles_are_stated():
    runs = [keyed(run.filter(pc.field("channel") != "library")) for run in RUNS]
    with pytest.raises(InputError, match="runs 1 and 2 are the same"):
        casmi_spec.evaluate(only("db"), Masks(*runs), TRUTH)
    stated = policy(channels=[{"match": "db", "role": "database"}, *ROLES])
    groups = casmi_spec.evaluate(stated, Masks(*runs), TRUTH).groups
    assert groups["1"].mrr == groups["2"].mrr


def test_a_registered_holdout_is_the_same_under_masks():
    plan = casmi_spec.register(["v1", "v3"], TRUTH, picks=2)
    result = casmi_spec.compare(["v1", "v3", "v3"], Masks(*RUNS), TRUTH, registration=plan)
    assert (result.selection.departures, sorted(result.selection.picks)) == ([], ["v1", "v3 #2"])
    assert result.selection.values["v1"] == result.entries[0].forecast.value


def test_a_submission_for_the_unmasked_ids_is_refused():
    with pytest.raises(InputError, match="no molecule_id is shared"):
        casmi_spec.compare([casmi_spec.Submitted({"m00001": ["C"]}), "v1"], Masks(*RUNS), TRUTH)


def test_channel_names_may_not_give_the_class_away():
    with pytest.raises(InputError, match="share no channel"):
        casmi_spec.evaluate("v1", Masks(*(simulated(60, {name: 1})[0] for name in "abc")), TRUTH)


def test_a_library_that_lists_every_candidate_but_seldom_first_is_no_leak():
    everything = simulated(60, {"library": 0})[0]
    everything = with_scores(everything, (everything["score"].to_numpy() + 6) / 20)
    runs = [
        keyed(pa.concat_tables([run.filter(pc.not_equal(run["channel"], "library")), everything]))
        for run in RUNS[1:]
    ]
    assert casmi_spec.evaluate(only("db"), Masks(RUNS[0], *runs), TRUTH).masked

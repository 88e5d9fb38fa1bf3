import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pytest
from scipy.stats import false_discovery_control

import casmi_spec
from casmi_spec.core.errors import InputError
from casmi_spec.report.typeset import to_markdown
from tests.helpers import keyed, simulated

KNOWN = 60


@pytest.fixture(scope="module")
def study():
    """SIMULATED candidates, all their answers, and the first few of those."""
    candidates, truth = simulated(300, {"first": 2.0, "second": 1.5}, pool_size=6, coverage=0.85)
    return candidates, truth, keyed(truth[:KNOWN])


def annotated(candidates, truth, **options):
    result = casmi_spec.annotate(candidates, truth=truth, **options)
    return result, result.to_frame()


def with_answers(truth, answers):
    return keyed(pa.table({"molecule_id": truth["molecule_id"], "smiles": answers}))


def test_the_rest_are_ranked_by_a_fit_on_the_known_answers(study):
    candidates, _, standards = study
    result, rows = annotated(candidates, standards, top=25)
    assert (result.n_features, result.known.n_features, result.withheld) == (300, KNOWN, [])
    applied = casmi_spec.apply(casmi_spec.fit(None, candidates, standards), candidates).to_frame()
    rest, expected = rows[~rows.known], applied[~applied.molecule_id.isin(rows.molecule_id[rows.known])]
    assert rest.smiles.tolist() == expected.smiles.tolist()
    assert rest.probability.tolist() == pytest.approx(
        expected.filter(regex="posterior|probability").iloc[:, 0].tolist()
    )
    assert rest.correct.isna().all()


def test_a_known_features_rows_do_not_depend_on_its_answer(study):
    candidates, _, standards = study
    answers = standards["smiles"].to_pylist()
    before = annotated(candidates, standards)[1]
    changed = [f"s0_{1 if answers[0] == 's0_0' else 0}", *answers[1:]]
    after = annotated(candidates, with_answers(standards, changed))[1]
    own = before.molecule_id == "m00000"
    assert after.probability[own].tolist() == before.probability[own].tolist()
    assert after.correct[own].tolist() != before.correct[own].tolist()
    assert after.probability[~own].tolist() != before.probability[~own].tolist()


def test_accepted_top_hits_are_the_most_confident_and_mostly_right(study):
    candidates, truth, standards = study
    result, rows = annotated(candidates, standards, max_error=0.2)
    accepted = rows[rows.accepted]
    assert len(accepted) == result.selection.n_accepted > 50
    assert (accepted["rank"] == 1).all() and not accepted.known.any()
    assert accepted.smiles.isin(truth["smiles"].to_pylist()).mean() > 0.7
    assert (
        accepted.probability.min()
        > rows.probability[~rows.accepted & ~rows.known & (rows["rank"] == 1)].max()
    )


def test_selection_follows_the_published_rule(study):
    candidates, truth, standards = study
    model = casmi_spec.fit(None, candidates, keyed(truth[200:]))
    top_hits = annotated(candidates, standards, model=model, max_error=0.2, top=1)[1]
    known, rest = top_hits[top_hits.known], top_hits[~top_hits.known]
    wrong = known.probability[~known.correct.astype(bool)]
    p_values = [(1 + (wrong >= probability).sum()) / (1 + KNOWN) for probability in rest.probability]
    assert rest.accepted.tolist() == (false_discovery_control(p_values) <= 0.2).tolist()


@pytest.mark.parametrize("policy", ["v4", "v1"])
def test_top_hits_with_the_same_evidence_are_not_accepted_if_too_many_are_wrong(policy):
    """Every feature has one candidate at rank 1, and a quarter of them are wrong."""
    ids = [f"m{number:03d}" for number in range(400)]
    candidates = keyed(pa.table({"molecule_id": ids, "smiles": ids, "rank": [1] * 400}))
    answers = [name if number % 4 else f"other than {name}" for number, name in enumerate(ids[:200])]
    truth = with_answers(candidates[:200], answers)
    for seed in range(3):
        selection = casmi_spec.annotate(
            candidates, truth=truth, max_error=0.24, policy=policy, seed=seed
        ).selection
        assert (selection.n_accepted, selection.least_error) == (0, pytest.approx(51 / 201))


@pytest.mark.parametrize("count", [1, 5])
def test_with_too_few_answers_it_says_how_many_it_needs(study, count):
    result, rows = annotated(study[0], keyed(study[1][:count]), max_error=0.05)
    assert not rows.accepted.any() and rows.probability.isna().all()
    needed = result.selection.known_needed or result.selection.fewest_known
    assert needed >= 19 and f"{needed:,} known answers" in to_markdown(result)


def test_repeats_of_a_standard_count_once(study):
    candidates, truth, _ = study
    plain, own = candidates.drop_columns("key"), pc.equal(candidates["molecule_id"], "m00000")
    copies = [plain.filter(own).set_column(0, "molecule_id", [[f"copy{at}"] * 12]) for at in range(30)]
    standards = pa.table({"molecule_id": [f"copy{at}" for at in range(30)]})
    result, rows = annotated(
        keyed(pa.concat_tables([plain, *copies]).replace_schema_metadata()),
        with_answers(standards, [truth["smiles"][0].as_py()] * 30),
        max_error=0.2,
    )
    assert result.selection.n_known_structures == 1 and not rows.accepted.any()


def test_standards_that_are_unlike_the_rest_vouch_for_nothing():
    is_standard = np.arange(300) < KNOWN
    candidates, truth = simulated(
        300, {"engine": np.where(is_standard, 4, 0)}, pool_size=np.where(is_standard, 3, 20)
    )
    result, rows = annotated(candidates, keyed(truth[:KNOWN]), max_error=0.2)
    assert result.known.differences and "unlike the rest" in to_markdown(result)
    assert not rows.accepted.any() and rows.probability.isna().all()


def test_features_with_no_candidate_change_nothing(study):
    candidates, truth, standards = study
    features = pa.table(
        {"molecule_id": truth["molecule_id"].to_pylist() + [f"empty{at}" for at in range(900)]}
    )
    result = casmi_spec.annotate(candidates, truth=standards, molecules=features, max_error=0.2)
    assert result.n_features == 1200
    assert result.selection == casmi_spec.annotate(candidates, truth=standards, max_error=0.2).selection


def test_a_stored_model_is_calibrated_only_on_answers_that_it_has_not_seen(study):
    candidates, truth, standards = study
    model = casmi_spec.fit(None, candidates, keyed(truth[200:]))
    assert annotated(candidates, None, model=model)[1].probability.notna().all()
    assert annotated(candidates, standards, model=model, max_error=0.2)[0].selection.n_accepted > 50
    with pytest.raises(InputError, match="was fitted on the structures"):
        annotated(candidates, keyed(truth[150:]), model=model, max_error=0.2)


def test_a_stored_model_gives_no_probabilities_on_other_data(study):
    model = casmi_spec.fit(None, *study[:2])
    result, rows = annotated(
        simulated(100, {"first": 2.0, "second": 1.5}, pool_size=30)[0], None, model=model
    )
    assert result.withheld and rows.probability.isna().all() and rows.smiles.notna().all()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"max_error": 0.1}, r"give --truth .*at least 9 "),
        ({"max_error": 10}, "between 0 and 1"),
        ({"max_error": float("nan")}, "between 0 and 1"),
        ({"policy": "v3"}, "learns from data; give known answers"),
        ({"top": 0}, "1 or more"),
        ({"truth": keyed(pa.table({"molecule_id": ["7"], "smiles": ["s"]}))}, "molecule_id"),
    ],
)
def test_wrong_calls_name_the_remedy(study, options, message):
    with pytest.raises(InputError, match=message):
        casmi_spec.annotate(study[0], **options)

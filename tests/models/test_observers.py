import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import integrate, special, stats

from cogzoo.agents import run
from cogzoo.benchmarks.model_speed import riemann_aias
from cogzoo.compiled import record_type
from cogzoo.models import AIAS, AIRS, AISS, AISSOnce, Bayes, Difference, Max, Race, comparative_confidence
from cogzoo.models.confidence import belief_fields
from cogzoo.models.quadrature import integrate_with_previews
from cogzoo.randomness import normals, streams
from cogzoo.reproduce.hick import mean_samples


def repeated(values, count=40_000):
    return np.tile(np.asarray(values, float), (count, 1))


def test_normal_draws_are_normal_into_the_tails():
    draws = normals(streams(0, 2_000_000))
    assert stats.kstest(draws, "norm").pvalue > 0.01
    assert (np.abs(draws) > 3.5).sum() == pytest.approx(2 * stats.norm.sf(3.5) * len(draws), rel=0.12)


def confidence_by_adaptive_quadrature(means, sds, i):
    others = np.arange(len(means)) != i
    steps = ((means[:, None] + sds[:, None] * [-4, 0, 4] - means[i]) / sds[i]).ravel()

    def integrand(z):
        return np.exp(-z * z / 2) * special.ndtr((means[i] + sds[i] * z - means[others]) / sds[others]).prod()

    return integrate.quad(integrand, -8, 8, points=np.unique(steps[np.abs(steps) < 8]), limit=500)[0] / np.sqrt(
        2 * np.pi
    )


@pytest.mark.parametrize("count", [2, 3, 4, 9, 32])
@given(st.integers(0, 2**32), st.sampled_from([0, 0.5, 2, 5]), st.sampled_from([0, 0.3, 2, 30]))
def test_comparative_confidence_matches_quadrature(count, seed, unevenness, spread):
    random = np.random.default_rng(seed)
    means, sds = spread * random.normal(size=count), np.exp(unevenness * random.normal(size=count))
    ours = comparative_confidence(means, sds)
    assert ours.sum() == pytest.approx(1, abs=1e-4)
    for i in {ours.argmax(), 0}:
        assert ours[i] == pytest.approx(confidence_by_adaptive_quadrature(means, sds, i), abs=1e-4)


def test_aias_matches_the_reference():
    runs = AIAS(0.7, 0.03, -2, 3).simulate(repeated([0, -0.5, -3], 100_000), seed=0)
    assert [(runs.choice == 0).mean(), runs.confidence.mean()] == pytest.approx([0.871, 0.861], abs=0.004)
    assert runs.samples.mean() == pytest.approx(6.68, abs=0.1)


def test_aias_follows_hicks_law_as_in_the_reference():
    assert mean_samples(AIAS(0.7, 0.03, 0, 3), 5000, 0) == pytest.approx([1.7, 2.5, 3.2, 3.6, 3.9, 4.3, 4.8], abs=0.3)


def test_the_benchmarks_riemann_peer_is_the_same_model():
    truths = repeated([0, -1.5, -3], 400)
    theirs = riemann_aias(truths, 32, np.random.default_rng(0))
    assert stats.mannwhitneyu(theirs, AIAS(0.7, 0.03, 0, 3).simulate(truths.repeat(20, 0), 0).samples).pvalue > 0.01


@pytest.mark.parametrize(("name", "draws_a_step"), [("aias", 1), ("airs", 1), ("aiss", 3), ("aiss-once", 1)])
def test_step_by_step_and_whole_trials_give_the_same_distribution(name, draws_a_step):
    truth, settings = [0, -0.5, -3], {"sigma": 0.7, "prior_mean": -2, "prior_sd": 3}
    stepped = run("AIASSampling", [name], 20_000, env_args={"task": [truth], "max_samples": 12, **settings}).trials
    whole = {"aias": AIAS, "airs": AIRS, "aiss": AISS, "aiss-once": AISSOnce}[name](
        max_steps=12 // draws_a_step, **settings
    ).simulate(repeated(truth), seed=1)
    cells = [(stepped["choice"] > 0) * 13 + stepped["samples"], (whole.choice > 0) * 13 + whole.samples * draws_a_step]
    counts = np.array([np.bincount(each, minlength=26) for each in cells])
    assert stats.chi2_contingency(counts[:, counts.sum(0) > 0]).pvalue > 0.001


def test_one_round_of_samples_has_the_closed_form():
    runs = AISSOnce(sigma=2).simulate(repeated([1, 0]), seed=0)
    assert (runs.choice == 0).mean() == pytest.approx(stats.norm.cdf(1 / 8**0.5), abs=0.008)
    assert not runs.samples.any()


@pytest.mark.parametrize(("model", "gap"), [(Max, 0), (Difference, 1)])
def test_dirichlet_models_match_numpys_dirichlet(model, gap):
    posterior = np.array([0.6, 0.35, 0.05])
    draws = np.random.default_rng(0).dirichlet(4 * posterior, 40_000)
    runs, ranked = model(concentration=4).simulate(repeated(np.log(posterior)), seed=0), np.sort(draws)
    assert stats.ks_2samp(runs.confidence, ranked[:, 2] - gap * ranked[:, 1]).pvalue > 0.01
    assert np.bincount(runs.choice) / 40_000 == pytest.approx(np.bincount(draws.argmax(1)) / 40_000, abs=0.01)


def test_the_race_matches_its_equation():
    random, posterior = np.random.default_rng(0), np.array([0.5, 0.3, 0.2])
    evidence, steps = np.zeros((20_000, 3)), np.zeros(20_000)
    while (going := evidence.max(1) < 1).any():
        x = evidence[going]
        evidence[going] = np.maximum(
            x + 0.2 * posterior - 0.1 * (x.sum(1, keepdims=True) - x) + random.normal(0, 0.1, x.shape), 0
        )
        steps += going
    runs = Race(0.2, 0.1, 0.1).simulate(repeated(np.log(posterior)), seed=0)
    assert stats.ks_2samp(runs.samples, steps).pvalue > 0.01
    assert (runs.choice == 0).mean() == pytest.approx((evidence.argmax(1) == 0).mean(), abs=0.012)
    np.testing.assert_array_equal(runs.confidence, 1 / runs.samples)


def test_the_bayesian_observer_is_normal_noise_on_the_odds():
    model = Bayes(decision_noise=1.5)
    runs = model.simulate(repeated([0.3, -0.5]), seed=0)
    assert stats.kstest(runs.confidence * (1 - 2 * runs.choice), stats.norm(0.8, 1.5).cdf).pvalue > 0.01
    exact = model.cumulative(np.array([[0.3, -0.5]]), np.array([1.0]))[0, :, 0]
    assert exact == pytest.approx(
        [((runs.choice == choice) & (runs.confidence <= 1)).mean() for choice in (0, 1)], abs=0.008
    )


def test_boundaries_and_lapses_make_the_report():
    model = Bayes(decision_noise=0, b1=1, b2=2, b3=3, lapse=0.4)
    uniform = (np.arange(8000) + 0.5) / 8000
    reports = model.report(model.simulate(repeated([0, 2], 8000)), 2, uniform)  # 2 is still level 2
    assert np.bincount(reports) / 8000 == pytest.approx([0.05] * 5 + [0.65] + [0.05] * 2)


@pytest.mark.parametrize("count", [2, 3, 5])
@pytest.mark.parametrize(
    "model", [AIAS(epsilon=1e-12), AIRS(epsilon=0), AISS(epsilon=0), Max(), Difference(), Race(0, 0, 0), Bayes()]
)
def test_extreme_valid_input_ends_with_finite_answers(model, count):
    runs = model.simulate([np.zeros(count), -1000.0 * np.arange(count)], seed=0)
    assert np.isfinite(runs.confidence).all()
    assert runs.samples.max() <= 1000
    assert runs.choice[1] == 0 or isinstance(model, Race)


@pytest.mark.parametrize(
    ("attempt", "message"),
    [
        (lambda: AIAS(sigma=0), "sigma must be a number from 1e-06"),
        (lambda: AIAS(b1=0.9, b2=0.5), "boundaries must be in order"),
        (lambda: Max().simulate([[0, np.nan]]), r"\[0, 1\] is nan"),
        (lambda: AIAS().simulate([0, 1]), r"shape \(trials, 2 to 32"),
        (lambda: comparative_confidence([0, 1], [1, 0]), "SD must be positive"),
        (lambda: run("Urn", ["aias"], 1), "'aias' plays sampling"),
    ],
)
def test_mistakes_name_their_cause(attempt, message):
    with pytest.raises(ValueError, match=message):
        attempt()


@pytest.mark.parametrize("count", [4, 9, 32])
def test_previews_share_an_integral_and_match_their_own(count):
    random = np.random.default_rng(count)
    means, sds = random.normal(0, 1, count), random.uniform(0.2, 1, count)
    new_means, new_sds = random.normal(means, sds), sds / 2**0.5
    belief = np.zeros(1, record_type(belief_fields(count)))
    belief["n"], belief["mean"][0, :count], belief["variance"][0, :count] = count, means, sds**2
    previews = np.column_stack([new_means, new_sds**2, np.zeros(count)])
    integrate_with_previews(belief[0], previews)
    for changed in np.eye(count, dtype=bool)[:4]:
        after = np.where(changed, new_means, means), np.where(changed, new_sds, sds)
        expected = max(confidence_by_adaptive_quadrature(*after, i) for i in np.argsort(-after[0])[:6])
        assert previews[changed, 2] == pytest.approx(expected, abs=1e-4)

"""Categorization with any Gaussian categories."""

import numpy as np
import pytest
from scipy import integrate, stats
from scipy.spatial.distance import pdist

from cogzoo.agents import run
from cogzoo.envs import make_batch
from cogzoo.envs.categorization import Categorization, encode
from cogzoo.envs.sampling import AIASSampling
from cogzoo.tasks.color_clouds import OBSERVERS


def best_accuracy(count, d):
    """That of an m-alternative forced choice, from signal detection theory."""
    return integrate.quad(lambda z: stats.norm.pdf(z) * stats.norm.cdf(z + d / 2**0.5) ** (count - 1), -9, 9)[0]


@pytest.mark.parametrize(("count", "d"), [(2, 1.0), (3, 2.0), (32, 3.0)])
def test_the_optimal_agent_is_as_accurate_as_theory_says(count, d):
    assert pdist(Categorization(n_categories=count).means) == pytest.approx(1)
    trials = run("Categorization", ["optimal"], 20_000, env_args={"n_categories": count, "strength": d}).trials
    assert trials["correct"].mean() == pytest.approx(best_accuracy(count, d), abs=0.012)
    assert trials["p_correct"].mean() == pytest.approx(best_accuracy(count, d), abs=0.006)


def test_the_posterior_is_bayes_rule_with_each_levels_noise():
    settings = {"means": [-4, 0, 9], "sds": [1, 2, 3], "noise": [0, 5], "confidence_levels": 7}
    env = make_batch("Categorization", 50, **settings)
    (x, level), action = env.reset(seed=0)[0].T, encode(1, 6, 7)
    info = env.step(np.full(50, action))[4]
    likelihoods = stats.norm.pdf(x[:, None], [-4, 0, 9], np.hypot([1, 2, 3], 5 * level[:, None]))
    assert info["p_correct"] == pytest.approx(likelihoods[:, 1] / likelihoods.sum(1), abs=1e-5)
    assert set(info["confidence"]) == {6}


def test_a_gabor_task_is_a_case_of_it():
    gabor = make_batch("Gabor", 100, task="B", difficulty=1)
    general = make_batch("Categorization", 100, means=[0, 0], sds=[3, 12], noise=gabor.task.cells["noise"][6])
    assert 8 * gabor.reset(seed=0)[0][:, 0] == pytest.approx(general.reset(seed=0)[0][:, 0], rel=1e-6)
    assert gabor.step(np.arange(100) % 8)[1].tolist() == general.step(np.arange(100) % 8)[1].tolist()


@pytest.mark.parametrize("model", OBSERVERS)
def test_every_observer_plays_any_scale_and_follows_its_bias(model):
    settings = {"n_categories": 4, "strength": [1, 3], "confidence_levels": 6}
    fair, biased = (
        run("Categorization", [each], 1500, env_args=settings).trials for each in (model, f"{model}(bias_2=9)")
    )
    assert 0.4 < fair["p_correct"].mean() < (best_accuracy(4, 1) + best_accuracy(4, 3)) / 2 + 0.03
    assert len(set(fair["confidence"])) > 2
    assert biased["correct"][biased["category"] == 2].mean() > 0.9


def test_the_sampling_task_takes_it():
    task = Categorization(n_categories=5, strength=[1, 3])
    sampling = AIASSampling(task=task)
    assert sampling.n_categories == 5
    assert (sampling.prior_mean, sampling.prior_sd) == pytest.approx(task.prior(None), abs=0.03)
    assert AIASSampling(task="categorization", n_categories=4).task.shape[1] == 4


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"n_categories": 33}, "n_categories"),
        ({"confidence_levels": 13}, "confidence_levels"),
        ({"n_categories": 3, "means": [0, 1]}, "2 means"),
        ({"means": [[0, 1], [2]]}, "means"),
        ({"sds": 0}, "sds"),
        ({"strength": [1, 2], "noise": [1, 2, 3]}, "each level"),
        ({"n_categories": 3, "noise": 1}, "one dimension"),
        ({"strength": float("nan")}, "strength"),
        ({"means": [0, 900], "sds": 0.1}, "Rescale"),
    ],
)
def test_bad_settings_name_the_cause(settings, cause):
    with pytest.raises(ValueError, match=cause):
        Categorization(**settings)

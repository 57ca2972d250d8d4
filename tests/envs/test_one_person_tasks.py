from functools import cache

import gymnasium
import numpy as np
import pytest
from scipy import special, stats

from cogzoo.agents import run
from cogzoo.envs import make_batch
from cogzoo.envs.categorization import ColorClouds, Gabor, encode, picture, stimuli
from cogzoo.envs.sampling.solver import Problem, solve_two
from cogzoo.models import comparative_confidence
from cogzoo.models.observer import SensoryNoise


def returns(env_id, agent, episodes=60_000, **env_args):
    return run(env_id, [agent], episodes, env_args=env_args).returns.mean()


@pytest.mark.parametrize(("count", "at_once", "aias"), [(2, 0.750, 0.803), (3, 0.645, 0.714)])
def test_sampling_returns_match_the_reference(count, at_once, aias):
    found = [returns("AIASSampling", agent, n_categories=count) for agent in ("aiss-once", "aias")]
    assert found == pytest.approx([at_once, aias], abs=0.007)


@pytest.mark.parametrize("count", [3, 6])
def test_a_stop_takes_the_most_confident_category_and_is_calibrated(count):
    env = make_batch("AIASSampling", 30_000, n_categories=count)
    env.reset(seed=0)
    for actions in np.random.default_rng(0).integers(2, size=(8, 30_000)):
        seen = env.step(actions)[0]
    info = env.step(np.full(30_000, count))[4]
    confidence = comparative_confidence(seen[:, :count], seen[:, count:-1])
    assert np.abs(confidence[np.arange(30_000), info["choice"]] - confidence.max(1)).max() < 1e-4
    assert info["correct"].mean() == pytest.approx(confidence.max(1).mean(), abs=0.008)


def test_the_budget_forces_a_stop_that_pays():
    env = gymnasium.make(
        "cogzoo/AIASSampling-v0", task=lambda rng, count: rng.normal([50, 0], 1, (count, 2)), max_samples=3
    )
    env.reset(seed=0)
    assert [env.step(1)[1:3] for _ in range(3)] == [(-0.01, False), (-0.01, False), (0.99, True)]


def test_the_optimum_for_two_agrees_with_a_search_over_both_actions():
    problem, gaps = Problem(1.0, 1.0, 0.01, 8), np.linspace(-5, 5, 801)
    nodes, weights = stats.norm.ppf((np.arange(400) + 0.5) / 400), 1 / 400

    @cache
    def value(*counts):
        best = special.ndtr(np.abs(gaps) / np.sqrt(sum(1 / (2 + each) for each in counts)))
        for i in range(2) if sum(counts) < 8 else ():
            after = value(counts[0] + 1 - i, counts[1] + i)
            moved = gaps[:, None] + nodes * np.sqrt(1 / (2 + counts[i]) - 1 / (3 + counts[i]))
            best = np.maximum(best, np.interp(moved, gaps, after).sum(1) * weights - 0.01)
        return best

    assert solve_two(problem).value == pytest.approx(np.interp(nodes, gaps, value(0, 0)).mean(), abs=5e-4)
    assert solve_two(problem._replace(max_samples=50)).value == pytest.approx(0.839, abs=5e-4)


def test_optimal_and_ppo_reach_their_ceilings_in_sampling():
    assert returns("AIASSampling", "optimal", n_categories=2) == pytest.approx(0.839, abs=0.005)
    assert returns("AIASSampling", "ppo", n_categories=2) > 0.829
    assert returns("AIASSampling", "optimal") > returns("AIASSampling", "ppo") > 0.734
    assert (
        returns("AIASSampling", "optimal", 3000, n_categories=5)
        > returns("AIASSampling", "aias", 3000, n_categories=5) + 0.02
    )


@pytest.mark.parametrize("env_id", ["ColorClouds", "Gabor"])
def test_ppo_is_near_the_bayes_optimum_whose_accuracy_is_its_posterior(env_id):
    optimal, ppo = (run(env_id, [agent], 100_000).trials for agent in ("optimal", "ppo"))
    assert optimal["correct"].mean() == pytest.approx(optimal["p_correct"].mean(), abs=0.005)
    assert 0 <= optimal["p_correct"].mean() - ppo["p_correct"].mean() < 0.005
    assert np.corrcoef(optimal["confidence"], ppo["confidence"])[0, 1] > 0.5


def test_the_empirical_prior_is_the_moments_of_the_log_likelihoods():
    assert ColorClouds(configuration=[1, 2, 3, 4]).prior(None) == pytest.approx((-7.46, 3.00), abs=0.05)
    for env_id in ("ColorClouds", "Gabor"):
        env = make_batch(env_id, 400_000)
        values = stimuli.log_likelihoods(env.task.cells, *env.task.read(env.reset(seed=0)[0]))
        assert env.task.prior(SensoryNoise()) == pytest.approx((values.mean(), values.std()), abs=0.03)


def test_the_cloud_posterior_is_bayes_rule():
    trials = {"configuration": [3, 5], "x": [-70, 20], "y": [500, -30]}
    env = gymnasium.make("cogzoo/ColorClouds-v0", trials=trials)
    flat = stats.norm.pdf(-70, [-96, -59, 96], 64)
    plane = stats.norm.pdf(20, [-64, 0, 64], 64) * stats.norm.pdf(-30, [37, -74, 37], 64)
    for likelihoods in (flat, plane, flat):
        env.reset()
        assert env.step(encode(1, 4))[4]["p_correct"] == pytest.approx(likelihoods[1] / likelihoods.sum())


@pytest.mark.parametrize("difficulty", [1, 6])
def test_sensory_noise_follows_contrast_and_is_added_once(difficulty):
    law = {"noise_floor": 2, "noise_gain": 0.1, "noise_exponent": 1.5}
    sd = np.sqrt(2 + 0.1 * np.exp(np.linspace(-2, -5.5, 6))[difficulty - 1] ** -1.5)
    trials = [{"task": "A", "difficulty": difficulty, "orientation": 2.0, "category": 1}]
    env = make_batch("Gabor", 40_000, trials=trials, **law)
    assert (env.reset(seed=0)[0][:, 0] * 8).std() == pytest.approx(sd, rel=0.02)
    own_noise = "bayes(decision_noise=0, noise_floor=2, noise_gain=0.1, noise_exponent=1.5)"
    for noisy, agent in [(True, "bayes(decision_noise=0)"), (False, own_noise)]:
        assert returns("Gabor", agent, trials=trials, sensory_noise=noisy, **law) == pytest.approx(
            stats.norm.cdf(2 / sd), abs=0.008
        )


@pytest.mark.parametrize(("x", "level"), [(0.5, 1), (2.5, 2), (4.5, 3), (12, 4)])
def test_the_scoring_rule_pays_most_for_the_true_confidence(x, level):
    env = make_batch(
        "Gabor", 80_000, trials=[{"task": "A", "difficulty": 1, "orientation": x}], sensory_noise=False, reward="score"
    )
    means = []
    for action in range(8):
        env.reset(seed=0)
        means.append(env.step(np.full(80_000, action))[1].mean())
    assert np.argmax(means) == encode(1, level) == encode(1, int((special.expit(8 * x / 25) - 0.5) * 8) + 1)


def test_the_faintest_gabor_survives_as_dither_and_turns_clockwise():
    env = make_batch("Gabor", 1, trials=[{"task": "A", "difficulty": 6, "orientation": 45}], sensory_noise=False)
    env.reset(seed=0)
    levels = picture.gabor_patch(env.game.rows[0]) - 128.0
    assert set(np.unique(levels)) == {-1, 0, 1}
    spectrum = np.abs(np.fft.fft2(levels))
    assert spectrum[3, -3] == spectrum.max() > 10 * spectrum[3, 3]  # stripes fall to the right


@pytest.mark.parametrize(
    ("attempt", "message"),
    [
        (lambda: make_batch("AIASSampling", 1, n_categories=33), "from 2 to 32"),
        (lambda: make_batch("AIASSampling", 1, task="gabor-a", n_categories=3), "has 2 categories"),
        (lambda: make_batch("AIASSampling", 1, task=[[0, np.nan]]), "NaN"),
        (lambda: ColorClouds(configuration=9), "Unknown configuration 9"),
        (lambda: Gabor(task="C"), "A, B, both"),
        (
            lambda: make_batch("Gabor", 1, trials={"task": ["A"], "difficulty": [7], "orientation": [0]}),
            "row 0, column difficulty",
        ),
        (lambda: make_batch("ColorClouds", 1, trials={"x": [0]}), "no column configuration"),
        (lambda: make_batch("Urn", 1, n_others=-1), "n_others must be"),
        (lambda: run("AIASSampling", ["ppo"], 1, env_args={"n_categories": 4}), "No policy ships"),
    ],
)
def test_mistakes_name_their_cause(attempt, message):
    with pytest.raises(ValueError, match=message):
        attempt()


def test_instructions_follow_the_settings():
    def text(env_id, **env_args):
        return " ".join(make_batch(env_id, 1, **env_args).task.instructions())

    assert "F for narrow" in text("Gabor", task="B")
    assert "clockwise" not in text("Gabor", task="B")
    assert "Each of 12 simulated people" in text("Urn", n_others=12)


def test_the_urn_shows_a_list_of_trials_and_draws_a_missing_marble_from_the_posterior():
    listed = {"own_red": [7, 2], "chose_red_1": [0, 1], "confident_1": [1, 0]}
    env = make_batch("Urn", 20_000, trials=listed)
    seen, _ = env.reset(seed=0, options={"trial_index": np.arange(20_000) % 2})
    assert {name: env.task.columns(seen[:2])[name].tolist() for name in listed} == listed
    right = env.step(np.zeros(20_000, int))[4]["correct"].reshape(-1, 2).mean(0)
    assert right == pytest.approx(env.task.observer().p_red([7, 2], [[0], [1]], [[1], [0]]), abs=0.015)

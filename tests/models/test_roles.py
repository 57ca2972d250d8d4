import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import special, stats

from cogzoo.agents import make_agent, play
from cogzoo.benchmarks.model_speed import sampled_p_win
from cogzoo.envs import make_batch
from cogzoo.fitting.space import Space
from cogzoo.models import BLE, WSLS


@pytest.mark.parametrize(
    ("margins", "left", "expected"),
    [
        ([], 10, 0.478),
        ([200], 9, 0.318),
        ([200, 150, 90], 7, 0.638),
        ([120, 130, 125, 140], 6, 0.192),
        ([60, -20], 9, 0.918),
    ],
)
def test_p_win_matches_the_reference_and_the_sources_prior_sampling(margins, left, expected):
    model = BLE(-10, 15, 150, 100, 3, 5000)
    assert model.p_win(margins, left) == pytest.approx(expected, abs=0.003)
    assert model.p_win(margins, left) == pytest.approx(
        sampled_p_win(model, margins, left, 10**6, np.random.default_rng(0)), abs=0.003
    )


def p_win_from_posterior_draws(model, margins, left):
    """Prior sampling finds nothing far out in the tail, so this draws from the posterior."""
    design = np.vander(np.arange(len(margins) + left), 2, increasing=True)
    past, prior = design[: len(margins)], np.diag([model.intercept_sd**2, model.slope_sd**2])
    centre = np.array([model.intercept_mean, model.slope_mean])
    residuals, variances = margins - past @ centre, np.geomspace(1e-2, 1e13, 8000)
    sizes, axes = np.linalg.eigh(past @ prior @ past.T)
    totals = np.maximum(sizes, 0) + variances[:, None]
    log_weights = stats.invgamma.logpdf(variances, model.noise_shape, scale=model.noise_scale) + np.log(variances)
    log_weights -= 0.5 * (np.log(totals) + (axes.T @ residuals) ** 2 / totals).sum(1)
    uniform = stats.qmc.Sobol(3, seed=0).random(2**14)
    variance = variances[np.searchsorted(special.softmax(log_weights).cumsum(), uniform[:, 0])][:, None, None]
    covariance = np.linalg.inv(np.linalg.inv(prior) + past.T @ past / variance)
    lines = covariance @ (past.T @ residuals)[:, None] / variance + np.linalg.cholesky(covariance) @ special.ndtri(
        uniform[:, 1:, None]
    )
    return 1 - special.ndtr(design[len(margins) :] @ (lines + centre[:, None]) / np.sqrt(variance)).prod(1).mean()


@given(
    st.lists(st.floats(0, 1), min_size=9, max_size=9), st.lists(st.integers(-900, 920), max_size=11), st.integers(1, 10)
)
def test_p_win_holds_for_any_prior_and_far_in_its_tail(point, margins, left):
    model = BLE(**Space(BLE, BLE.bounds()).parameters(np.array(point)))
    assert model.p_win(margins, left) == pytest.approx(
        p_win_from_posterior_draws(model, np.array(margins), left), abs=0.003
    )


def test_ble_chooses_by_the_sources_logistic():
    model = BLE(beta=3, top_bias=0.1, stay_bias=0.2)
    first = 3 * 0.1
    fourth = 3 * (model.p_win([200, -30], 8) - model.p_win([400], 8) + 0.1 - 0.2)
    log_probs = model.log_prob([0, 0, 1, 1, 0], [200, -30, 400, 50, 10], [1, 0, 0, 0, 1])
    assert np.exp(log_probs[[0, 3, 4]]) == pytest.approx(special.expit([first, -fourth, first]))


def test_wsls_by_its_definition():
    chances = np.exp(WSLS(0.7, 0.1, 0.4).log_prob([1, 1, 0, 0, 1], [5, 5, 0, -5, 5]))
    assert chances == pytest.approx([0.3, 0.6, 0.4, 0.9, 0.1])


@pytest.mark.parametrize(("name", "model"), [("ble", BLE()), ("wsls", WSLS())])
def test_the_agent_that_plays_has_the_models_likelihood(name, model):
    env = make_batch("RoleChoice", 300)
    agent, records, top_chance = make_agent(name, env.task), [], np.full(300, 0.5)
    for step in play(env, [agent], np.arange(300, dtype=np.uint64)):
        records.append((step.counted, step.info["baiter"], step.info["margin"], step.actions[:, 0], top_chance))
        top_chance = np.exp(agent.log_prob(None, np.zeros(300, int)))
    counted, baiters, margins, actions, chances = (np.array(each).T for each in zip(*records, strict=True))
    first = np.broadcast_to(np.arange(counted.shape[1]) == 0, counted.shape)[counted]
    expected = np.exp(model.log_prob(baiters[counted], margins[counted], first))
    assert np.where(baiters, 1 - chances, chances)[counted] == pytest.approx(expected, abs=1e-4)
    for likely in (chances > 0.5, chances <= 0.5):
        assert (actions == 0)[counted & likely].mean() == pytest.approx(chances[counted & likely].mean(), abs=0.04)

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import integrate, special, stats

from cogzoo.agents import run
from cogzoo.models import UrnObserver
from cogzoo.reproduce.urn import exact_accuracy


@pytest.mark.parametrize(
    ("evidence", "mean", "median"),
    [
        ((4, [1, 1, 1, 1], [1, 1, 1, 1]), 0.729622, 0.734344),
        ((4, [1, 1, 1, 1], [0, 0, 0, 0]), 0.569532, 0.569658),
        ((4, [1, 1, 0, 0], [1, 1, 0, 0]), 0.563001, 0.564883),
        ((2, [1, 1, 1, 1], [1, 1, 1, 1]), 0.650505, 0.653664),
    ],
)
def test_the_posterior_matches_the_reference(evidence, mean, median):
    observer = UrnObserver()
    assert (observer.p_red(*evidence), observer.median(*evidence)) == pytest.approx((mean, median), abs=1e-6)
    assert observer.chosen_value(*evidence, [True, False]) == pytest.approx([mean, 1 - mean], abs=1e-6)


@given(st.integers(1, 12), st.integers(0, 50), st.floats(0, 30), st.floats(0, 30), st.integers(0, 2**32))
def test_the_posterior_matches_a_fine_grid(size, others, k_red, k_conf, seed):
    random, shares, red = np.random.default_rng(seed), np.linspace(0, 1, 4001), np.arange(size + 1)
    own, chose_red, confident = random.integers(size + 1), *random.integers(2, size=(2, others))
    leaning = stats.beta.sf(0.5, red + 1, size - red + 1) - 0.5
    samples = stats.binom.pmf(red[:, None], size, shares)
    density = samples[own].copy()
    for choice, sure in zip(2 * chose_red - 1, 2 * confident - 1, strict=True):
        density *= (
            special.expit(choice * k_red * leaning) * special.expit(sure * k_conf * (abs(leaning) - 0.25)) @ samples
        )
    density /= integrate.simpson(density, x=shares)
    observer = UrnObserver(size, k_red, k_conf)
    assert observer.p_red(own, chose_red, confident) == pytest.approx(
        integrate.simpson(shares * density, x=shares), abs=1e-6
    )
    assert observer.posterior(own, chose_red, confident, shares[::400]) == pytest.approx(
        density[::400], rel=1e-4, abs=1e-9
    )


@pytest.mark.parametrize(("agent", "accuracy"), [("urn-own", 0.72222), ("urn-choices", 0.74007), ("optimal", 0.74131)])
def test_exact_accuracies_match_the_reference_and_the_environment(agent, accuracy):
    assert exact_accuracy(agent) == pytest.approx(accuracy, abs=1e-5)
    trials = run("Urn", [agent], 200_000).trials
    assert [trials["correct"].mean(), trials["p_correct"].mean()] == pytest.approx([accuracy] * 2, abs=0.003)


def test_the_shipped_policy_uses_the_others_confidence():
    assert exact_accuracy("ppo") > 0.7407


@pytest.mark.parametrize(
    ("evidence", "message"),
    [
        ((9, [1], [1]), "own_red must hold whole numbers from 0 to 8, not 9"),
        ((1.5, [1], [1]), "not 1.5"),
        ((4, [2], [1]), "chose_red must hold"),
        ((4, [1, 1], [1]), "one entry for each"),
    ],
)
def test_impossible_evidence_is_refused(evidence, message):
    with pytest.raises(ValueError, match=message):
        UrnObserver().p_red(*evidence)

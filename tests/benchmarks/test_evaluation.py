import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from cogzoo.benchmarks.evaluation import evaluate
from cogzoo.support.intervals import interval_of_mean


@given(st.integers(0, 50), st.integers(1, 50))
def test_win_rates_get_wilsons_interval(wins, losses):
    n, share, z = wins + losses, wins / (wins + losses), stats.norm.ppf(0.975)
    half = z * np.sqrt(share * (1 - share) / n + z**2 / (4 * n**2))
    expected = (share + z**2 / (2 * n) + np.array([-half, half])) / (1 + z**2 / n)
    assert interval_of_mean(np.repeat([1.0, 0.0], [wins, losses])) == pytest.approx(expected, abs=1e-12)


def test_other_returns_get_students_interval():
    values = np.random.default_rng(0).normal(size=12)
    assert interval_of_mean(values) == pytest.approx(stats.ttest_1samp(values, 0).confidence_interval())


def test_condition_episodes_report_trials_won_and_conditions_mastered():
    env_args = {"condition": [1, 9], "episode": "condition"}  # the top player can bait in 1 and not in 9
    (row,) = evaluate("ZombieEscape", ["baiter"], 20, partner="dasher", env_args=env_args)
    assert (row["mean_return"], row["mastered_rate"], row["success_rate"]) == pytest.approx((1.5, 0.5, 3 / 13))
    assert [(each["condition"], each["success_rate"]) for each in row["conditions"]] == [("1", 1), ("9", 0)]

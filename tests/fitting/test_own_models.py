"""A user's own model is fitted, cross-validated, recovered, reported and played."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np
import pandas as pd
import pytest
from scipy.special import softmax

from cogzoo.agents import make_agent, run
from cogzoo.fitting import Settings, Workers, fit, load
from cogzoo.fitting.fit_report import fit_report
from cogzoo.fitting.problem import Problem
from cogzoo.fitting.simulated import simulated_people
from cogzoo.models import AIAS, Model, parameter

ONE = Workers(1)


@dataclass(frozen=True)
class Repeats(Model):
    """In the urn, repeats its last choice."""

    stay: float = parameter(0.7, (0, 1), (0.01, 0.99))

    def response_probabilities(self, trials):
        last = np.r_[0.5, trials["choice"].to_numpy()[:-1]]
        green = last * self.stay + (1 - last) * (1 - self.stay)
        return np.column_stack([1 - green, green])


@dataclass(frozen=True)
class RepeatsBySimulation(Model):
    stay: float = parameter(0.7, (0, 1), (0.05, 0.95))
    has_memory: ClassVar[bool] = True

    def respond(self, trials, rng):
        return rng.random(len(trials)) < Repeats(self.stay).response_probabilities(trials)[:, 1]


@dataclass(frozen=True)
class QRoles(Model):
    rate: float = parameter(0.4, (0, 1), (0.05, 0.95))

    def response_probabilities(self, trials):
        table = []
        for trial, baiter, won in zip(trials["trial"], trials["baiter"], trials["success"], strict=True):
            if trial == 1:
                values = np.full(2, 0.5)
            table.append(values.copy())
            values[baiter] += self.rate * (won - values[baiter])
        return softmax(8 * np.array(table), axis=1)


@dataclass(frozen=True)
class SameAsAIAS(AIAS):
    pass


def urns(choices, **columns):
    return load(pd.DataFrame({"own_red": 4, "choice": np.take(["red", "green"], choices)} | columns))


CHOICES = np.cumsum(np.random.default_rng(0).random(200) < 0.2) % 2


def test_an_exact_model_with_a_memory_is_fitted_in_order_also_in_each_fold():
    data, stayed = urns(CHOICES), CHOICES[1:] == CHOICES[:-1]
    assert fit(Repeats, data, workers=ONE).participants[0]["params"]["stay"] == pytest.approx(stayed.mean(), abs=0.003)
    for held_out, parameters in Problem.of(Repeats, "urn", Settings()).fit_folds(data.trials, 3):
        assert parameters["stay"] == pytest.approx(stayed[~held_out[1:]].mean(), abs=0.003)


def test_a_simulator_with_a_memory_gets_its_trials_in_order():
    trials = urns(CHOICES[:40]).trials
    exact, by_ibs = (
        Problem.of(model, "urn", Settings()).likelihood(trials) for model in (Repeats, RepeatsBySimulation)
    )
    estimate = by_ibs.score({"stay": 0.8}, repeats=30)
    assert estimate.log_likelihood == pytest.approx(exact.score({"stay": 0.8})[0], abs=3 * estimate.standard_error)


def test_a_model_gets_the_extra_columns_and_may_not_peek():
    class FollowsTheCue(Model):
        def response_probabilities(self, trials):
            return 0.1 + 0.8 * np.eye(2)[trials["cue"]]

    @dataclass(frozen=True)
    class Peeks(Model):
        weight: float = parameter(0.0, (-5, 5), (-5, 5))

        def response_probabilities(self, trials):
            return softmax(self.weight * np.eye(2)[trials["choice"]], axis=1)

    (fitted,) = fit(FollowsTheCue, urns(CHOICES, cue=CHOICES), workers=ONE).participants
    assert fitted["log_likelihood"] == pytest.approx(200 * np.log(0.9))
    with pytest.raises(ValueError, match="only the responses before"):
        fit(Peeks, urns(CHOICES), workers=ONE)
    with pytest.raises(ValueError, match="needs the column 'cue'"):
        run("Urn", [FollowsTheCue], 1)


@pytest.mark.parametrize(("model", "task", "trials"), [(Repeats, "urn", 300), (QRoles, "zombie-escape", None)])
def test_what_it_plays_as_an_agent_is_recovered_and_reported(model, task, trials):
    data, (truth,) = simulated_people(model, task, 1, trials, 0)
    fits = fit(model, data, workers=ONE)
    ((name, value),), (fitted,) = truth.items(), fits.participants
    assert fitted["intervals"][name][0] < value < fitted["intervals"][name][1] < fitted["intervals"][name][0] + 0.6
    rows = fit_report(Problem.of(model, task, Settings()), fits, data, ONE).sections[0].rows
    assert [row["predicted"] for row in rows[:2]] == pytest.approx([row["observed"] for row in rows[:2]], abs=0.1)


def test_a_role_chooser_plays_zombie_escape_and_leaves_a_losing_role():
    settings = {"episode": "condition", "frame_skip": 2}
    trials = pd.DataFrame(
        run("ZombieEscape", [lambda task: make_agent(QRoles, task, rate=0.9)], 36, env_args=settings).trials
    )
    by_episode = trials.groupby("episode")
    switched, won_last = by_episode["baiter"].diff().abs(), by_episode["success"].shift()
    assert switched[won_last.eq(False)].mean() > switched[won_last.eq(True)].mean() + 0.2


def test_a_subclass_of_an_observer_is_fitted_as_its_parent_is():
    data, _ = simulated_people(SameAsAIAS, "categorization", 1, 150, 0)
    own, parent = (
        fit(model, data, settings=Settings(starts=1, effort=0.2), workers=ONE) for model in (SameAsAIAS, "aias")
    )
    assert own.participants[0]["params"] == parent.participants[0]["params"]

"""A fit or a comparison is what it claims to be."""

import json
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pytest
from support import cogzoo, python

from cogzoo import Notice
from cogzoo.agents import make_agent, run
from cogzoo.agents.fit_file import load_fits
from cogzoo.benchmarks.experiment import simulate
from cogzoo.envs.categorization import Gabor
from cogzoo.fitting import Settings, Workers, compare, fit, load
from cogzoo.fitting.problem import Problem
from cogzoo.fitting.simulated import simulated_people
from cogzoo.models import AIAS, Model, parameter

HERE, QUICK = Workers(1), Settings(starts=1, effort=0.2)


@dataclass(frozen=True)
class Coin(Model):
    chance: float = parameter(0.5, (0, 1), (0.05, 0.95))

    def respond(self, trials, rng):
        return (rng.random(len(trials)) < self.chance) * 1


@pytest.fixture
def urns():
    trials = simulated_people("urn-own", "urn", 3, 100, 0)[0].trials
    return trials.assign(choice=np.where(trials["choice"], "green", "red"))


def test_a_users_role_model_is_scored_on_the_same_trials():
    trials = simulate(dyads=1).trials
    formal = (~trials["condition"].isin(["P1", "P2"])).sum()
    fits = [fit(model, trials, settings=Settings(starts=1, effort=0.05), workers=HERE) for model in ("wsls", Coin)]
    assert [each.participants[0]["trials"] for each in fits] == [formal, formal]


def test_fits_to_other_trials_are_not_compared(urns):
    whole, part = (fit("urn-own", each, workers=HERE) for each in (urns, urns.drop(index=5)))
    part.model = "other"
    with pytest.raises(ValueError, match="same"):
        compare([whole, part])


def test_a_subclass_is_fitted_by_its_own_respond():
    class Broken(AIAS):
        def respond(self, trials, rng):
            raise RuntimeError("mine ran")

    with pytest.raises(ValueError, match="mine ran"):
        fit(Broken, simulated_people("max", "color-clouds", 1, 30, 0)[0], settings=QUICK, workers=HERE)


def test_a_users_model_gets_the_extra_columns(urns):
    class Told(Coin):
        def respond(self, trials, rng):
            raise RuntimeError(f"history {trials['history'].max()}")

    with pytest.raises(ValueError, match=r"history 0\.25"):
        fit(Told, urns.assign(history=0.25), settings=QUICK, workers=HERE)


def test_scoring_stops_at_a_response_that_the_model_never_gives(urns):
    problem = Problem.of(Coin, "urn", Settings())
    with pytest.raises(ValueError, match="never"):
        problem.likelihood(load(urns.head(20)).trials).score({"chance": 0.0})


def test_a_saved_fit_holds_exactly_the_participants_of_its_data(urns):
    fit("urn-own", urns, "own.json", workers=HERE)
    fit("urn-own", urns[urns["participant"] != "2"], "own.json", workers=HERE)
    assert [each["participant"] for each in load_fits("own.json").participants] == ["1", "3"]
    assert len(load_fits("own.old.json").participants) == 3


@pytest.mark.parametrize("field", ["cogzoo", "inputs_digest"])
def test_a_fit_by_other_code_is_not_reused(urns, field):
    right = fit("urn-own", urns, "own.json", workers=HERE).participants[0]["log_likelihood"]
    stored = json.loads(Path("own.json").read_text())
    stored["participants"][0] |= {field: "0.0", "log_likelihood": -1.0}
    Path("own.json").write_text(json.dumps(stored))
    assert fit("urn-own", urns, "own.json", workers=HERE).participants[0]["log_likelihood"] == right


@pytest.mark.parametrize(("model", "task"), [("urn-observer", "urn"), ("max", "color-clouds")])
def test_a_fold_never_sees_its_held_out_responses(model, task):
    trials, problem = simulated_people(model, task, 1, 150, 0)[0].trials, Problem.of(model, task, QUICK)
    held_out, parameters = problem.fit_folds(trials, 2)[0]
    corrupted = trials.copy()
    corrupted.loc[held_out, "choice"] = corrupted.loc[held_out, "choice"].to_numpy()[::-1]
    after = problem.fit_folds(corrupted, 2)
    assert after[0][1] == parameters
    assert after[1][1] != problem.fit_folds(trials, 2)[1][1]


def test_more_starts_find_the_same_optimum_of_ble():
    trials = simulate(["wsls"], 2).trials
    usual, thorough = (fit("ble", trials, settings=Settings(starts=starts), workers=HERE) for starts in (None, 10))
    for one, other in zip(usual.participants, thorough.participants, strict=True):
        assert one["log_likelihood"] == pytest.approx(other["log_likelihood"], abs=0.05)


def test_one_participant_gives_no_interval(urns):
    rows = compare([fit(model, load(urns).only(["1"]), workers=HERE) for model in ("urn-own", "urn-observer")])
    assert [(row["aic_low"], row["aic_high"]) for row in rows] == [(None, None)] * 2


@pytest.mark.parametrize("agent", ["aias(noise_floor=9000)", "ppo(sample='no')"])
def test_an_argument_that_would_be_ignored_or_misread_is_refused(agent):
    with pytest.raises(ValueError, match=r"noise_floor|sample"):
        make_agent(agent, Gabor())


def test_a_fit_file_with_brackets_in_its_name_plays_and_a_damaged_one_is_named(urns):
    fit("urn-own", urns, "own (1).json", workers=HERE)
    assert len(run("Urn", ["own (1).json(participant=3)"], 4).returns) == 4
    stored = json.loads(Path("own (1).json").read_text())
    del stored["participants"][0]["params"]
    Path("cut.json").write_text(json.dumps(stored))
    with pytest.raises(ValueError, match="params"):
        run("Urn", ["cut.json"], 1)


def test_a_name_that_the_terminal_cannot_print_fails_nothing(urns, monkeypatch):
    monkeypatch.setenv("PYTHONIOENCODING", "cp1252")
    urns.assign(participant="\u674e").to_csv("urns.csv", index=False)
    assert "urn-own" in cogzoo("fit", "urn-own", "urns.csv", "--jobs", 1, encoding="cp1252").stdout


def test_fits_with_different_folds_are_not_compared_by_them(urns):
    fits = [fit("urn-own", urns, settings=Settings(seed=seed), workers=HERE, folds=2) for seed in (0, 1)]
    with pytest.warns(Notice, match="different folds"):
        assert "delta_cv" not in compare(fits)[0]


def test_the_digest_of_a_users_code_follows_every_import_and_doubts_a_later_edit():
    Path("mine.py").write_text("def f():\n    import helper\n")
    script = "import mine; from cogzoo.support.sources import source_digest; {}; print(source_digest('mine'))"
    digests = []
    for value in (1, 1, 2):
        Path("helper.py").write_text(f"value = {value}")
        digests.append(python("-c", script.format("pass")).stdout)
    assert digests[0] == digests[1] != digests[2]
    edit = "import time; time.sleep(0.05); open('mine.py', 'a').write('#')"
    assert python("-c", script.format(edit)).stdout == "None\n"


def test_the_digest_stops_at_libraries_wherever_they_are_installed():
    Path("target/library-1.0.dist-info").mkdir(parents=True)
    Path("mine.py").write_text("import sys\nsys.path.append('target')\nimport library\n")
    script = "import mine; from cogzoo.support.sources import source_digest; print(source_digest('mine'))"
    digests = []
    for value in (1, 2):
        Path("target/library.py").write_text(f"value = {value}")
        digests.append(python("-c", script).stdout)
    assert digests[0] == digests[1] != "None\n"

import json
import os
import subprocess
import sys
from contextlib import ExitStack
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from support import cogzoo_rows

from cogzoo.agents import make_agent, run
from cogzoo.agents.fit_file import Fits, load_fits, shipped_fits
from cogzoo.benchmarks.experiment import simulate
from cogzoo.envs.categorization import ColorClouds
from cogzoo.fitting import Settings, Workers, compare, fit, load, runs
from cogzoo.fitting.problem import Problem
from cogzoo.fitting.search import Region, refine
from cogzoo.fitting.simulated import simulated_people

HERE, QUICK = Workers(1), Settings(starts=1, effort=0.2)


def without_times(fits):
    return [{name: value for name, value in each.items() if name != "seconds"} for each in fits.participants]


def test_the_search_finds_a_noisy_valleys_floor():
    random, floor = np.random.default_rng(0), np.array([0.3, 0.7, 1.2])

    def valley(point):
        x, y, z = point - floor
        return 4000 * (x + y) ** 2 + 200 * (x - y) ** 2 + 100 * z**2 + random.normal()

    assert refine(valley, Region.around(np.full(3, 0.5), 0.08), 8, 6, 0).centre == pytest.approx(
        [0.3, 0.7, 1], abs=0.04
    )


@pytest.mark.parametrize(
    ("model", "task"), [("aias", "color-clouds"), ("race", "color-clouds"), ("aias", "gabor"), ("bayes", "gabor")]
)
def test_the_fast_likelihood_agrees_with_ibs(model, task):
    data, (truth,) = simulated_people(model, task, 1, 500, 1)
    ours, theirs = (
        Problem.of(model, task, Settings(method)).likelihood(data.trials).score(truth) for method in ("fast", "ibs")
    )
    assert ours[0] == pytest.approx(theirs[0], abs=3 * np.hypot(ours[1], theirs[1]))
    assert (ours[1] == 0) == (model == "bayes")


@pytest.mark.parametrize(
    ("model", "task", "trials", "name"),
    [
        ("aias", "color-clouds", 1500, "sigma"),
        ("difference", "color-clouds", 1500, "concentration"),
        ("bayes", "gabor", 2000, "decision_noise"),
        ("urn-observer", "urn", 4000, "choice_noise"),
    ],
)
def test_a_model_recovers_its_own_parameters(model, task, trials, name):
    data, (truth,) = simulated_people(model, task, 1, trials, 3)
    (fitted,) = fit(model, data, settings=Settings(starts=1, effort=0.5), workers=HERE).participants
    assert fitted["params"][name] == pytest.approx(truth[name], rel=0.3)
    assert fitted["log_likelihood"] > Problem.of(model, task, Settings()).likelihood(data.trials).score(truth)[0] - 4
    assert fitted["aic"] == pytest.approx(2 * len(truth) - 2 * fitted["log_likelihood"])


def test_wsls_is_fitted_by_its_counts_and_ble_wins_on_its_own_data():
    data, _ = simulated_people("ble", "zombie-escape", 3, None, 0)
    ble, wsls = (fit(model, data, settings=Settings(starts=1), workers=HERE) for model in ("ble", "wsls"))
    assert compare([wsls, ble])[0]["log_likelihood"] >= sum(each["log_likelihood"] for each in wsls.participants)
    assert sum(each["log_likelihood"] for each in ble.participants) > sum(
        each["log_likelihood"] for each in wsls.participants
    )
    trials = next(data.participants())[1]
    after_a_loss = (trials["trial"] > 1) & ~trials["success"].shift(fill_value=True)
    share = (trials["simulated_intention"] != trials["baiter"].shift())[after_a_loss].mean()
    assert wsls.participants[0]["params"]["switch_after_loss"] == pytest.approx(share, abs=0.005)


def test_a_real_participant_fits_as_well_as_the_shipped_fit(human_data):
    (fitted,) = fit("aias", load("color-clouds").only(["S4"]), settings=Settings(seed=9), workers=HERE).participants
    assert fitted["log_likelihood"] == pytest.approx(
        load_fits(shipped_fits("color-clouds", "aias")).participants[3]["log_likelihood"], abs=4
    )


@pytest.fixture
def people():
    data = simulated_people("max", "color-clouds", 3, 120, 0)[0]
    data.trials.to_csv("people.csv", index=False)
    return load("people.csv")


def test_a_run_resumes_and_one_failure_loses_nothing(people, monkeypatch):
    whole, real, fitted = fit("max", people, settings=QUICK, workers=HERE), runs.fit_one, []

    def flaky(problem, who, *rest):
        fitted.append(who)
        if fitted == ["1", "2"]:
            raise RuntimeError("out of cheese")
        return real(problem, who, *rest)

    monkeypatch.setattr(runs, "fit_one", flaky)
    with pytest.raises(runs.FitsFailed, match="participant 2: out of cheese"):
        fit("max", people, "max.json", QUICK, HERE)
    assert without_times(fit("max", people, "max.json", QUICK, HERE)) == without_times(whole)
    assert fitted == ["1", "2", "3", "2"]


def test_other_data_or_settings_are_never_reused_and_old_fits_are_kept(people):
    first = fit("max", people, "max.json", QUICK, HERE)
    fit("max", people.only(["1"]), "max.json", QUICK, HERE)
    assert len(load_fits("max.json").participants) == 3
    people.trials.loc[0, "confidence"] = people.trials.loc[0, "confidence"] % 4 + 1
    edited = fit("max", people, "max.json", QUICK, HERE)
    assert [old == new for old, new in zip(first.participants, edited.participants, strict=True)] == [False, True, True]
    assert load_fits("max.old.json") == first
    reseeded = fit("max", people, "max.json", Settings(starts=1, effort=0.2, seed=1), HERE)
    assert not any(
        old["params"] == new["params"] for old, new in zip(edited.participants, reseeded.participants, strict=True)
    )


def test_a_cluster_that_loses_a_worker_gives_the_same_numbers(tmp_path):
    data = simulated_people("max", "color-clouds", 8, 120, 0)[0]
    with ExitStack() as stack:

        def start(*arguments):
            command = [
                sys.executable,
                "-m",
                *arguments,
                "--host",
                "127.0.0.1",
                "--no-dashboard",
                "--dashboard-address",
                "127.0.0.1:0",
                "--scheduler-file",
                "scheduler.json",
            ]
            process = stack.enter_context(subprocess.Popen(command, stderr=subprocess.DEVNULL))
            stack.callback(process.kill)
            return process

        start("distributed.cli.dask_scheduler", "--port", "0")
        workers = [start("distributed.cli.dask_worker", "--nthreads", "1", "--no-nanny") for _ in range(2)]
        from distributed import Client

        with Client(scheduler_file="scheduler.json", timeout=90) as client:
            client.wait_for_workers(2, timeout=90)
            address = client.scheduler.address
        spread = fit(
            "max",
            data,
            settings=QUICK,
            workers=Workers(scheduler=address),
            advance=lambda done: done and workers[0].kill(),
        )
        assert workers[0].wait(10) != 0
    assert without_times(spread) == without_times(fit("max", data, settings=QUICK, workers=HERE))


def test_fit_compare_and_play_from_the_command_line(people):
    rows = cogzoo_rows("fit", "max", "people.csv", "--effort", 0.2, "--starts", 1, "--out", "max.json")
    assert [{name: row[name] for name in ("participant", "params")} for row in rows] == [
        {name: each[name] for name in ("participant", "params")}
        for each in fit("max", people, settings=QUICK, workers=HERE).participants
    ]
    fit("bayes", people, "bayes.json", QUICK, HERE)
    compared = cogzoo_rows("compare", "max.json", "bayes.json", "--folds", 2, "--jobs", 1)
    assert all(row["cv_log_likelihood"] < row["log_likelihood"] for row in compared)
    assert Path("runs/compare/comparison.png").exists()
    assert (
        make_agent("max.json(participant=2)", ColorClouds()).models[0].model.concentration
        == rows[1]["params"]["concentration"]
    )
    with pytest.raises(ValueError, match="cannot play Gabor"):
        run("Gabor", ["max.json"], 1)


def test_the_population_of_fitted_people_is_a_mixture_of_them():
    def confidence(who):
        return run("ColorClouds", [f"aias(participant={who!r})"], 8000).trials["confidence"].mean()

    each = [confidence(f"S{number}") for number in range(1, 12)]
    assert np.ptp(each) > 0.4
    assert confidence("any") == pytest.approx(np.mean(each), abs=0.04)


def test_the_bootstrap_agrees_with_scipys():
    random = np.random.default_rng(0)
    scores = random.normal([[100], [104]], 5, (2, 12))
    fits = [
        Fits(
            name,
            "urn",
            "",
            {},
            [
                {"participant": str(i), "data_digest": "", "trials": 9, "aic": x, "bic": x, "log_likelihood": -x}
                for i, x in enumerate(row)
            ],
        )
        for name, row in zip("ab", scores, strict=True)
    ]
    worse = compare(fits, against="a")[1]
    expected = stats.bootstrap([scores[1] - scores[0]], np.sum, method="percentile", rng=random).confidence_interval
    assert (worse["aic_low"], worse["aic_high"]) == pytest.approx(expected, abs=2.5)
    fits[1].participants.pop()
    with pytest.raises(ValueError, match="same participants"):
        compare(fits)


def test_the_users_own_simulator_is_fitted_by_ibs_in_bads_and_then_plays(monkeypatch):
    Path("mine.py").write_text(
        "from dataclasses import dataclass\n"
        "from cogzoo.models import Model, parameter\n"
        "@dataclass(frozen=True)\n"
        "class Coin(Model):\n"
        "    green: float = parameter(0.5, (0, 1), (0.05, 0.95))\n"
        "    def respond(self, trials, rng): return (rng.random(len(trials)) < self.green) * 1\n"
    )
    pd.DataFrame({"own_red": 4, "choice": ["green"] * 150 + ["red"] * 50}).to_csv("coin.csv")
    (row,) = cogzoo_rows("fit", "mine:Coin", "coin.csv", "--effort", 0.12, "--out", "coin.json")
    assert row["params"]["green"] == pytest.approx(0.75, abs=0.08)
    monkeypatch.syspath_prepend(Path.cwd())
    played = run("Urn", ["coin.json(model='mine:Coin')"], 4000).trials
    chose_green = played["correct"] == (played["marble"] == 1)
    assert chose_green.mean() == pytest.approx(row["params"]["green"], abs=0.03)
    with pytest.raises(ValueError, match="To import that"):
        run("Urn", ["coin.json"], 1)


def test_recover_reports_parameters_and_confusion():
    rows = cogzoo_rows(
        "recover",
        "urn",
        "--participants",
        6,
        "--trials",
        1500,
        "--model",
        "urn-own",
        "--model",
        "urn-observer",
        "--jobs",
        1,
    )
    confusion = {row["simulated"]: row for row in rows if "simulated" in row}
    assert confusion["urn-own"]["urn-own"] == confusion["urn-observer"]["urn-observer"] == 1
    assert all(row["recovered"] == "yes" for row in rows if row.get("parameter") == "red_bias")


def test_a_fit_file_of_another_version_or_kind_is_refused_and_left_alone(people):
    for content, message in [({"format": "cogzoo-fit", "version": 2}, "version 2"), ([1], "not a cogzoo-fit")]:
        Path("old.json").write_text(json.dumps(content))
        with pytest.raises(ValueError, match=message):
            fit("max", people, "old.json", QUICK, HERE)
        assert json.loads(Path("old.json").read_text()) == content


def test_a_job_that_kills_its_process_loses_no_other():
    calls = [partial(os._exit, 1) if index == 2 else partial(abs, -index) for index in range(6)]
    results = dict(Workers(2).run(calls))
    assert "process died" in str(results.pop(2))
    assert results == {index: index for index in (0, 1, 3, 4, 5)}


def test_dyads_who_dropped_out_do_not_stop_a_comparison():
    trials = simulate(dyads=3).trials
    trials = trials[trials["order"] <= trials["dyad"].map({1: 2, 2: 3, 3: 5})]
    fits = fit("wsls", trials, workers=HERE, folds=5).participants
    assert [(each["participant"], each["cv_log_likelihood"] is None) for each in fits] == [("2", True), ("3", False)]


def test_two_files_cannot_share_a_participant(people):
    Path("again.csv").write_text(Path("people.csv").read_text())
    with pytest.raises(ValueError, match=r"again\.csv and people\.csv have a participant or dyad named 1"):
        load(Path())

"""Fitting the observers to any categorization task, with limits, intervals and group results."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import integrate, stats
from support import cogzoo_rows

from cogzoo.agents import make_agent, play, run
from cogzoo.data.layout import layout_of
from cogzoo.data.session import Session
from cogzoo.envs import make_batch
from cogzoo.envs.categorization import Categorization
from cogzoo.fitting import Settings, Workers, fit, load
from cogzoo.fitting.categorization.evidence import evidence_of
from cogzoo.fitting.problem import Problem
from cogzoo.fitting.selection import select
from cogzoo.fitting.simulated import simulated_people
from cogzoo.registry import declaration
from cogzoo.reproduce.confidence_database import saturated_log_likelihood

ONE = Workers(1)
CUTS = np.array([0.4, 1.0, 1.6])


def detection(d, trials, seed=0, scale=1, **columns):
    """A simulated participant of textbook signal detection theory, with the criterion at 0.2."""
    random = np.random.default_rng(seed)
    category = random.integers(2, size=trials)
    x = scale * random.normal(d * (category - 0.5)) - 0.2
    return pd.DataFrame(
        {
            "participant": seed,
            "category": category,
            "choice": 1 * (x > 0),
            "confidence": 1 + np.searchsorted(CUTS, abs(x)),
        }
        | columns
    )


def likelihood(model, data):
    return Problem.of(model, data.task, Settings()).likelihood(data.trials)


def test_the_bayesian_observer_is_signal_detection_theory():
    data, d = load(detection(1.5, 4000)), 1.5
    truth = {"d": d, "bias_1": -0.2 * d, "decision_noise": 0, "lapse": 0} | dict(
        zip(["b1", "b2", "b3"], d * CUTS, strict=True)
    )
    trials, ends = data.trials, np.r_[0, CUTS, np.inf]
    lead = (d * (trials["category"] - 0.5) - 0.2) * (2 * trials["choice"] - 1)
    expected = np.log(
        stats.norm.cdf(ends[trials["confidence"]], lead) - stats.norm.cdf(ends[trials["confidence"] - 1], lead)
    ).sum()
    assert likelihood("bayes", data).score(truth).log_likelihood == pytest.approx(expected, abs=0.1)
    (fitted,) = fit("bayes", data, workers=ONE).participants
    assert expected < fitted["log_likelihood"] < saturated_log_likelihood(trials)
    assert fitted["params"] == pytest.approx(truth, abs=0.15)


@pytest.mark.parametrize("kind", ["hidden", "stimulus", "log-likelihoods"])
def test_the_likelihood_is_that_of_the_agent_at_play(kind):
    """The table's probabilities against the frequencies of an agent in the environment."""
    settings = (
        {"means": [-1, 2], "sds": [1, 2], "noise": 1.5} if kind == "stimulus" else {"n_categories": 3, "strength": 2}
    )
    model = {"sigma": 1.5, "epsilon": 0.05, "bias_1": 0.5, "b1": 0.6, "b2": 0.85, "lapse": 0.05}
    task, agent = (
        Categorization(**settings, confidence_levels=3),
        f"aias({', '.join(f'{k}={v}' for k, v in model.items())})",
    )
    arguments, columns = settings | {"confidence_levels": 3}, {"category": 1}
    if kind != "hidden":
        shown = {"x_0": [0.5], "x_1": [-0.3]}
        arguments["trials"], columns = shown, task.columns(task.observations(task.stimuli(shown | {"level": [1]})))
    if kind == "stimulus":
        columns = {"category": 1, "x": 0.5, "mean_0": -1, "mean_1": 2, "sd_0": 1, "sd_1": 2}
    elif kind == "log-likelihoods":
        model |= dict(zip(["prior_mean", "prior_sd"], task.prior(None), strict=True))
    env = make_batch("Categorization", 40_000, **arguments)
    step = next(play(env, [make_agent(agent, env.task)], np.arange(40_000)))
    actions = step.actions[step.info["category"] == 1 if kind == "hidden" else slice(None), 0]
    choice, level = np.divmod(np.arange(task.n_actions).repeat(300), 3)
    columns = {name: np.ravel(value)[0] for name, value in columns.items()} | {
        "n_categories": task.n_categories,
        "confidence_levels": 3,
    }
    scored = likelihood("aias", load(pd.DataFrame(columns | {"choice": choice, "confidence": level + 1})))
    chances = [
        scored.score(model | {"d": 2, "sensory_sd": 1.5}, np.arange(len(level)) == 300 * action)[0]
        for action in range(task.n_actions)
    ]
    assert np.exp(chances) == pytest.approx(np.bincount(actions) / len(actions), abs=0.015)


def test_the_prior_of_hidden_evidence_is_the_environments():
    trials = pd.DataFrame({"n_categories": 5, "category": 0, "strength": [1, 2]})
    prior = evidence_of(trials).prior({"d_1": 0.5, "d_2": 3})
    assert prior == pytest.approx(Categorization(n_categories=5, strength=[0.5, 3]).prior(None))


@pytest.mark.parametrize("model", ["bayes", "aiss-once"])
def test_many_levels_follow_a_power_law(model):
    strength = np.random.default_rng(1).uniform(1, 3, 3000)
    d = 1.2 * (strength / 2) ** 2
    data = load(detection(d, 3000, scale=d, level=strength), strength="level")
    (fitted,) = fit(model, data, workers=ONE).participants
    assert fitted["params"]["d_power"] == pytest.approx(2, abs=0.5)


@pytest.mark.parametrize(
    ("name", "options", "reference"),
    [("Shekhar_2018", {}, 20_584), ("Maniscalco_2017_expt2", {"strength": "ContrastLevel"}, 33_265)],
)
def test_bayes_reaches_the_reference_fits(human_data, name, options, reference):
    fits = fit("bayes", load(name, **options), workers=ONE)
    assert -sum(each["log_likelihood"] for each in fits.participants) < 1.002 * reference


def test_aias_ties_with_bayes_where_confidence_rounds_to_one_or_a_level_is_unused(human_data):
    data = load("Shekhar_2018").only(["5", "12", "16"])
    aias, bayes = (
        [each["log_likelihood"] for each in fit(model, data, workers=ONE).participants] for model in ("aias", "bayes")
    )
    assert (np.array(aias) > 1.01 * np.array(bayes)).all()


def test_aias_fits_someone_who_is_mostly_certain(human_data):
    data = load("Hainguerlot_2018").only(["60"])
    aias, bayes = (fit(model, data, workers=ONE).participants[0]["log_likelihood"] for model in ("aias", "bayes"))
    assert aias > 1.02 * bayes


def test_intervals_cover_the_truth_on_simulated_participants():
    data = load(pd.concat([detection(1.5, 500, seed) for seed in range(60)]))
    fits = fit("bayes", data, workers=ONE).participants
    for name, truth in {"d": 1.5, "bias_1": -0.3, "b2": 1.5}.items():
        low, high = np.array([each["intervals"][name] for each in fits]).T
        assert np.mean((low < truth) & (truth < high)) >= 0.88
        assert np.median(high - low) < 6 * np.std([each["params"][name] for each in fits])


def test_a_binomial_interval_is_the_textbooks_and_a_ridge_is_named():
    data, _ = simulated_people("wsls", "zombie-escape", 1, None, 0)
    (fitted,) = fit("wsls", data, workers=ONE).participants
    losses = (~data.trials["success"].shift(fill_value=True) & (data.trials["trial"] > 1)).sum()
    p = fitted["params"]["switch_after_loss"]
    assert np.ptp(fitted["intervals"]["switch_after_loss"]) == pytest.approx(
        2 * 1.96 * (p * (1 - p) / losses) ** 0.5, rel=0.03
    )
    freed = Settings(bounds={"decision_noise": (0.5, 4)})
    (ridge,) = fit("bayes", detection(1.5, 2000), settings=freed, workers=ONE).participants[0]["ridges"]
    assert {"d", "decision_noise"} <= set(ridge)


@pytest.mark.parametrize(
    ("model", "task", "fix", "bounds"),
    [
        ("bayes", "categorization", {"b2": 1.0, "lapse": 0.0}, {"d_1": (2, 3)}),
        ("aias", "categorization", {"sigma": 1.0, "bias_1": 0.0}, {"epsilon": (0.1, 0.2)}),
        ("max", "color-clouds", {"lapse": 0.1}, {"b1": (0.5, 0.55)}),
        ("bayes", "gabor", {"noise_exponent": 2.0}, {"noise_gain": (0.1, 0.2)}),
        ("ble", "zombie-escape", {"slope_sd": 20.0, "top_bias": 0.0}, {"beta": (6, 9)}),
        ("urn-observer", "urn", {"lapse": 0.2}, {"red_bias": (0.01, 0.02)}),
    ],
)
def test_parameters_can_be_fixed_and_bounded(model, task, fix, bounds):
    data, _ = simulated_people(model, task, 1, None if model == "ble" else 200, 0)
    (fitted,) = fit(
        model, data, settings=Settings(starts=1, effort=0.3, fix=fix, bounds=bounds), workers=ONE
    ).participants
    ((name, (low, high)),), params = bounds.items(), fitted["params"]
    assert fix.items() <= params.items()
    assert low <= fitted["intervals"][name][0] <= params[name] <= fitted["intervals"][name][1] <= high
    assert fitted["intervals"].keys() == params.keys() - fix.keys()
    assert fitted["aic"] == pytest.approx(2 * (len(params) - len(fix)) - 2 * fitted["log_likelihood"])


@pytest.mark.parametrize(
    ("limits", "cause"),
    [
        ({"fix": {"sigma": 1}}, "sigma"),
        ({"fix": {"lapse": 2}}, "lapse"),
        ({"fix": {"b1": 2, "b2": 1}}, "in order"),
        ({"bounds": {"d": (2, 1)}}, "low"),
    ],
)
def test_wrong_limits_get_one_error(limits, cause):
    with pytest.raises(ValueError, match=cause):
        fit("bayes", detection(1, 50), settings=Settings(**limits), workers=ONE)


def test_random_effects_selection_agrees_with_the_exact_posterior():
    evidence = np.array([[9.0, 0]] * 9 + [[0, 9.0]] * 3)

    def density(share):
        return np.prod(np.exp(evidence) @ [share, 1 - share])

    whole = integrate.quad(density, 0, 1)[0]
    exceedance, all_equal = integrate.quad(density, 0.5, 1)[0] / whole, density(0.5) / (density(0.5) + whole)
    selection = select(evidence, 0)
    assert selection.exceedance[0] == pytest.approx(exceedance, abs=0.005)
    assert selection.protected_exceedance[0] == pytest.approx((1 - all_equal) * exceedance + all_equal / 2, abs=0.005)
    assert select(np.zeros((30, 3)), 0).protected_exceedance == pytest.approx(1 / 3, abs=0.005)


def test_a_laboratorys_file_is_fitted_reported_compared_and_played_from_the_command_line():
    people = [
        detection(np.tile([1, 2], 150), 300, seed, Level=np.tile([1, 2], 150), rt=np.arange(300) / 99)
        for seed in range(2)
    ]
    pd.concat(people).to_csv("lab.csv", index=False)
    options = ["--strength", "level", "--where", "rt > 0", "--confidence-levels", 3, "--jobs", 1]
    fits = cogzoo_rows("fit", "aiss-once", "lab.csv", *options, "--fix", "lapse=0.01", "--out", "a.json", "--report")
    assert [(each["trials"], each["params"]["lapse"]) for each in fits] == [(299, 0.01)] * 2
    report = pd.read_json("runs/fit/report.json").query("measure == 'share right' and by == 'strength'")
    assert report["predicted"].tolist() == pytest.approx(report["observed"].tolist(), abs=0.05)
    assert Path("runs/fit/predictions.png").exists()
    fit("bayes", load("lab.csv", strength="level", where="rt > 0", confidence_levels=3), "b.json", workers=ONE)
    rows = cogzoo_rows("compare", "a.json", "b.json", "--folds", 2, "--jobs", 1)
    assert sum(row["best_for"] for row in rows) == 2
    assert all(row["cv_log_likelihood"] < row["log_likelihood"] for row in rows)
    assert run("Categorization", ["a.json"], 500, env_args={"confidence_levels": 3, "strength": 2}).returns.mean() > 0.7
    with pytest.raises(ValueError, match="confidence_levels=3"):
        run("Categorization", ["a.json"], 1)


@pytest.mark.parametrize("model", ["aias", "max"])
def test_someone_who_is_always_right_is_not_fitted_as_lapsing(model):
    trials = detection(20, 200).assign(confidence=np.arange(200) % 4 + 1)
    (fitted,) = fit(model, trials, settings=Settings(starts=1), workers=ONE).participants
    assert fitted["log_likelihood"] > 200 * np.log(1 / 4) - 30  # with lapses alone it is 139 lower


def test_a_level_has_one_name_for_everyone():
    people = [detection(1.5, 90, seed, level=np.resize(levels, 90)) for seed, levels in enumerate([[1, 5, 9], [5, 9]])]
    fits = fit("bayes", load(pd.concat(people), strength="level"), settings=Settings(fix={"d_1": 1}), workers=ONE)
    assert [{name for name in each["params"] if name[:2] == "d_"} for each in fits.participants] == [
        {"d_1", "d_2", "d_3"},
        {"d_2", "d_3"},
    ]


def test_a_session_of_it_loads_fits_and_is_recorded():
    settings = {"n_categories": 3, "strength": [1, 2], "confidence_levels": 5}
    session = Session("Categorization", settings, episodes=60, seed=0)
    pd.DataFrame(session.played_by(make_agent("optimal", session.task))).to_csv("session.csv", index=False)
    data = load("session.csv")
    (fitted,) = fit("bayes", data, settings=Settings(starts=1), workers=ONE).participants
    assert fitted["params"]["decision_noise"] < 0.25  # the optimal agent has none
    layout = layout_of(declaration(data.task))
    episodes = list(layout.recording(data.trials, {"strength": [1, 2]}).episodes)
    assert [each.rewards.item() for each in episodes] == session.returns
    with pytest.raises(ValueError, match="other settings"):
        layout.recording(data.trials, {"strength": [2, 3]})

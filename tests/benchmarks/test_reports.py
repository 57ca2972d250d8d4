from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from support import cogzoo_rows

from cogzoo.agents import make_agent, run
from cogzoo.agents.zombie_escape.strangers import TEST_PEOPLE, TRAINING_PARTNERS, training_conditions, unseen_conditions
from cogzoo.benchmarks import protocol, scores
from cogzoo.benchmarks.cross_play import together
from cogzoo.benchmarks.likeness import accuracy_of_people, held_out_log_likelihood
from cogzoo.envs.zombie_escape import ZombieEscape
from cogzoo.fitting import Settings, Workers, fit, load
from cogzoo.fitting.simulated import simulated_people
from cogzoo.reproduce.categorization import clouds_report, gabor_report
from cogzoo.support.report import Report, Section
from cogzoo.training import recipes


def test_a_report_keeps_text_as_text():
    page = Report("<b>", "", [Section("t", rows=[{"who": "<script>x</script>"}])]).save(Path("out")).read_text()
    assert "<script>" not in page
    assert "<b>" not in page


def test_reproduce_urn_maps_and_hick():
    assert {"0.734344"} == {
        f"{row['median']:.6f}"
        for row in cogzoo_rows("reproduce", "urn")
        if row.get("others") == "4 red, all confident" and row["own_red"] == 4
    }
    maps = {row["posterior"]: row for row in cogzoo_rows("reproduce", "confidence-maps")}
    assert maps["0.49, 0.26, 0.26"]["AIAS"] > maps["0.49, 0.49, 0.02"]["AIAS"]
    rows = cogzoo_rows("reproduce", "hick", "--trials", 20)
    assert len(rows) == 19 + 1
    assert all(Path("runs", name, f"{name}.png").exists() for name in ("urn", "confidence-maps", "hick"))


@pytest.mark.parametrize("task", ["color-clouds", "gabor"])
def test_the_categorization_report_sets_fits_beside_data(task):
    data, _ = simulated_people("aias", task, 2, 200, 0)
    if task == "gabor":
        data.trials["rt"] = 1 / data.trials["confidence"]
    settings = Settings(starts=1, effort=0.05)
    report = (gabor_report if task == "gabor" else clouds_report)(
        data, lambda model, source: fit(model, source, settings=settings, workers=Workers(1)), 0
    )
    assert all(row["correlation"] > 0.2 for row in report.sections[0].rows)
    assert report.save(Path("out")).read_text().count("<img") == 2 + (task == "color-clouds")


def test_the_interquartile_mean_ignores_the_best_and_worst_seeds():
    runs = [np.tile([score, 1.0], (10, 1)) for score in (0.0, 0.4, 0.5, 0.9, 9.0)]
    score, draws = scores.resampled(runs, 0)
    assert score == pytest.approx(0.6)
    assert np.percentile(draws, 2.5) < 0.4 < 0.9 < np.percentile(draws, 97.5)


def test_bench_scores_adds_the_users_agent():
    Path("mine.py").write_text(
        "from cogzoo.agents import Agent\nclass Red(Agent):\n    def act(self, seen): return (seen[:, 0] < 0) * 1\n"
    )
    rows = {
        row["agent"]: row
        for row in cogzoo_rows("bench", "scores", "--track", "urn", "--agent", "mine:Red", "--jobs", 1)
    }
    assert (rows["random"]["normalised"], rows["optimal"]["normalised"], rows["ppo"]["runs"]) == (0, 1, 5)
    assert rows["mine:Red (yours)"]["score"] == pytest.approx(0.72222, abs=0.003)


def test_every_baseline_ships_and_plays():
    for name, track in protocol.declared_tracks().items():
        for algo in protocol.ALGORITHMS:
            paths = [protocol.baseline(protocol.BASELINES, name, algo, seed) for seed in protocol.TRAINING_SEEDS]
            assert len({path.read_bytes() for path in paths}) == 5
            assert np.isfinite(run(track.env_id, paths[-1:], 2, env_args=track.env_args).returns).all()


def test_retraining_resumes(monkeypatch):
    monkeypatch.setattr(protocol, "TRAINING_SEEDS", range(1))
    for algo in protocol.ALGORITHMS:
        monkeypatch.setitem(recipes.URN, algo, replace(recipes.URN[algo], steps=300, validation_episodes=10))
    Path("urn-ppo-0.npz").write_bytes(b"finished")
    protocol.retrain(Path(), protocol.find_tracks("urn"), Workers(1), lambda *_, **__: None)
    assert Path("urn-ppo-0.npz").read_bytes() == b"finished"
    assert len(run("Urn", ["urn-dqn-0.npz"], 3).returns) == 3


def test_peoples_scores_are_measured(human_data):
    right, count = accuracy_of_people(*protocol.find_tracks("color-clouds")).sum(0)
    assert right / count == pytest.approx(0.689, abs=0.001)
    trials = load("color-clouds").trials
    assert run("ColorClouds", ["optimal"], len(trials), env_args={"trials": trials}).trials[
        "p_correct"
    ].mean() == pytest.approx(0.706, abs=0.001)


def test_likeness_prefers_the_agent_that_made_the_data():
    data, (truth,) = simulated_people("max", "color-clouds", 1, 400, 0)
    own = f"max({', '.join(f'{name}={value}' for name, value in truth.items())})"
    found = [
        held_out_log_likelihood("ColorClouds", agent, data.trials, 0) / 400 for agent in (own, "optimal", "random")
    ]
    assert found[0] > found[1] > found[2] == pytest.approx(-np.log(12), abs=0.02)


def test_ppo_partner_helps_strangers_whom_it_never_trained_with():
    def skills(names):
        return {make_agent(name, ZombieEscape()).population.skill for name in names}

    def geometry(conditions):
        return np.array([[each.dx, each.dy, each.dv, each.zombie_x] for each in conditions])

    assert not skills(TEST_PEOPLE.values()) & skills(TRAINING_PARTNERS)
    unseen, seen = geometry(unseen_conditions()), geometry(training_conditions())
    assert len(unseen) == 60
    assert np.abs(unseen[:, None] - seen).max(2).min() > 1  # pixels
    lost = {name: np.divide(*together(name, "ble", "formal", 90, 5).sum(0)) for name in ("ppo-partner", "ppo", "ble")}
    assert lost["ppo-partner"] < lost["ppo"] < lost["ble"]

"""People beside agents, against answers that are worked out here from the tables."""

import json
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from support import ROOT

from cogzoo.agents import make_agent
from cogzoo.benchmarks.versus.report import versus
from cogzoo.data.session import Session
from cogzoo.fitting import Settings, Workers, fit, load
from cogzoo.study.export import export


def report(source, *agents, partners=(), **reading):
    def fit_one(model, data):
        return fit(model, data, settings=Settings(starts=1), workers=Workers(1))

    return pd.DataFrame(versus(str(source), agents, fit_one, None, reading, partners, {}, 0).rows())


def means(rows, table):
    return rows[rows["table"] == table].set_index("player")["mean"].to_dict()


def simulated_sessions(env_id, agent, people=3, episodes=30, **env_args):
    rows = []
    for who in range(people):
        session = Session.of_a_person(env_id, env_args, episodes, seed=who, participant=f"p{who}")
        rows += filter(None, session.played_by(make_agent(agent, session.task)))
    return pd.DataFrame(rows)


@pytest.mark.parametrize("env_id", ["Urn", "ColorClouds", "Categorization", "AIASSampling"])
def test_an_agent_agrees_with_itself_on_the_very_same_trials(env_id):
    table = simulated_sessions(env_id, "optimal")
    table.to_csv("session.csv", index=False)
    rows = report("session.csv", "optimal", "random")
    assert (
        means(rows, "Accuracy")["participants"]
        == means(rows, "Accuracy")["optimal"]
        == pytest.approx(table["correct"].mean())
    )
    assert means(rows, "Agreement")["optimal"] == 1 > means(rows, "Agreement")["random"]


def test_the_same_without_the_column_replay_and_with_an_interval_over_people():
    table = simulated_sessions("Urn", "random", people=40, episodes=20, n_others=0).drop(columns="replay")
    table.to_csv("session.csv", index=False)
    rows, decisive = report("session.csv", "optimal", where="own_red != 4"), table[table["own_red"] != 4]
    agreement = ((decisive["choice"] == "red") == (decisive["own_red"] > 4)).groupby(decisive["participant"]).mean()
    (row,) = rows[rows["table"] == "Agreement"].to_dict("records")
    assert (row["mean"], row["n"]) == (pytest.approx(agreement.mean()), 40)
    assert row["ci_high"] - row["ci_low"] == pytest.approx(2 * 1.96 * agreement.sem(), rel=0.1)


def test_an_agents_noise_differs_between_people_with_the_same_list():
    table = simulated_sessions("Urn", "random", people=1).drop(columns="replay")
    pd.concat(table.assign(participant=who) for who in "abcdef").to_csv("session.csv", index=False)
    (row,) = report("session.csv", "random").query("table == 'Agreement'").to_dict("records")
    assert row["ci_low"] < row["mean"] < row["ci_high"]


def test_gabors_meet_the_agent_with_its_own_sensory_noise():
    table = simulated_sessions("Gabor", "optimal", episodes=200, difficulty=6)
    table.to_csv("session.csv", index=False)
    accuracy = means(report("session.csv", "optimal"), "Accuracy")
    assert accuracy["participants"] == pytest.approx(table["correct"].mean())
    assert accuracy["optimal"] < accuracy["participants"] - 0.1  # these simulated people saw the true orientation


def test_practice_dropouts_and_flagged_trials_are_counted_and_kept_apart():
    table = simulated_sessions("Urn", "random").assign(started=0.0)
    table = table.assign(practice=table["trial"] <= 4, flagged=table["trial"] == 9)
    Path("export").mkdir()
    table.to_csv("export/trials.csv", index=False)
    outcomes = {"participant": ["p0", "p1", "p2"], "outcome": ["completed", None, "completed"]}
    pd.DataFrame(outcomes).to_csv("export/participants.csv", index=False)
    rows = report("export")
    assert rows[rows["table"] == "Kept apart"]["trials"].tolist() == [12, 26, 2]
    kept = table.query("participant != 'p1' and not practice and not flagged")
    assert means(rows, "Accuracy")["participants"] == pytest.approx(kept["correct"].mean())


def test_a_table_that_does_not_replay_is_refused():
    table = simulated_sessions("Urn", "random")
    table["replay"] = [json.dumps(json.loads(each) | {"seed": 99}) for each in table["replay"]]
    table.to_csv("session.csv", index=False)
    with pytest.raises(ValueError, match="do not replay"):
        report("session.csv")


def test_public_data(human_data):
    trials = load("color-clouds").trials
    rows = report("color-clouds", "optimal")
    assert means(rows, "Confidence")["participants"] == pytest.approx(
        trials.groupby("participant")["confidence"].mean().mean()
    )
    assert means(rows, "Accuracy")["optimal"] > means(rows, "Accuracy")["participants"]


def test_a_table_without_its_evidence_takes_fitted_models_only():
    random = np.random.default_rng(0)
    truth = random.integers(2, size=600)
    evidence = 2 * truth - 1 + random.normal(size=600)
    lab = {
        "Subj_idx": np.arange(600) % 2,
        "Stimulus": truth,
        "Response": 1 * (evidence > 0),
        "Confidence": 1 + (abs(evidence) > 1),
    }
    pd.DataFrame(lab).assign(block=np.arange(600) // 100).to_csv("lab.csv", index=False)
    accuracy = means(report("lab.csv", "bayes"), "Accuracy")
    assert accuracy["bayes"] == pytest.approx(accuracy["participants"], abs=0.03)
    with pytest.raises(ValueError, match="Name a model"):
        report("lab.csv", "optimal")


def released(name):
    export(Path(shutil.copy(ROOT / f"tests/released/0.1.0/{name}.sqlite", ".")), Path("out"))
    return pd.read_csv("out/trials.csv")


def test_a_one_person_study_of_the_first_release():
    accuracy = released("gabor-study").groupby("participant")["correct"].mean().mean()
    assert report("out")["mean"][0] == pytest.approx(accuracy)


@pytest.mark.parametrize("name", ["agent-study", "dyad-study"])
def test_dyads_of_the_first_release_count_outside_practice(name):
    trials = released(name)
    with pytest.raises(ValueError, match="practice: 6"):
        report("out")
    trials.assign(condition="own", practice=False).to_csv("out/trials.csv", index=False)
    assert report("out")["mean"][0] == pytest.approx(trials.groupby("dyad")["success"].mean().mean())


def test_an_agent_that_stood_in_is_a_group_of_its_own_and_is_not_imported():
    trials = released("agent-study").assign(condition="own", practice=False)
    trials = trials.replace(r"^agent:.*", "agent:absent_module:Agent", regex=True)
    trials.assign(stand_in=trials["dyad"] == trials["dyad"][0]).to_csv("out/trials.csv", index=False)
    wins = report("out").query("table == 'Wins'")
    assert set(wins["partner"]) == {"absent_module:Agent", "absent_module:Agent (stood in)"}
    with pytest.raises(ValueError, match="Cannot load the agent"):
        report("out", partners=["absent_module:Agent"])

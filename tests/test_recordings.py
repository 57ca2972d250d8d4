"""Episodes out, and clones back in."""

from pathlib import Path

import minari
import numpy as np
import pandas as pd
import pytest
from support import cogzoo, cogzoo_rows

from cogzoo.agents import make_agent, run
from cogzoo.data.datasets import load
from cogzoo.data.layout import layout_of
from cogzoo.data.session import Session
from cogzoo.registry import declaration
from cogzoo.study.match import Match
from cogzoo.support.files import write_csv


def episodes_of(folder):
    return list(minari.MinariDataset(Path(folder, "data").resolve()))


def test_minari_reads_an_agents_episodes_which_have_no_filler(monkeypatch):
    (row,) = cogzoo_rows("record", "AIASSampling", "--agent", "aias", "--episodes", 40, "--env-arg", "sigma=0.5")
    monkeypatch.setenv("MINARI_DATASETS_PATH", "runs/datasets")
    dataset = minari.load_dataset("AIASSampling-v0")
    outcome = run("AIASSampling", ["aias"], 40, env_args={"sigma": 0.5}, purpose="training")
    assert [each.rewards.sum() for each in dataset] == pytest.approx(outcome.returns)
    assert dataset.total_steps == row["steps"] == (outcome.trials["samples"] + 1).sum()
    for each in dataset:
        assert (len(each.observations), each.terminations.tolist()) == (len(each) + 1, (each.actions == 3).tolist())
    assert dataset.recover_environment().unwrapped.task.sigma == 0.5
    refused = cogzoo("record", "Urn", "--agent", "random", "--out", "runs/datasets/AIASSampling-v0", check=False)
    assert "exists" in refused.stderr


def test_images_are_stored_exactly_and_can_be_cloned():
    cogzoo(
        "record",
        "Urn",
        "--agent=optimal",
        "--episodes=30",
        "--env-arg=observation=pixels",
        "--env-arg=image_size=32",
        "--out=urn-v0",
    )
    assert all((each.observations[:, :4] == 255).all() for each in episodes_of("urn-v0"))  # JPEG would blur the margin
    (row,) = cogzoo_rows("clone", "urn-v0")
    assert len(run("Urn", [row["policy"]], 3).returns) == 3


@pytest.mark.parametrize(
    ("env_id", "agent"),
    [("Urn", "urn-own"), ("ColorClouds", "aias"), ("Gabor", "bayes"), ("AIASSampling", "aias"), ("RoleChoice", "wsls")],
)
def test_a_sessions_table_gives_back_what_its_player_saw(env_id, agent):
    declared = declaration(env_id)
    session, seen, done = Session(env_id, declared.human_args, 4, 0), [], []
    player = make_agent(agent, session.task)
    player.update = lambda step, update=player.update: (
        seen.append(step.observations[0]),
        done.append((step.actions[0], step.rewards[0])),
        update(step),
    )
    write_csv(pd.DataFrame([row for row in session.played_by(player) if row]), Path("session.csv"))
    data = load("session.csv")
    episodes = list(layout_of(declaration(data.task)).recording(data.trials, {}).episodes)
    np.testing.assert_allclose(np.vstack([each.observations[:-1] for each in episodes]), seen, atol=1e-6)
    assert [pair for each in episodes for pair in zip(each.actions, each.rewards, strict=True)] == done
    assert [each.terminated for each in episodes] == [True] * 4


def test_only_the_persons_seat_is_recorded_tick_for_tick():
    match, seen, rows = Match(["12", "3"], 0, ["ble", "scripted"]), [], []
    while match.order == 0 or match.trial == 1:
        seen.append(match.views()[0, 0])
        if record := match.step((match.agent_action(0), match.agent_action(1))):
            rows.append({"dyad": "a", "player_0": "human:a", "player_1": "agent:scripted"} | record)
    write_csv(pd.DataFrame(rows), Path("session.csv"))
    cogzoo("record", "session.csv", "--out", "people-v0")
    whole, cut_short = episodes_of("people-v0")
    np.testing.assert_array_equal(np.vstack([whole.observations[:-1], cut_short.observations[:-1]]), seen)
    assert (whole.terminations[-1], cut_short.terminations[-1], cut_short.truncations[-1]) == (True, False, True)


def test_a_public_data_set_becomes_episodes(human_data):
    data = load("color-clouds").only(["S1"])
    episodes = list(layout_of(declaration(data.task)).recording(data.trials, {}).episodes)
    assert [each.actions[0] // 4 for each in episodes] == data.trials["choice"].tolist()


def test_a_clone_of_ble_wins_as_often_beside_ble():
    cogzoo("record", "ZombieEscape", "--agent=ble", "--env-arg=episode=condition", "--episodes=90", "--out=ble-v0")
    cogzoo("clone", "ble-v0", "--out", "clone.npz")
    cloned, original = (
        run("ZombieEscape", [each, "ble"], 720, env_args={"episode": "condition"}).trials["success"].mean()
        for each in ("clone.npz", "ble")
    )
    assert cloned == pytest.approx(original, abs=0.05)


def test_a_study_is_cloned_and_a_partner_trained_on_the_clone_is_served():
    cogzoo("rehearse", "--dyads", 2, "--trials", 2, "--database", "first.sqlite")
    (recorded,) = cogzoo_rows("record", "first.sqlite")
    assert recorded["players"] == 4
    (cloned,) = cogzoo_rows("clone", recorded["dataset"])
    cogzoo("train", "ZombieEscape", "--partner", cloned["policy"], "--steps", 1, "--out", "partner")
    study = 'title = "Second"\nconsent = "Yes?"\n[zombie_escape]\npartner = "agent"\nagent = "partner"\n'
    Path("second.toml").write_text(study)
    cogzoo("rehearse", "second.toml", "--dyads", 1, "--trials", 1, "--database", "second.sqlite")
    cogzoo("export", "second.sqlite", "--out", "second")
    assert "agent:partner" in pd.read_csv("second/trials.csv")[["player_0", "player_1"]].to_numpy()

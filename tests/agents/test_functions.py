"""Plain functions, and players in words."""

import re
from pathlib import Path

import gymnasium
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import cogzoo, cogzoo_rows

from cogzoo import Notice
from cogzoo.agents import from_function, from_text, run
from cogzoo.envs import make_batch
from cogzoo.envs.words import action_in_words, read_reply

IN_WORDS = ["Urn", "ColorClouds", "Gabor", "AIASSampling", "RoleChoice"]


def questions_of(env_id, **arguments):
    env = make_batch(env_id, 1, **arguments)
    return env.task.questions(env.reset(seed=0)[0][0])


def counts_its_own_marbles(prompt):
    red, green = map(int, re.search(r"(\d+) red, (\d+) green", prompt).groups())
    return "I would say Red." if red > green else "green"


def test_a_function_and_a_reader_of_prompts_play_the_same_rule():
    by_function = run("Urn", [from_function(lambda observation: int(observation[0] <= 0))], 300)
    np.testing.assert_array_equal(by_function.returns, run("Urn", [from_text(counts_its_own_marbles)], 300).returns)
    assert by_function.trials["p_correct"].mean() == pytest.approx(0.722, abs=0.03)


def test_a_costly_agent_is_asked_once_for_each_step_and_sees_the_earlier_trials():
    prompts = []
    trials = run("RoleChoice", [from_text(lambda prompt: prompts.append(prompt) or "top")], 6).trials
    assert len(prompts) == len(trials["episode"]) < 6 * np.bincount(trials["episode"]).max()
    assert "Earlier" not in prompts[0]
    assert prompts[-1].count("You answered: the top player") == np.bincount(trials["episode"]).max() - 1


def test_replies_that_name_no_action_are_counted_and_left_out():
    def sometimes(prompt):
        return "red or green" if "4 red" in prompt else counts_its_own_marbles(prompt)

    with pytest.warns(Notice, match="names no action"):
        partial = run("Urn", [from_text(sometimes)], 200)
    whole, answered = run("Urn", [from_text(counts_its_own_marbles)], 200), ~np.isnan(partial.returns)
    assert 10 < (~answered).sum() < 40
    np.testing.assert_array_equal(partial.returns[answered], whole.returns[answered])
    np.testing.assert_array_equal(partial.trials["episode"], np.flatnonzero(answered))


@pytest.mark.parametrize(
    ("env_id", "reply", "action"),
    [
        ("Urn", " G\n", 1),
        ("Urn", "**Answer:** red (R)", 0),
        ("Urn", "red (G)", None),
        ("Urn", "Not red.", None),
        ("Urn", "I am bored", None),
        ("Urn", "", None),
        ("ColorClouds", "blue, not at all", 8),
        ("ColorClouds", "green, confidence 4", 7),
        ("ColorClouds", "R 2", 1),
        ("ColorClouds", "green", None),
        ("ColorClouds", "green 2.4", None),
        ("AIASSampling", "stop", 3),
        ("AIASSampling", "I will sample 2 next", 1),
        ("AIASSampling", "There are 3 of them", None),
        ("RoleChoice", "The bottom player should.", 1),
    ],
)
def test_a_reply_names_one_action_or_none(env_id, reply, action):
    assert read_reply(questions_of(env_id), reply) == action


def test_a_word_inside_another_is_not_named():
    questions = questions_of("Gabor", task="A")
    replies = ["anti-clockwise, very", "counter-clockwise, very", "counter clockwise, very", "clockwise, very"]
    assert [read_reply(questions, each) for each in replies] == [3, None, None, 7]
    assert read_reply(questions_of("AIASSampling", n_categories=12), "sample 12") == 11


@pytest.mark.parametrize("env_id", IN_WORDS)
@given(st.data())
def test_every_action_in_words_reads_back(env_id, data):
    questions = questions_of(env_id)
    action = data.draw(st.integers(0, np.prod([len(each.options) for each in questions]) - 1))
    assert read_reply(questions, action_in_words(questions, action)) == action


@pytest.mark.parametrize("env_id", IN_WORDS)
def test_ansi_is_the_trial_in_the_prompt(env_id):
    single, batch = (make(f"cogzoo/{env_id}-v0", render_mode="ansi") for make in (gymnasium.make, gymnasium.make_vec))
    observation, _ = single.reset(seed=3)
    batch.reset(seed=3)
    assert batch.render() == (single.render(),)
    assert single.render().startswith(single.unwrapped.task.describe(observation))


def test_zombie_escape_has_no_words():
    with pytest.raises(ValueError, match="in words"):
        run("ZombieEscape", [from_text(str)], 1)


def test_commands_say_how_few_episodes_were_played_and_where_an_agent_failed():
    Path("mine.py").write_text(
        "from cogzoo.agents import from_function, from_text\n"
        "mute, red = from_text(lambda prompt: 'hm'), from_text(lambda prompt: 'red')\n"
        "broken = from_function(lambda observation: 1 // 0)\n"
    )
    (row,) = cogzoo_rows("eval", "Urn", "--agent", "mine:mute", "--episodes", 5)
    assert (row["episodes"], row["unanswered"], row["mean_return"]) == (5, 5, None)
    rows = cogzoo_rows(
        "bench", "scores", "--track", "urn", "--episodes", 7, "--agent", "mine:mute", "--agent", "mine:red"
    )
    assert {row["episodes"] for row in rows} == {7}
    assert {row["agent"]: row["unanswered"] for row in rows if "unanswered" in row} == {"mine:mute (yours)": 7}
    done = cogzoo("eval", "Urn", "--agent", "mine:broken", check=False)
    assert re.fullmatch(r"Error: .*mine.py, line 3.*ZeroDivisionError.*\n", done.stderr)

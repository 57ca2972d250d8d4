"""Checks of the agents and the texts that a task declares."""

from cogzoo.agents import play
from cogzoo.agents.catalog import agent_names
from cogzoo.agents.loop import seat
from cogzoo.compiled import Array
from cogzoo.conformance.case import Case, assert_same, require
from cogzoo.envs import make_batch
from cogzoo.randomness import derive_seeds


def each_action_has_a_label(case: Case) -> None:
    task = make_batch(case.env_id, 1, **case.env_args).task
    require(len(task.action_labels()) == task.n_actions, f"There are not {task.n_actions} labels.")
    require(all(isinstance(page, str) for page in task.instructions()), "The instructions are no list of texts.")


def agents_play_the_same_alone_as_in_a_batch(case: Case) -> None:
    """Named agents are made for the task's default settings, so they are checked on those."""

    def last_row(name: str, seeds: Array) -> list[tuple[Array, Array]]:
        env = make_batch(case.env_id, len(seeds))
        steps = play(env, seat(env, [name]), seeds, episodes=2)
        return [(step.actions[-1], step.rewards[-1]) for step in steps if step.counted[-1]]

    seeds = derive_seeds(0, "evaluation", 3)
    for name in agent_names(make_batch(case.env_id, 1).task):
        assert_same(last_row(name, seeds), last_row(name, seeds[2:]))


CHECKS = [each_action_has_a_label, agents_play_the_same_alone_as_in_a_batch]

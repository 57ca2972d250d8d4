"""Checks of the agents and the texts that a task declares."""

from itertools import islice

import numpy as np

from cogzoo.agents import play
from cogzoo.agents.catalog import agent_names, declared_model
from cogzoo.agents.loop import seat
from cogzoo.compiled import Array
from cogzoo.conformance.case import Case, assert_same, require
from cogzoo.envs import make_batch
from cogzoo.models import ChoiceModel
from cogzoo.randomness import derive_seeds
from cogzoo.registry import declaration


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


def models_that_learn_change_their_memory(case: Case) -> None:
    env = make_batch(case.env_id, 16, **case.env_args)
    for name in declaration(case.env_id).models:
        model_class = declared_model(name, declaration(case.env_id))
        if model_class and issubclass(model_class, ChoiceModel) and model_class.learn is not ChoiceModel.learn:
            model, changed = model_class(), False
            for step in islice(play(env, seat(env, ["random"]), derive_seeds(0, "evaluation", 16), episodes=50), 200):
                first, memory = (model.initial_memory(16, env.task.n_actions) for _ in range(2))
                model.apply_learning(memory, step.observations[:, 0], step.actions[:, 0], step.rewards)
                changed = changed or not np.array_equal(first, memory)
            require(changed, f"{model_class.__name__}.learn must change the memory in place, or return the new one.")


CHECKS = [each_action_has_a_label, models_that_learn_change_their_memory, agents_play_the_same_alone_as_in_a_batch]

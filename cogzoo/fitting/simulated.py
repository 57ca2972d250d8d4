"""Simulated participants with known parameters, in the same tables as real ones."""

from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from cogzoo.agents import play, run
from cogzoo.agents.human_models import model_agent
from cogzoo.agents.observers import ObserverAgent
from cogzoo.compiled import Array
from cogzoo.data.datasets import Dataset
from cogzoo.envs import make_batch
from cogzoo.envs.categorization import decode
from cogzoo.envs.zombie_escape.conditions import FORMAL
from cogzoo.fitting.response_tables import task_of
from cogzoo.fitting.runs import model_class
from cogzoo.fitting.space import BOUNDARIES, Space, free_parameters
from cogzoo.models import Observer
from cogzoo.randomness import derive_seeds

_TRIALS = {"color-clouds": 480, "gabor": 3240, "urn": 400}
_SPREAD = 0.2  # true values lie this far either side of a typical one, as a share of the search range
_TYPICAL = {"choice_noise": 0.05}


def respond(
    model: Observer, kind: str, trials: pd.DataFrame, seed: int, repeats: int = 1
) -> tuple[Array, Array, Array]:
    """Choices, confidence and steps, each (repeats, trials), from the agent that plays this model."""
    task = task_of(kind, trials)
    agent = ObserverAgent(task, [model])
    agent.reset(derive_seeds(seed, "fitting", repeats * len(trials)))
    actions = agent.act(np.tile(task.show(trials), (repeats, 1))).reshape(repeats, -1)
    return *decode(actions), agent.steps.reshape(repeats, -1)


def simulated_people(
    model: str, kind: str, count: int, trials: int | None, seed: int
) -> tuple[Dataset, list[dict[str, float]]]:
    """The data, and each participant's true parameters."""
    found = model_class(model, kind)
    space = Space(found, [name for name in free_parameters(found, kind) if name not in (*BOUNDARIES, "lapse")])
    tables, truths = [], []
    for index, own_seed in enumerate(derive_seeds(seed, "fitting", count).tolist()):
        random = np.random.default_rng(own_seed)
        centre = space.point(_TYPICAL).clip(_SPREAD + 0.01, 0.99 - _SPREAD)
        parameters = space.parameters(centre + random.uniform(-_SPREAD, _SPREAD, len(space)))
        if kind == "zombie-escape":
            table = _dyad(partial(model_agent, name=model, **parameters), own_seed)
        else:
            parameters["lapse"] = random.uniform(0.01, 0.15)
            seeds = derive_seeds(own_seed, "fitting", trials or _TRIALS[kind])
            if kind == "urn":
                table = _urn_trials(partial(model_agent, name=model, **parameters), seeds)
            else:
                table, parameters = _observer_trials(found, parameters, kind, seeds, random)
        tables.append(table.assign(participant=str(index + 1)))
        truths.append(parameters)
    return Dataset(kind, f"simulated-{model}", pd.concat(tables, ignore_index=True)), truths


def _dyad(agent: Any, seed: int) -> pd.DataFrame:
    played = pd.DataFrame(run("RoleChoice", [agent], len(FORMAL), seed, purpose="fitting").trials)
    played = played.sort_values("episode", kind="stable")
    columns = {
        "condition": (played["condition_index"] + 1).astype(str),
        "trial": played.groupby("episode").cumcount() + 1,
    }
    return played[["baiter", "intended_baiter", "success", "margin"]].assign(**columns)


def _urn_trials(agent: Any, seeds: Array) -> pd.DataFrame:
    env = make_batch("Urn", len(seeds))
    step = next(play(env, [agent(env.task)], seeds))
    return pd.DataFrame(env.task.columns(step.observations[:, 0]) | {"choice": step.actions[:, 0]})  # type: ignore[attr-defined]


def _observer_trials(
    found: Any, parameters: dict[str, float], kind: str, seeds: Array, random: Any
) -> tuple[pd.DataFrame, dict]:
    """The boundaries are drawn so that every level of confidence gets used."""
    settings: dict[str, Any] = {"sensory_noise": False} if kind == "gabor" else {"configuration": [1, 2, 3, 4]}
    env = make_batch("Gabor" if kind == "gabor" else "ColorClouds", len(seeds), **settings)
    observations = env.reset(seed=seeds)[0]
    agent = ObserverAgent(env.task, [found(**parameters)])  # type: ignore[arg-type]
    agent.reset(seeds)
    agent.act(observations)
    boundaries = np.quantile(agent.confidence, random.uniform([0.15, 0.4, 0.65], [0.35, 0.6, 0.85]))
    parameters = parameters | dict(zip(BOUNDARIES, boundaries.tolist(), strict=True))
    table = pd.DataFrame(agent.task.columns(observations))
    choice, confidence, _ = respond(found(**parameters), kind, table, int(seeds[0]))
    return table.assign(choice=choice[0], confidence=confidence[0]), parameters

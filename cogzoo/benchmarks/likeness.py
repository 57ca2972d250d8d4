"""How well an agent's choices and confidence predict real participants' held-out trials."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from cogzoo.agents import make_agent
from cogzoo.agents.fit_file import Fits
from cogzoo.agents.loop import play, seat
from cogzoo.benchmarks.protocol import ALGORITHMS, TRACKS, TRAINING_SEEDS, baseline
from cogzoo.benchmarks.scores import resampled
from cogzoo.compiled import Array
from cogzoo.envs import make_batch
from cogzoo.envs.categorization import encode
from cogzoo.fitting import Dataset
from cogzoo.fitting.observers import best_lapse
from cogzoo.fitting.runs import SOURCE_MODELS, fold_masks
from cogzoo.randomness import derive_seeds
from cogzoo.support.plotting import draw_bars, new_figure
from cogzoo.support.report import Section

FOLDS = 5
_REPEATS = 60  # times that an agent answers each trial


def held_out_log_likelihood(env_id: str, agent: Any, trials: pd.DataFrame, seed: int) -> float:
    """The agent is taken as it is. Only a lapse rate is fitted, in each fold."""
    env = make_batch(env_id, len(trials), trials=trials)
    responses = encode(trials["choice"], trials["confidence"]).to_numpy()
    seeds, everyone = derive_seeds(seed, "evaluation", len(trials)), {"trial_index": np.arange(len(trials))}
    p = np.mean(
        [
            step.actions[:, 0] == responses
            for step in play(env, seat(env, [agent]), seeds, _REPEATS, lambda _: everyone)
        ],
        axis=0,
    )
    chance, total = 1 / env.task.n_actions, 0.0
    for held_out in fold_masks(np.arange(len(trials)), FOLDS, seed):
        lapse = best_lapse(p[~held_out], chance, (1e-4, 1.0))
        total += np.log((1 - lapse) * p[held_out] + lapse * chance).sum()
    return total


def likeness_section(
    data: Dataset, fit: Callable[[str], Fits], own_agents: Sequence[str], policies: Path, seed: int
) -> Section:
    people, env_id = dict(data.participants()), TRACKS[data.task].env_id
    counts = [len(trials) for trials in people.values()]

    def as_it_is(agent: Any) -> Array:
        return np.column_stack(
            [[held_out_log_likelihood(env_id, agent, trials, seed) for trials in people.values()], counts]
        )

    runs = {
        model: [np.column_stack([[each["cv_log_likelihood"] for each in fit(model).participants], counts])]
        for model in SOURCE_MODELS[data.task]
    }
    for algo in ALGORITHMS:  # PPO and A2C learn a distribution over actions; DQN's scores are not one
        paths = [baseline(policies, data.task, algo, each) for each in TRAINING_SEEDS]
        runs[algo] = [
            as_it_is(lambda task, path=path, algo=algo: make_agent(path, task, sample=algo != "dqn")) for path in paths
        ]
    runs |= {agent: [as_it_is(agent)] for agent in ("optimal", *own_agents)}
    chance, rows = -np.log(make_batch(env_id, 1).task.n_actions), []
    for name, each in runs.items():
        score, draws = resampled(each, seed)
        low, high = np.percentile(draws - chance, [2.5, 97.5])
        rows.append(
            {
                "agent": name,
                "log_likelihood_a_trial": score,
                "above_chance": score - chance,
                "ci_low": low,
                "ci_high": high,
            }
        )
    table = pd.DataFrame(rows).sort_values("above_chance", ascending=False)
    figure = new_figure(7, 0.9 + 0.27 * len(rows))
    axes = draw_bars(figure.subplots(), table["agent"], table["above_chance"], table["ci_low"], table["ci_high"])
    axes.set(xlabel="Held-out log-likelihood above chance (nats a trial)", title=data.task)
    text = (
        f"{FOLDS}-fold cross-validation on {len(people)} participants. "
        "Models are refitted in each fold; other agents get only a lapse rate."
    )
    return Section(f"Likeness to people: {data.task}", text, table.to_dict("records"), figure, f"likeness-{data.task}")

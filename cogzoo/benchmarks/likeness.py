"""How well an agent's choices and confidence predict real participants' held-out trials."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import cast

import numpy as np
import pandas as pd

from cogzoo.agents import make_agent
from cogzoo.agents.catalog import AgentSpec
from cogzoo.agents.fit_file import Fits
from cogzoo.agents.loop import constantly, play, seat
from cogzoo.benchmarks.protocol import ALGORITHMS, TRAINING_SEEDS, baseline
from cogzoo.benchmarks.resampling import resampled
from cogzoo.compiled import Array
from cogzoo.data.layout import layout_of
from cogzoo.envs import make_batch
from cogzoo.fitting import Dataset, load
from cogzoo.fitting.categorization.report import best_lapse
from cogzoo.fitting.problem import compared_models, fold_masks
from cogzoo.randomness import derive_seeds
from cogzoo.registry import Track, declaration
from cogzoo.support.plotting import draw_bars, new_figure
from cogzoo.support.report import Section

FOLDS = 5
_REPEATS = 60  # times that an agent answers each trial


def accuracy_of_people(track: Track) -> Array:
    """(participants, 2): right choices and trials. With no true category, a choice scores its true posterior."""
    data, totals = load(track.data or track.name), []
    layout = layout_of(declaration(data.task))
    for _, trials in data.participants():
        right = cast(Array, layout.chances_of_being_right(trials))[np.arange(len(trials)), trials["choice"]]
        totals.append([right.sum(), len(trials)])
    return np.array(totals)


def held_out_log_likelihood(env_id: str, agent: AgentSpec, trials: pd.DataFrame, seed: int) -> float:
    """The agent is taken as it is. Only a lapse rate is fitted, in each fold."""
    env = make_batch(env_id, len(trials), trials=trials)
    responses, _ = layout_of(declaration(env_id)).responses(trials)
    seeds, everyone = derive_seeds(seed, "evaluation", len(trials)), {"trial_index": np.arange(len(trials))}
    p = np.mean(
        [
            (step.actions[:, 0] == responses) & ~step.unanswered
            for step in play(env, seat(env, [agent]), seeds, _REPEATS, constantly(everyone))
        ],
        axis=0,
    )
    chance, total = 1 / env.task.n_actions, 0.0
    for held_out in fold_masks(np.arange(len(trials)), FOLDS, seed):
        lapse = best_lapse(p[~held_out], chance, (1e-4, 1.0))
        total += np.log((1 - lapse) * p[held_out] + lapse * chance).sum()
    return total


def likeness_section(
    track: Track, data: Dataset, fit: Callable[[str], Fits], own_agents: Sequence[str], policies: Path, seed: int
) -> Section:
    people, env_id = dict(data.participants()), track.env_id
    counts = [len(trials) for trials in people.values()]

    def as_it_is(agent: AgentSpec) -> Array:
        return np.column_stack(
            [[held_out_log_likelihood(env_id, agent, trials, seed) for trials in people.values()], counts]
        )

    runs = {
        model: [
            np.column_stack([np.array([each["cv_log_likelihood"] for each in fit(model).participants], float), counts])
        ]
        for model in compared_models(declaration(data.task))
    }
    for algo in ALGORITHMS:  # PPO and A2C learn a distribution over actions; DQN's scores are not one
        paths = [baseline(policies, track.name, algo, each) for each in TRAINING_SEEDS]
        runs[algo] = [as_it_is(partial(make_agent, path, sample=algo != "dqn")) for path in paths]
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
    axes.set(xlabel="Held-out log-likelihood above chance (nats per trial)", title=data.task)
    text = (
        f"{FOLDS}-fold cross-validation on {len(people)} participants. "
        "Models are refitted in each fold; other agents get only a lapse rate."
    )
    return Section(f"Likeness to people: {data.task}", text, table.to_dict("records"), figure, f"likeness-{data.task}")

"""The default `versus`: agents meet the trials that each person met."""

import zlib
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from cogzoo.agents import make_agent
from cogzoo.agents.fit_file import load_fits
from cogzoo.agents.loop import constantly, play
from cogzoo.benchmarks.versus.replays import Sessions, read_replays
from cogzoo.benchmarks.versus.request import GROUP, PARTICIPANTS, Comparison, Request, set_apart, with_groups
from cogzoo.compiled import Array
from cogzoo.data.datasets import Dataset, load
from cogzoo.data.layout import Layout, flags, layout_of
from cogzoo.envs import make_batch
from cogzoo.fitting import Settings
from cogzoo.fitting.problem import Problem
from cogzoo.randomness import derive_seeds, keys
from cogzoo.registry import declaration
from cogzoo.support.notices import notify

REPEATS = 10  # times that an agent answers each trial of a table
_MEASURES = {
    "accuracy": "The share of right choices.",
    "return": "The mean reward of an episode.",
    "confidence": "The mean rating.",
    "agreement": "The share of a participant's choices that the agent makes too, after the same history.",
}


def compare(request: Request) -> Comparison:
    if request.partners:
        raise ValueError(f"{request.data.task} has no partners, so leave out --partner.")
    agents = request.agents or [name for name in ("optimal",) if name in declaration(request.data.task).agents]
    request, trials = request._replace(agents=agents or ["random"]), with_groups(request.data.trials)
    people = trials["participant"].map(lambda name: (name,))
    counted, kept_apart = set_apart(trials, people, request.dropouts, flags(trials, "practice"))
    parts = []
    for group, rows in trials.groupby(GROUP, sort=False):
        if counted[rows.index].any():
            for player, scores in _scores(request, rows, counted[rows.index]):
                parts.append(scores.assign(player=player, **dict(zip(GROUP, group, strict=True))))
    scores = pd.concat(parts, ignore_index=True).rename(columns={"participant": "unit"})
    if "accuracy" in scores and "steps" in scores and scores["steps"].max() == 1:
        scores = scores.drop(columns="return")
    text = "Each agent met the trials that each participant met."
    measures = {name: about for name, about in _MEASURES.items() if name in scores}
    return Comparison(text, scores, measures, kept_apart, trials[[*GROUP, "participant"]].drop_duplicates())


def _scores(request: Request, trials: pd.DataFrame, counted: pd.Series) -> Iterator[tuple[str, pd.DataFrame]]:
    if "replay" not in trials:
        yield from _from_table(request, replace(request.data, trials=request.data.trials.loc[counted.index[counted]]))
        return
    for _, replays in read_replays(trials).groupby("settings", sort=False):
        rows, own = trials.loc[replays.index], counted[replays.index]
        if replays["seed"].notna().all():
            yield from _from_replays(request, rows, Sessions(rows, replays, request.env_args), own)
        elif own.any():
            listed = rows[own].replace("", np.nan).dropna(axis=1, how="all")  # another block may have more columns
            env_args = replays["env_args"].iloc[0] | dict(request.env_args)
            yield from _from_table(request._replace(env_args=env_args), load(listed, request.data.task))


def _from_replays(
    request: Request, trials: pd.DataFrame, sessions: Sessions, counted: pd.Series
) -> Iterator[tuple[str, pd.DataFrame]]:
    people, by_episode = (
        sessions.people(),
        trials.assign(counted=counted).set_index(sessions.episode_of).groupby(level=[0, 1, 2]),
    )
    for stored, replayed in (("reward", "return"), ("correct", "accuracy")):
        if stored in trials and replayed in people:
            then = pd.to_numeric(by_episode[stored].agg("sum" if stored == "reward" else "mean")).reindex(people.index)
            if not np.allclose(then, people[replayed], atol=1e-4):
                raise ValueError(f"These sessions do not replay to their column {stored}. Has the task changed since?")
    wanted = by_episode["counted"].all()
    kept = people.index[wanted.reindex(people.index)]
    if broken := int(by_episode["counted"].any().sum()) - len(kept):
        notify(f"Left out {broken} episode(s) that are unfinished, or have a flagged step.")
    yield PARTICIPANTS, people.loc[kept].reset_index()
    for agent in request.agents:
        scores = sessions.agent(_own_fits(agent, request.data)).loc[kept]
        _report_silence(agent, scores["return"].isna())
        yield agent, scores.reset_index()


def _own_fits(agent: str, data: Dataset) -> dict[str, str]:
    """A fit to these very data meets each participant with their own parameters."""
    specs = dict.fromkeys(data.trials["participant"], agent)
    if agent.lower().endswith(".json") and Path(agent).is_file():
        fits = load_fits(Path(agent))
        if Path(fits.data).resolve() == Path(data.name).resolve():
            specs |= {
                each["participant"]: f"{agent}(participant={each['participant']!r})" for each in fits.participants
            }
    return specs


def _report_silence(agent: str, unanswered: pd.Series) -> None:
    if unanswered.any():
        notify(f"{agent}: left out {unanswered.sum()} of {len(unanswered)} episodes, whose reply names no action.")


def _from_table(request: Request, data: Dataset) -> Iterator[tuple[str, pd.DataFrame]]:
    layout = layout_of(declaration(data.task))
    for _, trials in data.participants():
        given, _ = layout.responses(trials)
        yield PARTICIPANTS, _table_scores(layout, trials, given[None]).drop(columns="agreement")
    for agent in request.agents:
        if layout.replay_args(data.trials.head(1), request.env_args) is None:
            responses = _predicted(request, agent, data)
        else:
            specs = _own_fits(agent, request.data)
            responses = (_played(request, specs[who], layout, trials) for who, trials in data.participants())
        pairs = zip(data.participants(), responses, strict=True)
        scores = pd.concat(_table_scores(layout, trials, own) for (_, trials), own in pairs)
        _report_silence(agent, scores["agreement"].isna())
        yield agent, scores


def _played(request: Request, spec: str, layout: Layout, trials: pd.DataFrame) -> Array:
    """(repeats, trials) responses, with -1 for none."""
    env_args = layout.replay_args(trials, request.env_args) or {}
    env = make_batch(layout.declared.env_id, len(trials), trials=trials, **env_args)
    # With the same noise for everyone, an interval over participants would not see it.
    own_salt = zlib.crc32(str(trials["participant"].iloc[0]).encode())
    agent, seeds = make_agent(spec, env.task), keys(derive_seeds(request.seed, "evaluation", len(trials)), own_salt)
    repeats = 1 if agent.may_abstain else REPEATS  # one that answers in words is costly
    steps = play(env, [agent], seeds, repeats, constantly({"trial_index": np.arange(len(trials))}))
    return np.array([np.where(step.unanswered, -1, step.actions[:, 0]) for step in steps])


def _predicted(request: Request, model: str, data: Dataset) -> Iterator[Array]:
    models = declaration(data.task).models
    if model not in models:
        advice = (
            f"Name a model as the agent, which is then fitted to each person: {', '.join(models)}." if models else ""
        )
        raise ValueError(f"This table does not hold what each trial showed, so {model} cannot meet it. {advice}")
    notify(f"This table does not hold what each trial showed, so {model} predicts it from its fit to each person.")
    fitted = {each["participant"]: each["params"] for each in request.fit(model, data).participants}
    problem = Problem.of(model, data.task, Settings(seed=request.seed))
    for who, trials in data.participants():
        responses, _ = problem.likelihood(trials).predict(fitted[who], REPEATS)
        yield responses.reshape(-1, len(trials))


def _table_scores(layout: Layout, trials: pd.DataFrame, responses: Array) -> pd.DataFrame:
    """A row for each trial, with the mean over the repeats."""
    own_choice = next(iter(layout.response_columns(trials, layout.responses(trials)[0]).values()))
    choice, *ratings = layout.response_columns(trials, responses.clip(0)).values()
    scores = {"agreement": choice == own_choice} | ({"confidence": ratings[0]} if ratings else {})
    if (chances := layout.chances_of_being_right(trials)) is not None:
        scores["accuracy"] = chances[np.arange(len(trials)), choice]
    means = {name: np.where(responses < 0, np.nan, values).mean(0) for name, values in scores.items()}
    return pd.DataFrame(means).assign(participant=trials["participant"].iloc[0])

"""One score table for RL agents, models of people, and people."""

import logging
import math
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np

from cogzoo.agents.catalog import AgentSpec, runs_of
from cogzoo.agents.loop import play, run, seat
from cogzoo.benchmarks.protocol import ALGORITHMS, TRAINING_SEEDS, baseline
from cogzoo.benchmarks.resampling import grouped, resampled
from cogzoo.compiled import Array
from cogzoo.envs import make_batch
from cogzoo.registry import Track, declaration, resolve
from cogzoo.support.notices import notify
from cogzoo.support.plotting import BLUE, GREEN, GREY, PURPLE, RED, draw_bars, new_figure
from cogzoo.support.report import Section
from cogzoo.support.rows import Row
from cogzoo.support.workers import Workers

_COLOURS = {"reference": GREY, "model": GREEN, "rl": BLUE, "people": RED, "yours": PURPLE}


class Entry(NamedTuple):
    """One row of a track's table."""

    label: str
    kind: str


class Measured(NamedTuple):
    groups: Array  # from `grouped`
    unanswered: int = 0


def measure(track: Track, agent: AgentSpec, seed: int) -> Measured:
    outcome = run(track.env_id, [agent], track.episodes, seed, track.env_args)
    return Measured(grouped(outcome, track.metric), int(np.isnan(outcome.returns).sum()))


def tracks_for(agent: AgentSpec, tracks: Sequence[Track]) -> list[Track]:
    """Those that a user's agent can be made for and takes a step in."""
    playable, errors = [], []
    for track in tracks:
        env = make_batch(track.env_id, 2, **track.env_args)
        try:
            next(play(env, seat(env, [agent]), np.arange(2, dtype=np.uint64)))
            playable.append(track)
        except (ValueError, IndexError, AttributeError, TypeError) as error:
            errors.append(error)
    if not playable:
        raise errors[0]
    return playable


def score_sections(
    tracks: Sequence[Track],
    own_agents: Sequence[str],
    policies: Path,
    seed: int,
    workers: Workers,
    update: Callable[..., None],
) -> list[Section]:
    playable = {agent: tracks_for(agent, tracks) for agent in own_agents}
    for agent, theirs in playable.items():
        logging.getLogger("cogzoo").info("%s plays: %s", agent, ", ".join(track.name for track in theirs))
    jobs = [
        (track, entry, agent)
        for track in tracks
        for entry, agents in _entries(track, [each for each in own_agents if track in playable[each]], policies).items()
        for agent in agents
    ]
    results = workers.gather([partial(measure, track, agent, seed) for track, _, agent in jobs], update)
    runs: dict[str, dict[Entry, list[Measured]]] = {track.name: {} for track in tracks}
    for (track, entry, _), result in zip(jobs, results, strict=True):
        runs[track.name].setdefault(entry, []).append(result)
    for track in (each for each in tracks if each.people):
        try:
            runs[track.name][Entry("people", "people")] = [Measured(resolve(track.people)(track))]
        except (OSError, ImportError) as error:
            notify(f"No score for people in {track.name}. {error}")
    return [_section(track, runs[track.name], seed) for track in tracks]


def _entries(track: Track, own_agents: Sequence[str], policies: Path) -> dict[Entry, Sequence[AgentSpec]]:
    optimal = ["optimal"] if "optimal" in declaration(track.env_id).agents else []
    entries: dict[Entry, Sequence[AgentSpec]] = {
        Entry(name, "reference"): [name] for name in ("random", *optimal, *track.references)
    }
    entries |= {Entry(label, "model"): [agent] for label, agent in track.models.items()}
    for algo in ALGORITHMS:
        paths = [baseline(policies, track.name, algo, seed) for seed in TRAINING_SEEDS]
        if any(path.exists() for path in paths):
            entries[Entry(algo, "rl")] = paths
    return entries | {Entry(f"{agent} (yours)", "yours"): runs_of(agent) for agent in own_agents}


def _section(track: Track, runs: dict[Entry, list[Measured]], seed: int) -> Section:
    scores = {entry: resampled([one.groups for one in each], seed) for entry, each in runs.items()}
    floor, top = scores[Entry("random", "reference")], Entry("optimal", "reference")
    if top not in scores:
        top = max(
            (entry for entry in scores if entry.kind not in ("yours", "people")), key=lambda entry: scores[entry].score
        )
    ceiling, rows = scores[top], []
    has_scale = ceiling.score > floor.score
    for entry, own in scores.items():
        row: Row = {"agent": entry.label, "kind": entry.kind, "score": own.score}
        row |= {"normalised": None, "ci_low": None, "ci_high": None, "runs": len(runs[entry])}
        if entry.kind != "people":
            row["episodes"] = track.episodes
        if unanswered := sum(each.unanswered for each in runs[entry]):
            row["unanswered"] = unanswered
        if has_scale:
            row["normalised"] = (own.score - floor.score) / (ceiling.score - floor.score)
        if has_scale and len(runs[entry][0].groups) > 1 and not math.isnan(own.score):
            # People met other trials than the agents did, so theirs cannot be paired.
            low, high = (floor.score, ceiling.score) if entry.kind == "people" else (floor.draws, ceiling.draws)
            if np.all(high > low):  # with few episodes, a resample may leave no scale
                row["ci_low"], row["ci_high"] = np.nanpercentile((own.draws - low) / (high - low), [2.5, 97.5])
        rows.append(row)
    rows.sort(key=lambda row: -np.nan_to_num(row["score"], nan=-np.inf))
    figure = new_figure(7, 0.9 + 0.27 * len(rows))
    names, values, lows, highs = (
        [row[name] for row in rows] for name in ("agent", "normalised" if has_scale else "score", "ci_low", "ci_high")
    )
    axes = draw_bars(figure.subplots(), names, values, lows, highs, [_COLOURS[row["kind"]] for row in rows])
    scale = f"Normalised score (0 is random, 1 is {top.label})" if has_scale else track.description.capitalize()
    axes.set(xlabel=scale, title=track.name)
    text = f"The score is the {track.description}, over {track.episodes:,} episodes. {track.note}".strip()
    if top.label != "optimal":
        text += (
            f" The task has no `optimal`, so 1 is {top.label}, its best agent."
            if has_scale
            else " No agent of the task's beats `random`, so scores are not normalised."
        )
    return Section(track.name, text, rows, figure, track.name.replace("/", "-"))

"""One score table for RL agents, models of people, and people."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from scipy.stats import trim_mean

from cogzoo.agents.loop import play, run, seat
from cogzoo.benchmarks.protocol import ALGORITHMS, TRACKS, TRAINING_SEEDS, Track, baseline
from cogzoo.benchmarks.role_analysis import PUBLISHED
from cogzoo.compiled import Array
from cogzoo.envs import make_batch
from cogzoo.envs.categorization import stimuli
from cogzoo.fitting import load
from cogzoo.fitting.response_tables import task_of
from cogzoo.support.plotting import BLUE, GREEN, GREY, PURPLE, RED, draw_bars, new_figure
from cogzoo.support.report import Section
from cogzoo.support.rows import Row
from cogzoo.support.workers import Workers

_RESAMPLES = 2000
_GROUPS = 100  # episodes are pooled into this many groups before resampling
_COLOURS = {"reference": GREY, "model": GREEN, "rl": BLUE, "people": RED, "yours": PURPLE}
_MEASURES = {"success": "share of trials won", "return": "mean return", "p_correct": "expected accuracy"}


def measure(track: Track, agent: Any, seed: int) -> Array:
    """(groups, 2): the measure's total and count in each group of episodes."""
    outcome = run(track.env_id, [agent], track.episodes, seed, track.env_args)
    if track.measure == "return":
        episodes, values = np.arange(track.episodes), outcome.returns
    else:
        episodes, values = outcome.trials["episode"], outcome.trials[track.measure]
    groups = episodes * _GROUPS // track.episodes
    return np.column_stack([np.bincount(groups, values), np.bincount(groups)])


def resampled(runs: Sequence[Array], seed: int) -> tuple[float, Array]:
    """The interquartile mean over runs of their scores, and its bootstrap over both runs and episodes.

    The same seed resamples the same episodes for every agent, so that comparisons stay paired.
    """
    random, parts = np.random.default_rng(seed), np.array(runs)
    draws = random.multinomial(parts.shape[1], [1 / parts.shape[1]] * parts.shape[1], _RESAMPLES)
    scores = (draws @ parts[:, :, 0].T) / (draws @ parts[:, :, 1].T)
    scores = np.take_along_axis(scores, random.integers(len(parts), size=scores.shape), 1)
    return float(trim_mean(parts[:, :, 0].sum(1) / parts[:, :, 1].sum(1), 0.25)), trim_mean(scores, 0.25, axis=1)


def _people(name: str, note: Callable[[str], None]) -> Array | None:
    """(participants, 2), as `measure` gives for agents."""
    if name == "zombie-escape":
        return np.array([[PUBLISHED["successes a condition"], PUBLISHED["trials a condition"]]])
    if name not in ("color-clouds", "gabor"):
        return None
    try:
        data = load(name)
    except (OSError, ImportError) as error:
        note(f"No score for people in {name}. {error}")
        return None
    totals = []
    for _, trials in data.participants():
        if "category" in trials:
            right = trials["choice"] == trials["category"]
        else:  # no true category was kept, so a choice scores its true posterior
            task = task_of(name, trials)
            likelihoods = np.exp(stimuli.log_likelihoods(task.cells, *task.read(task.show(trials))))
            right = likelihoods[np.arange(len(trials)), trials["choice"]] / likelihoods.sum(1)
        totals.append([right.sum(), len(trials)])
    return np.array(totals)


def tracks_for(agent: str, tracks: Sequence[str]) -> list[str]:
    """Those that a user's agent can be made for and takes a step in."""
    playable, errors = [], []
    for name in tracks:
        env = make_batch(TRACKS[name].env_id, 2, **TRACKS[name].env_args)
        try:
            next(play(env, seat(env, [agent]), np.arange(2, dtype=np.uint64)))
            playable.append(name)
        except (ValueError, IndexError, AttributeError, TypeError) as error:
            errors.append(error)
    if not playable:
        raise errors[0]
    return playable


def score_sections(
    tracks: Sequence[str],
    own_agents: Sequence[str],
    policies: Path,
    seed: int,
    workers: Workers,
    update: Callable,
    note: Callable,
) -> list[Section]:
    entries: list[tuple[str, str, str, Any]] = []  # track, row, kind, agent
    playable = {agent: tracks_for(agent, tracks) for agent in own_agents}
    for agent, names in playable.items():
        note(f"{agent} plays: {', '.join(names)}")
    for name in tracks:
        entries += [(name, agent, "reference", agent) for agent in ("random", "optimal")]
        entries += [
            (name, agent.replace("(participant='any')", " (fitted)"), "model", agent) for agent in TRACKS[name].models
        ]
        entries += [
            (name, algo, "rl", baseline(policies, name, algo, each)) for algo in ALGORITHMS for each in TRAINING_SEEDS
        ]
        entries += [(name, agent + " (yours)", "yours", agent) for agent in own_agents if name in playable[agent]]
    results = workers.gather([partial(measure, TRACKS[name], agent, seed) for name, _, _, agent in entries], update)
    sections = []
    for name in tracks:
        runs: dict[tuple[str, str], list[Array]] = {}
        for (track, label, kind, _), result in zip(entries, results, strict=True):
            if track == name:
                runs.setdefault((label, "reference" if label == "dash" else kind), []).append(result)
        if (people := _people(name, note)) is not None:
            runs["people", "people"] = [people]
        sections.append(_section(name, runs, seed))
    return sections


def _section(name: str, runs: dict[tuple[str, str], list[Array]], seed: int) -> Section:
    scores = {key: resampled(each, seed) for key, each in runs.items()}
    floor, ceiling = scores["random", "reference"], scores["optimal", "reference"]
    rows: list[Row] = []
    for (label, kind), (score, draws) in scores.items():
        # People met other trials than the agents did, so theirs cannot be paired.
        low, high = (floor[0], ceiling[0]) if kind == "people" else (floor[1], ceiling[1])
        interval = (
            np.percentile((draws - low) / (high - low), [2.5, 97.5]) if len(runs[label, kind][0]) > 1 else [None, None]
        )
        normalised = (score - floor[0]) / (ceiling[0] - floor[0])
        rows.append(
            {
                "agent": label,
                "kind": kind,
                "score": score,
                "normalised": normalised,
                "ci_low": interval[0],
                "ci_high": interval[1],
                "runs": len(runs[label, kind]),
            }
        )
    rows.sort(key=lambda row: -row["score"])
    figure = new_figure(7, 0.9 + 0.27 * len(rows))
    columns = ([row[column] for row in rows] for column in ("agent", "normalised", "ci_low", "ci_high"))
    axes = draw_bars(figure.subplots(), *columns, colours=[_COLOURS[row["kind"]] for row in rows])  # type: ignore[misc]
    axes.set(xlabel="Normalised score (0 is random, 1 is optimal or best known)", title=name)
    text = f"The score is the {_MEASURES[TRACKS[name].measure]}."
    if name == "zombie-escape":
        text += " People's is the published summary, to which the simulated players were calibrated."
    return Section(name, text, rows, figure, name)

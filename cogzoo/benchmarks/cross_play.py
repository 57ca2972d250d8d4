"""Zombie Escape with a partner whom one has never met."""

from collections.abc import Callable, Hashable, Sequence
from functools import partial
from itertools import combinations_with_replacement
from pathlib import Path

import numpy as np

from cogzoo.agents import run
from cogzoo.agents.catalog import AgentSpec
from cogzoo.agents.zombie_escape.strangers import TEST_PEOPLE, TEST_SCRIPTS, unseen_conditions
from cogzoo.benchmarks.protocol import baseline
from cogzoo.benchmarks.resampling import resampled
from cogzoo.compiled import Array
from cogzoo.support.plotting import draw_matrix, new_figure
from cogzoo.support.report import Section
from cogzoo.support.workers import Workers

_MATRIX_EPISODES, _TRACK_EPISODES = 36, 180  # in each seating


def together(one: AgentSpec, other: AgentSpec, conditions: object, episodes: int, seed: int) -> Array:
    """(episodes, 2): trials lost and trials played in whole conditions, with `one` in each seat in turn."""
    parts: list[Array] = []
    for pair in ([one, other], [other, one]):
        trials = run(
            "ZombieEscape", pair, episodes, 2 * seed + len(parts), {"condition": conditions, "episode": "condition"}
        ).trials
        parts.append(
            np.column_stack([np.bincount(trials["episode"], ~trials["success"]), np.bincount(trials["episode"])])
        )
    return np.vstack(parts)


def cross_play_sections(
    own_agents: Sequence[str], policies: Path, seed: int, workers: Workers, update: Callable[..., None]
) -> list[Section]:
    trained = {f"ppo seed {each}": baseline(policies, "zombie-escape", "ppo", each) for each in range(3)}
    candidates: dict[str, AgentSpec] = {
        "ppo-partner": "ppo-partner",
        "ppo seed 0": trained["ppo seed 0"],
        **{each: each for each in own_agents},
    }
    players = candidates | trained | TEST_PEOPLE | {name: name for name in TEST_SCRIPTS}
    jobs: dict[Hashable, Callable[[], Array]] = {
        pair: partial(together, players[pair[0]], players[pair[1]], "formal", _MATRIX_EPISODES, seed)
        for pair in combinations_with_replacement(players, 2)
    }
    tracks, subjects = {"formal": "formal", "unseen": unseen_conditions()}, ["each other", *candidates]
    for track, conditions in tracks.items():
        for subject in subjects:
            for index, person in enumerate(TEST_PEOPLE.values()):
                jobs[track, subject, index] = partial(
                    together, candidates.get(subject, person), person, conditions, _TRACK_EPISODES, 8 * seed + index
                )
    results = dict(zip(jobs, workers.gather(list(jobs.values()), update), strict=True))
    rows = []
    for track in tracks:
        for subject in subjects:
            episodes = np.vstack([results[track, subject, index] for index in range(len(TEST_PEOPLE))])
            rate, draws = resampled([episodes], seed)
            low, high = np.percentile(draws, [2.5, 97.5])
            rows.append(
                {
                    "conditions": track,
                    "playing_with": subject,
                    "failure_rate": rate,
                    "ci_low": low,
                    "ci_high": high,
                    "failures_a_condition": episodes[:, 0].mean(),
                }
            )
    text = (
        "Trials lost by five held-out kinds of simulated person. "
        "The unseen conditions are generated ones that no training used."
    )
    return [Section("With simulated strangers", text, rows), _matrix(list(players), results)]


def _matrix(names: list[str], results: dict[Hashable, Array]) -> Section:
    def won(one: str, other: str) -> float:
        lost, played = results[(one, other) if (one, other) in results else (other, one)].sum(0)
        return 1 - lost / played

    shares, figure = np.array([[won(one, other) for other in names] for one in names]), new_figure(8.5, 7)
    draw_matrix(figure.subplots(), shares, names).set_title("Share of trials won together")
    rows = [{"player": one} | dict(zip(names, line, strict=True)) for one, line in zip(names, shares, strict=True)]
    return Section(
        "Cross-play",
        "The share of trials won in whole formal conditions, in both seatings.",
        rows,
        figure,
        "cross-play",
    )

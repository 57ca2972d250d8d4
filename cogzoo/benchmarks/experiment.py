"""The dissertation's whole protocol, played by any pair of agents."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from cogzoo import checks
from cogzoo.agents import Agent
from cogzoo.agents.catalog import AgentSpec
from cogzoo.agents.loop import Step, play, seat
from cogzoo.compiled import Array
from cogzoo.envs import make_batch
from cogzoo.envs.zombie_escape import CONDITIONS, Feature
from cogzoo.envs.zombie_escape.conditions import experiment_order
from cogzoo.envs.zombie_escape.ticks import tick_columns
from cogzoo.randomness import derive_seeds

DYADS_AT_ONCE = 512
MAX_DYADS = 100_000
_NAMES = np.array(list(CONDITIONS), object)
type Columns = dict[str, Array]


class Experiment(NamedTuple):
    """The table of trials, and that of ticks if it was asked for."""

    trials: pd.DataFrame
    ticks: pd.DataFrame | None


def simulate(
    agents: Sequence[AgentSpec] = ("ble",),
    dyads: int = 32,
    seed: int = 0,
    ticks: bool = False,
    advance: Callable[[int], None] = lambda conditions: None,
    purpose: str = "evaluation",
) -> Experiment:
    """Have dyads play two practice conditions, then the eighteen shuffled, each to 3 wins or 10 losses.

    Args:
        agents: The top and the bottom player, or one agent for both.
        dyads: How many dyads play.
        seed: Fixes every random draw.
        ticks: Whether to keep every tick too.
        advance: Called with the number of conditions just finished, for a progress bar.
        purpose: As in `run`.
    """
    checks.whole("dyads", dyads, 1, MAX_DYADS)
    seeds = derive_seeds(seed, purpose, dyads)
    blocks = [
        _block(agents, seeds[at : at + DYADS_AT_ONCE], at, ticks, advance) for at in range(0, dyads, DYADS_AT_ONCE)
    ]
    return Experiment(_table([trials for trials, _ in blocks]), _table([each for _, each in blocks]) if ticks else None)


def _block(
    agents: Sequence[AgentSpec], seeds: Array, first: int, with_ticks: bool, advance: Callable[[int], None]
) -> tuple[list[Columns], list[Columns]]:
    env = make_batch("ZombieEscape", len(seeds), condition="all", episode="condition")
    players, everyone = seat(env, agents), np.arange(len(seeds))
    orders = np.array([experiment_order(seed) for seed in seeds.tolist()])
    trials, ticks, finished = [], [], 0

    def where(step: Step, rows: Array) -> dict[str, Array]:
        tallies = step.observations[rows, 0, Feature.WINS : Feature.LOSSES + 1] @ [3, 10]
        return {
            "dyad": (first + rows + 1).astype(np.int32),
            "condition": orders[rows, step.episode[rows]].astype(np.int8),
            "order": step.episode[rows].astype(np.int8) + 1,
            "trial": np.rint(tallies).astype(np.int8) + 1,
        }

    for step in play(
        env, players, seeds, len(CONDITIONS), lambda episode: {"condition_index": orders[everyone, episode]}
    ):
        if with_ticks:
            rows = np.flatnonzero(step.counted)
            ticks.append(where(step, rows) | tick_columns(step.observations[rows, 0], step.actions[rows]))
        if step.info and len(rows := np.flatnonzero(step.info["trial_ended"] & step.counted)):
            results = {name: step.info[name][rows] for name in ("success", "margin", "ticks")}
            trials.append(
                where(step, rows) | {"baiter": step.info["baiter"][rows]} | _intention(players, rows) | results
            )
            before, finished = finished, int(np.minimum(step.episode, len(CONDITIONS)).sum())
            advance(finished - before)
    return trials, ticks


def _intention(players: Sequence[Agent], rows: Array) -> dict[str, Array]:
    """The intended baiter, where both players have one in mind and it is the same. -1 stands for none."""
    top, bottom = (
        each.intended_baiter[rows] if hasattr(each, "intended_baiter") else np.full(len(rows), -1) for each in players
    )
    return {"intended_baiter": np.where(top == bottom, top, -1), "clash": top + bottom == 1}


def _table(blocks: list[list[dict[str, Array]]]) -> pd.DataFrame:
    parts = [part for block in blocks for part in block]
    table = pd.DataFrame({name: np.concatenate([part[name] for part in parts]) for name in parts[0]})
    table["condition"] = _NAMES[table["condition"]]
    if "intended_baiter" in table:
        table["intended_baiter"] = table["intended_baiter"].astype("Int64").replace(-1, pd.NA)
        table = table.astype({"dyad": int, "order": int, "trial": int})
    return table.sort_values("dyad", kind="stable", ignore_index=True)

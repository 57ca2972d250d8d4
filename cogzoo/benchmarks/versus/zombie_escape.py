"""Zombie Escape's `versus`: each dyad beside simulated ones with the same partner, seat, rules and conditions."""

import re
from collections.abc import Iterator

import numpy as np
import pandas as pd

from cogzoo.agents.catalog import agent_names
from cogzoo.agents.loop import play, seat
from cogzoo.benchmarks.versus.request import GROUP, PARTICIPANTS, Comparison, Request, set_apart, tally, with_groups
from cogzoo.compiled import Array
from cogzoo.data.layout import flags
from cogzoo.data.zombie_episodes import EPISODE
from cogzoo.data.zombie_escape import formal, partners
from cogzoo.envs import make_batch
from cogzoo.envs.zombie_escape import ZombieEscape
from cogzoo.envs.zombie_escape.conditions import read_conditions
from cogzoo.envs.zombie_escape.replay import settings_of
from cogzoo.envs.zombie_escape.rules import WINS_NEEDED
from cogzoo.models.roles import LOSSES_ALLOWED
from cogzoo.randomness import derive_seeds
from cogzoo.support.notices import notify
from cogzoo.tasks.zombie_escape import TWO_PLAYER_ID

# In the source, two people choose as one dyad. An agent shares no such choice with its partner.
_IN_A_PAIR, _BESIDE_AN_AGENT = "ble", "ble(alone=True)"
_SIMULATED_DYADS = 200  # at least, for each group
_BOTH = -1  # the person's seat, where there is no agent
_MEASURES = {
    "wins": "The share of trials won.",
    "margin": "How far short of the cure the runner was caught, in pixels. Below 0 is a win.",
    "baited": "Beside an agent: the share of trials in which the participant was the baiter.",
    "slower_baited": "Where speeds differ: the share of trials in which the slower player was the baiter.",
    "switched": "The share of trials whose baiter was not that of the trial before.",
}


def compare(request: Request) -> Comparison:
    if request.env_args:
        raise ValueError("A table of Zombie Escape holds its own settings, so leave out --env-arg.")
    trials = _described(request.data.trials)
    practice = pd.Series(~trials.index.isin(formal(trials).index), trials.index)
    trials["counted"], kept_apart = set_apart(trials, trials["people"], request.dropouts, practice)
    kept_apart.append(
        tally(
            "an agent stood in: a group of their own", trials["people"][trials["counted"] & flags(trials, "stand_in")]
        )
    )
    scores = [_measured(trials).assign(player="simulated participants" if "clash" in trials else PARTICIPANTS)]
    for _, rows in trials.groupby(GROUP, sort=False):
        rows = rows[rows.groupby("dyad")["counted"].transform("any")]
        if len(rows) and _may_play(rows["agent"].iloc[0], request):
            person = _IN_A_PAIR if rows["agent"].iloc[0] == "human" else _BESIDE_AN_AGENT
            for name, agent in {"simulated people": person, **{each: each for each in request.agents}}.items():
                simulated = pd.concat(_simulate(rows, agent, request.seed), ignore_index=True)
                scores.append(_measured(simulated).assign(player=name))
    groups = trials[[*GROUP, "people"]].drop_duplicates().explode("people").rename(columns={"people": "participant"})
    text = (
        "Simulated people (the model BLE) and each agent took each participant's place, with the same partner, seat, "
        "rules and conditions. In a pair of people they took both places, and that pair is resampled as one."
    )
    return Comparison(text, pd.concat(scores, ignore_index=True), _MEASURES, kept_apart, groups)


def _described(table: pd.DataFrame) -> pd.DataFrame:
    trials = with_groups(table).assign(agent=partners(table))
    trials["partner"] = trials["agent"].mask(flags(table, "stand_in"), trials["agent"] + " (stood in)")
    players = [table.get(f"player_{index}", "human:" + table["dyad"] + f"/{index}").astype(str) for index in range(2)]
    is_agent = [each.str.startswith("agent:") for each in players]
    trials["seat"] = np.select(is_agent, [1, 0], _BOTH)
    trials["people"] = [
        tuple(sorted({name.removeprefix("human:") for name in pair if not name.startswith("agent:")}))
        for pair in zip(*players, strict=True)
    ]
    trials["unit"] = trials["people"].map(" and ".join)
    firsts = trials.drop_duplicates("condition").to_dict("records")
    speeds = {each["condition"]: read_conditions(settings_of(each)["condition"])[0].dv for each in firsts}
    return trials.assign(speed_gap=trials["condition"].map(speeds))


def _measured(trials: pd.DataFrame) -> pd.DataFrame:
    before, baiter = trials.groupby(EPISODE)["baiter"].shift(), trials["baiter"]
    scores = trials[[*GROUP, "unit", "margin"]].assign(
        wins=trials["success"].astype(float),
        baited=(baiter == trials["seat"]).astype(float).where(trials["seat"] != _BOTH),
        slower_baited=(baiter == (trials["speed_gap"] > 0)).astype(float).where(trials["speed_gap"] != 0),
        switched=(baiter != before).astype(float).where(before.notna()),
    )
    return scores[trials["counted"]]


def _may_play(partner: str, request: Request) -> bool:
    """A table must not decide what gets imported or unpickled."""
    is_ours = re.sub(r"\((\w+=[\w.']+,? ?)*\)$", "", partner).lower() in agent_names(ZombieEscape())
    if partner == "human" or is_ours or partner in request.partners:
        return True
    notify(
        f"Nothing is simulated beside {partner}, which is not one of cogzoo's. To load it, give --partner {partner}."
    )
    return False


def _simulate(trials: pd.DataFrame, agent: str, seed: int) -> Iterator[pd.DataFrame]:
    """Copies of each dyad. A condition that it left unfinished is cut after as many trials."""
    episodes = trials.groupby(EPISODE, sort=False, as_index=False).agg(
        played=("trial", "size"),
        wins=("success", "sum"),
        counted=("counted", "any"),
        **{name: (name, "first") for name in (*GROUP, "unit", "seat", "speed_gap")},
    )
    is_finished = (episodes["wins"] == WINS_NEEDED) | (episodes["played"] - episodes["wins"] == LOSSES_ALLOWED)
    episodes["played"] = episodes["played"].mask(is_finished, WINS_NEEDED + LOSSES_ALLOWED)
    pool = {each["condition"]: settings_of(each) for each in trials.drop_duplicates("condition").to_dict("records")}
    env_args = next(iter(pool.values())) | {
        "condition": [each["condition"] for each in pool.values()],
        "episode": "condition",
    }
    episodes["index"] = episodes["condition"].map({name: index for index, name in enumerate(pool)})
    copies, partner = -(-_SIMULATED_DYADS // trials["dyad"].nunique()), trials["agent"].iloc[0]
    for own_seat, own in episodes.groupby("seat"):
        own = own.assign(source=pd.factorize(own["dyad"])[0], episode=own.groupby("dyad").cumcount())
        designs = np.tile(
            own.pivot(index="source", columns="episode", values="index").fillna(0).to_numpy(int), (copies, 1)
        )
        players = [agent if own_seat in (index, _BOTH) else partner for index in range(2)]
        played = _play(players, designs, env_args, derive_seeds(seed + own_seat + 1, "evaluation", len(designs)))
        played = played.assign(source=played["copy"] % (own["source"].max() + 1)).merge(own, on=["source", "episode"])
        played = played.assign(dyad=played["dyad"] + "/" + played["copy"].astype(str))
        yield played[played.groupby(EPISODE).cumcount() < played["played"]]


def _play(players: list[str], designs: Array, env_args: dict[str, object], seeds: Array) -> pd.DataFrame:
    env, parts = make_batch(TWO_PLAYER_ID, len(designs), **env_args), []

    def options(episode: Array) -> dict[str, Array]:
        return {"condition_index": designs[np.arange(len(designs)), episode]}

    for step in play(env, seat(env, players), seeds, designs.shape[1], options):
        if step.info and len(rows := np.flatnonzero(step.info["trial_ended"] & step.counted)):
            parts.append(
                {"copy": rows, "episode": step.episode[rows]}
                | {name: step.info[name][rows] for name in ("success", "margin", "baiter")}
            )
    return pd.DataFrame({name: np.concatenate([part[name] for part in parts]) for name in parts[0]})

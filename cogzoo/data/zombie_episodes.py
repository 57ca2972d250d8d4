"""A table of Zombie Escape trials as episodes, one for each condition that a dyad played."""

from collections.abc import Iterator, Mapping

import numpy as np
import pandas as pd

from cogzoo import checks
from cogzoo.data.episodes import Episode, Recording
from cogzoo.envs import SingleEnv
from cogzoo.envs.pixels import ImageSize, take_image_size
from cogzoo.envs.role_choice.game import RoleChoiceGame
from cogzoo.envs.zombie_escape.game import TeamGame
from cogzoo.envs.zombie_escape.replay import LETTERS, RULES, actions_of, face, settings_of
from cogzoo.support.notices import notify
from cogzoo.support.rows import Row
from cogzoo.tasks import role_choice, zombie_escape

EPISODE = ["dyad", "order", "condition"]  # the columns that tell them apart: a condition may be played again


def recorded_moves(trials: pd.DataFrame, env_args: Mapping[str, object]) -> Recording:
    """Each person's episodes, a tick a step. Those of an agent in the other seat are left out."""
    size, others = take_image_size(env_args)
    checks.known("argument of people's trials", others, ["observation", "image_size"])
    if missing := [name for name in ("actions_1", "first_target") if name not in trials]:
        raise ValueError(f"To replay these trials, the table needs the column {missing[0]}.")
    rules = {name: trials[name].iloc[:1].tolist()[0] for name in RULES if name in trials}
    if trials[list(rules)].nunique().max() > 1:
        raise ValueError("These trials were played under different rules. Record each kind on its own.")
    if agents := {name for column in ("player_0", "player_1") for name in trials.get(column, []) if _is_agent(name)}:
        notify(f"Only the participants' seats are recorded, not those of {', '.join(sorted(agents))}.")
    conditions = trials.groupby(EPISODE, sort=False)
    episodes = (episode for _, rows in conditions for episode in _moves(rows, size))
    return Recording(
        zombie_escape.TWO_PLAYER_ID, {"condition": "all", "episode": "condition", **rules, **env_args}, episodes
    )


def _is_agent(player: object) -> bool:
    return str(player).startswith("agent:")


def _moves(rows: pd.DataFrame, size: ImageSize | None) -> Iterator[Episode]:
    env = SingleEnv(TeamGame, None, episode="condition", **settings_of(rows.iloc[0].to_dict()))
    env.reset(seed=0)
    actions: list[tuple[int, int]] = []
    seen, rewards, terminated = [], [], False
    for trial in rows.to_dict("records"):
        moves = [str(trial[name]).upper() for name in ("actions_0", "actions_1")]
        is_valid = set("".join(moves)) <= set(LETTERS) and len(moves[0]) == len(moves[1])
        pairs = actions_of({"actions_0": moves[0], "actions_1": moves[1]}) if is_valid else []
        checks.one_of("first_target", trial["first_target"], [0, 1])
        observation, last = face(env, trial["first_target"]), len(actions) + len(pairs)
        info: Row = {}
        while len(actions) < last and not info:
            seen.append(observation)
            actions.append(pairs[len(actions) - last])
            observation, reward, terminated, _, info = env.step(actions[-1])
            rewards.append(reward)
        if len(actions) < last or abs(info.get("margin", np.inf) - trial["margin"]) > 0.01:
            raise ValueError(
                f"Trial {trial['trial']} of dyad {trial['dyad']} in condition {trial['condition']} does not replay to "
                "its recorded margin."
            )
    views = np.reshape([*seen, observation], (len(seen) + 1, 2, -1))
    for seat in range(2):
        players = rows.get(f"player_{seat}", pd.Series([f"{trial['dyad']}:{seat}"]))
        if not players.map(_is_agent).any():
            own = env.game.images(views[:, seat], size) if size else views[:, seat]
            player = str(players.iloc[0]).removeprefix("human:")
            yield Episode(player, own, np.array(actions)[:, seat], np.array(rewards), terminated)


def recorded_roles(trials: pd.DataFrame, env_args: Mapping[str, object]) -> Recording:
    """The action is the intended baiter where the table has it, and otherwise the scored one."""
    checks.known("argument of people's choices of role", env_args, [])
    conditions = trials.groupby(EPISODE, sort=False)
    return Recording(role_choice.ENV_ID, {"condition": "all"}, (_roles(rows) for _, rows in conditions))


def _roles(rows: pd.DataFrame) -> Episode:
    game = RoleChoiceGame(1, condition=rows["condition"].iloc[0])
    seen, terminated = game.observations_after(rows["baiter"].to_numpy(), rows["margin"].to_numpy())
    intended = pd.to_numeric(rows.get("intended_baiter", rows["baiter"]), errors="coerce")
    actions = intended.where(intended.isin([0, 1]), rows["baiter"]).to_numpy(np.int64)
    return Episode(str(rows["dyad"].iloc[0]), seen, actions, rows["success"].to_numpy(float), terminated)

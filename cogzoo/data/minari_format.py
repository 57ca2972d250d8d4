"""Recordings as Minari data sets."""

import json
import re
import shutil
import tempfile
from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import count, islice
from pathlib import Path
from typing import TYPE_CHECKING

import gymnasium
import numpy as np
from gymnasium.envs.registration import EnvSpec

from cogzoo.data.episodes import Episode, Recording
from cogzoo.envs import make_batch
from cogzoo.envs.pixels import image_space
from cogzoo.registry import declaration, env_ids, full_id, gymnasium_id
from cogzoo.support.extras import require
from cogzoo.support.files import check_format
from cogzoo.support.rows import Row, plain

if TYPE_CHECKING:
    from minari import MinariDataset
    from minari.data_collector import EpisodeBuffer

FORMAT, VERSION = "cogzoo-recording", 1
_EPISODES_AT_ONCE = 1000


def free_folder(root: Path, name: str) -> Path:
    """The first version of this name that `root` does not hold."""
    name = re.sub(r"[^\w-]+", "-", name, flags=re.ASCII).strip("-") or "recording"
    return next(path for path in (root / f"{name}-v{version}" for version in count()) if not path.exists())


def write_recording(
    recording: Recording, folder: Path, description: str, advance: Callable[[int], None] = lambda episodes: None
) -> Row:
    """Writes a new folder, whole or not at all. Its name is the data set's id. Returns its size."""
    require("record", "minari", "h5py")
    from minari import __version__
    from minari.dataset.minari_storage import MinariStorage

    if not re.fullmatch(r"[\w-]+-v\d+", folder.name):
        raise ValueError(f"Minari needs a name of letters, digits and dashes with a version, such as {folder.stem}-v0.")
    if folder.exists():
        raise FileExistsError(f"{folder} exists. Choose another --out, such as its next version.")
    game = make_batch(recording.env_id, 1, **recording.env_args).game
    space = image_space(game.image_size) if game.image_size else game.task.observation_space
    folder.parent.mkdir(parents=True, exist_ok=True)
    draft = Path(tempfile.mkdtemp(prefix=f".{folder.name}-", dir=folder.parent)).resolve()  # as Minari needs
    try:
        actions = gymnasium.spaces.Discrete(game.task.n_actions)
        storage = MinariStorage.new(draft / "data", space, actions, _spec(recording, game.seats), jpeg_encoding=False)
        episodes, returns, players = iter(recording.episodes), [], []
        while some := list(islice(episodes, _EPISODES_AT_ONCE)):
            storage.update_episodes([_buffer(each, space) for each in some])
            returns += [each.rewards.sum() for each in some]
            players += [each.player for each in some]
            advance(len(some))
        if not players:
            raise ValueError("There is no episode to record.")
        storage.update_episode_metadata([{"player": player} for player in players])
        ours = {"format": FORMAT, "version": VERSION, "env_id": full_id(recording.env_id)}
        ours["env_args"] = json.loads(json.dumps(plain(dict(recording.env_args)), default=str))
        storage.update_metadata(
            {"dataset_id": folder.name, "minari_version": __version__, "description": description, "cogzoo": ours}
        )
        size = {"episodes": len(players), "steps": int(storage.total_steps), "players": len(set(players))}
        draft.chmod(folder.parent.stat().st_mode)
        draft.rename(folder)
    finally:
        shutil.rmtree(draft, ignore_errors=True)
    return {"dataset": str(folder), **size, "mean_return": float(np.mean(returns))}


def _spec(recording: Recording, seats: int) -> EnvSpec | None:
    """That of one seat's environment, where it has one that JSON can hold."""
    env_id = declaration(recording.env_id).with_partner if seats > 1 else gymnasium_id(recording.env_id)
    if not env_id:
        return None
    spec = gymnasium.spec(env_id)
    spec = replace(spec, kwargs=spec.kwargs | dict(recording.env_args))
    try:
        spec.to_json()
    except TypeError, ValueError:
        return None
    return spec


def _buffer(episode: Episode, space: gymnasium.spaces.Box) -> EpisodeBuffer:
    from minari.data_collector import EpisodeBuffer

    if episode.observations.shape[1:] != space.shape:
        raise ValueError(
            f"These episodes have observations of the shape {episode.observations.shape[1:]}, and the environment's "
            f"have {space.shape}. Give the settings that they were played with as --env-arg."
        )
    is_last = np.arange(len(episode.actions)) == len(episode.actions) - 1
    columns = {
        "observations": episode.observations.astype(space.dtype),
        "actions": episode.actions.astype(np.int64),
        "rewards": episode.rewards.astype(float),
        "terminations": is_last & episode.terminated,
        "truncations": is_last & (not episode.terminated),
    }
    return EpisodeBuffer(**columns, infos={})


def read_recording(source: str | Path) -> Recording:
    """From a data set's folder, or from its id among Minari's local ones. Minari's own collector may have made it."""
    require("record", "minari", "h5py")
    from minari import MinariDataset
    from minari.storage import get_dataset_path

    folders = [Path(source, "data"), Path(source)]
    if not Path(source).exists() and re.fullmatch(r"[\w/-]+-v\d+", str(source)):
        folders.append(get_dataset_path(str(source)) / "data")
    folder = next((each for each in folders if (each / "metadata.json").is_file()), None)
    if folder is None:
        raise ValueError(f"{source} is no Minari data set. Give the folder that `cogzoo record` wrote.")
    try:
        dataset = MinariDataset(folder.resolve())
    except (KeyError, AssertionError, json.JSONDecodeError) as error:
        raise ValueError(f"{source} is damaged: {error!r}.") from None
    if ours := dataset.storage.metadata.get("cogzoo"):
        check_format(folder, ours, FORMAT, VERSION)
        return Recording(_registered(ours["env_id"], source), ours["env_args"], _episodes(dataset))
    spec = dataset.spec.env_spec
    if spec is None or "game" not in spec.kwargs:
        raise ValueError(f"{source} was not recorded in a cogzoo environment.")
    arguments = {name: value for name, value in spec.kwargs.items() if name not in ("game", "render_mode")}
    return Recording(_registered(spec.id, source), arguments, _episodes(dataset))


def _registered(env_id: str, source: str | Path) -> str:
    """A file must not decide what gets imported."""
    if env_id not in env_ids():
        raise ValueError(f"{source} holds episodes of {env_id}. To import that task, give --task MODULE:{env_id}.")
    return env_id


def _episodes(dataset: MinariDataset) -> Iterator[Episode]:
    players = [str(each.get("player", "")) for each in dataset.storage.get_episode_metadata(dataset.episode_indices)]
    for player, each in zip(players, dataset.iterate_episodes(), strict=True):
        yield Episode(player, each.observations, each.actions, each.rewards, bool(each.terminations[-1]))

"""Steps a second and memory, beside the peers in one run. Actions are random and resets are included."""

import gc
import subprocess
import sys
import tempfile
import tracemalloc
from collections import deque
from collections.abc import Iterator
from functools import partial
from importlib.util import find_spec
from itertools import cycle, islice
from typing import Any, cast

import gymnasium
import numpy as np
import pettingzoo
from gymnasium.spaces import Discrete

from cogzoo.agents.catalog import agent_names
from cogzoo.agents.loop import play, seat
from cogzoo.benchmarks import model_speed, training_speed
from cogzoo.benchmarks.timing import Stepper, race, timed
from cogzoo.envs import make_batch
from cogzoo.randomness import derive_seeds
from cogzoo.registry import declarations, gymnasium_ids, pettingzoo_ids
from cogzoo.support.rows import Row

BATCH_SIZES = (16, 1024, 65_536)
_COSTLY_STEP = 5e-6  # seconds per game; an environment whose step plays a whole trial is left out of the longest runs


def single(env_id: str, seed: int, **arguments: Any) -> Stepper:
    env = gymnasium.make(env_id, **arguments)
    env.reset(seed=seed)
    env.action_space.seed(seed)
    actions = cycle([env.action_space.sample() for _ in range(4096)])

    def steps(count: int) -> None:
        for action in islice(actions, count):
            _, _, terminated, truncated, _ = env.step(action)
            if terminated or truncated:
                env.reset()

    return steps


def parallel(env: pettingzoo.ParallelEnv, seed: int) -> Stepper:
    env.reset(seed=seed)
    for index, agent in enumerate(env.agents):
        env.action_space(agent).seed(seed + index)
    actions = cycle([{agent: env.action_space(agent).sample() for agent in env.agents} for _ in range(4096)])

    def steps(count: int) -> None:
        for action in islice(actions, count):
            env.step(action)
            if not env.agents:
                env.reset()

    return steps


def batch(env_id: str, size: int, seed: int, **arguments: Any) -> Stepper:
    env = gymnasium.make_vec(env_id, size, **arguments)
    env.reset(seed=seed)
    env.action_space.seed(seed)
    actions = cycle([env.action_space.sample() for _ in range(max(2**18 // size, 16) if size > 64 else 512)])

    def steps(count: int) -> None:
        for action in islice(actions, count):
            env.step(action)

    return steps


def _is_costly(env_id: str) -> bool:
    return race({env_id: batch(env_id, 256, 0)}, 0.02)[env_id] / 256 > _COSTLY_STEP


def rows_against(peer: str, times: dict[str, float], group: str, size: int = 1) -> Iterator[Row]:
    for name, seconds in times.items():
        yield {"group": group, "name": name, "per_second": size / seconds, "peer": peer, "ratio": times[peer] / seconds}


def environments(seed: int, seconds: float) -> Iterator[Row]:
    ours = gymnasium_ids()
    contenders = {"CartPole-v1": single("CartPole-v1", seed)}
    if find_spec("mpe2"):
        from mpe2 import simple_tag_v4

        contenders["MPE2 simple_tag"] = parallel(simple_tag_v4.parallel_env(), seed)
    contenders |= {env_id: parallel(pettingzoo.make("parallel", env_id), seed) for env_id in pettingzoo_ids()}
    contenders |= {env_id: single(env_id, seed) for env_id in ours}
    yield from rows_against("CartPole-v1", race(contenders, seconds), "single")
    for size in BATCH_SIZES:
        contenders = {
            env_id: batch(env_id, size, seed)
            for env_id in ["CartPole-v1", *ours]
            if size <= 1024 or not _is_costly(env_id)
        }
        yield from rows_against("CartPole-v1", race(contenders, seconds), f"batch of {size:,}", size)


def memory(seed: int, seconds: float) -> Iterator[Row]:
    """Bytes a game in a batch of 1,024, after 200 steps each and after a million in all, outputs included."""
    size = 1024
    for env_id in (each for each in gymnasium_ids() if not _is_costly(each)):
        batch(env_id, size, seed)(300)  # loads the compiled code, which is not the games' memory
        actions = gymnasium.make_vec(env_id, size).action_space.sample()
        gc.collect()
        tracemalloc.start()
        env = gymnasium.make_vec(env_id, size)
        env.reset(seed=seed)
        held = []
        for step in range(1_000_000 // size + 1):
            outputs = env.step(actions)
            if step == 200:
                held.append(tracemalloc.get_traced_memory()[0] / size)
        held.append(tracemalloc.get_traced_memory()[0] / size)
        tracemalloc.stop()
        del outputs
        yield {"group": "memory", "name": env_id, "bytes_a_game": held[0], "after_a_million_steps": held[1]}


def agents(seed: int, seconds: float) -> Iterator[Row]:
    """Each agent in the whole loop with its environment: alone, and in a batch of 1,024."""
    for env_id in (each.env_id for each in declarations()):
        for name in agent_names(make_batch(env_id, 1).task):
            times = race({str(size): _playing(env_id, name, size, seed) for size in (1, 1024)}, seconds / 2)
            yield {
                "group": f"agents in {env_id}",
                "name": name,
                "ms_a_step": 1000 * times["1"],
                "per_second_in_a_batch": 1024 / times["1024"],
            }


def _playing(env_id: str, name: str, size: int, seed: int) -> Stepper:
    env = make_batch(env_id, size)
    steps = play(env, seat(env, [name]), derive_seeds(seed, "evaluation", size), episodes=10**12)
    # Agents prepare for a condition when they first meet it, so the first steps are not timed.
    deque(islice(steps, 1000 if size == 1 else 20), 0)
    return lambda count: deque(islice(steps, count), 0)


def through_sb3(seed: int, seconds: float) -> Iterator[Row]:
    if not find_spec("stable_baselines3"):
        return
    from stable_baselines3.common.vec_env import DummyVecEnv, VecEnv

    from cogzoo.training import SeatVecEnv

    def stepper(env: VecEnv) -> Stepper:
        env.seed(seed)
        env.reset()
        actions = cycle(np.random.default_rng(seed).integers(cast(Discrete, env.action_space).n, size=(512, 256)))
        return lambda count: deque(map(env.step, islice(actions, count)), 0)

    contenders = {"CartPole-v1": stepper(DummyVecEnv([partial(gymnasium.make, "CartPole-v1")] * 256))}
    contenders |= {
        env_id: stepper(SeatVecEnv(env_id, 256 // make_batch(env_id, 1).game.seats)) for env_id in gymnasium_ids()
    }
    yield from rows_against("CartPole-v1", race(contenders, seconds), "SB3 VecEnv of 256", 256)


def rendering(seed: int, seconds: float) -> Iterator[Row]:
    def stepper(env_id: str) -> Stepper:
        env = gymnasium.make(env_id, render_mode="rgb_array")
        env.reset(seed=seed)
        return lambda count: deque((env.render() for _ in range(count)), 0)

    contenders = {env_id: stepper(env_id) for env_id in ["CartPole-v1", *gymnasium_ids()]}
    yield from rows_against("CartPole-v1", race(contenders, seconds), "rgb_array frames")


def commands(seed: int, seconds: float) -> Iterator[Row]:
    """Wall time of whole commands, each in a new process, with the compiled code already on disk."""
    for command in COMMANDS:
        arguments = [sys.executable, "-m", "cogzoo", *command.split()]
        with tempfile.TemporaryDirectory() as folder:
            run = partial(subprocess.run, arguments, check=True, capture_output=True, cwd=folder)
            times = [timed(lambda _: run(), 1) for _ in range(2)]  # noqa: B023
        yield {"group": "commands", "name": f"cogzoo {command}", "seconds": min(times)}


COMMANDS = (
    "--help",
    "list",
    "eval ZombieEscape --agent ppo",
    "eval ColorClouds --agent aias --episodes 100000",
    "solve --condition 12",
    "simulate --dyads 32 --out trials.csv --overwrite",
    "reproduce urn",
)
PARTS = {
    "environments": environments,
    "memory": memory,
    "sb3": through_sb3,
    "rendering": rendering,
    "agents": agents,
    "models": model_speed.models,
    "commands": commands,
    "training": training_speed.training,
}
ON_REQUEST = {"fitting": model_speed.fitting}  # needs the human data, and minutes

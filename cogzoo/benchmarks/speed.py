"""Steps a second and memory, beside the peers in one run. Actions are random and resets are included."""

import gc
import subprocess
import sys
import time
import tracemalloc
from collections.abc import Callable, Iterator
from importlib.util import find_spec
from itertools import cycle, islice
from statistics import median
from typing import Any

import gymnasium
import pettingzoo

from cogzoo.registry import TWO_PLAYER_ID, env_ids
from cogzoo.rows import Row

BATCH_SIZES = (16, 1024, 65_536)
ROUNDS = 7
Stepper = Callable[[int], object]  # takes this many steps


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


def race(contenders: dict[str, Stepper], seconds: float) -> dict[str, float]:
    """Each one's median seconds a step. They take turns, so that a busy spell falls on all alike."""
    counts = {}
    for name, steps in contenders.items():
        steps(2)  # compiles
        counts[name] = 1
        while _timed(steps, counts[name]) < seconds / ROUNDS / 1.5:
            counts[name] *= 2
    times = [[_timed(steps, counts[name]) / counts[name] for name, steps in contenders.items()] for _ in range(ROUNDS)]
    return {name: median(column) for name, column in zip(contenders, zip(*times, strict=True), strict=True)}


def _timed(steps: Stepper, count: int) -> float:
    start = time.perf_counter()
    steps(count)
    return time.perf_counter() - start


def rows_against(peer: str, times: dict[str, float], group: str, size: int = 1) -> Iterator[Row]:
    for name, seconds in times.items():
        yield {"group": group, "name": name, "per_second": size / seconds, "peer": peer, "ratio": times[peer] / seconds}


def environments(seed: int, seconds: float) -> Iterator[Row]:
    ours = [env_id for env_id in env_ids() if env_id != TWO_PLAYER_ID]
    contenders = {"CartPole-v1": single("CartPole-v1", seed)}
    if find_spec("mpe2"):
        from mpe2 import simple_tag_v4

        contenders["MPE2 simple_tag"] = parallel(simple_tag_v4.parallel_env(), seed)
    contenders[TWO_PLAYER_ID] = parallel(pettingzoo.make("parallel", TWO_PLAYER_ID), seed)
    contenders |= {env_id: single(env_id, seed) for env_id in ours}
    yield from rows_against("CartPole-v1", race(contenders, seconds), "single")
    for size in BATCH_SIZES:
        contenders = {env_id: batch(env_id, size, seed) for env_id in ["CartPole-v1", *ours]}
        yield from rows_against("CartPole-v1", race(contenders, seconds), f"batch of {size:,}", size)


def memory(seed: int, seconds: float) -> Iterator[Row]:
    """Bytes a game in a batch of 1,024, at the start and after a million steps, outputs included."""
    size = 1024
    for env_id in env_ids()[1:]:
        batch(env_id, size, seed)(300)  # loads the compiled code, which is not the games' memory
        actions = gymnasium.make_vec(env_id, size).action_space.sample()
        gc.collect()
        tracemalloc.start()
        env = gymnasium.make_vec(env_id, size)
        env.reset(seed=seed)
        held = []
        for step in range(1_000_000 // size + 1):
            outputs = env.step(actions)
            if step == 10:
                held.append(tracemalloc.get_traced_memory()[0] / size)
        held.append(tracemalloc.get_traced_memory()[0] / size)
        tracemalloc.stop()
        del outputs
        yield {"group": "memory", "name": env_id, "bytes_a_game": held[0], "after_a_million_steps": held[1]}


def commands(seed: int, seconds: float) -> Iterator[Row]:
    """Wall time of whole commands, each in a new process, with the compiled code already on disk."""
    for command in COMMANDS:
        arguments = [sys.executable, "-m", "cogzoo", *command.split()]
        times = [_timed(lambda _: subprocess.run(arguments, check=True, capture_output=True), 1) for _ in range(3)]  # noqa: B023
        yield {"group": "commands", "name": f"cogzoo {command}", "seconds": median(times)}


COMMANDS = ("--help", "list", "eval ZombieEscape --agent ppo")
PARTS = {"environments": environments, "memory": memory, "commands": commands}

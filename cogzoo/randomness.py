"""Random numbers that live in a row of a batch, so that no row depends on its neighbours.

The generator is SplitMix64 (Steele, Lea & Flood, 2014). Its whole state is the `stream` field of a record,
which a kernel can use for free, where passing it a NumPy generator costs 10 microseconds a call.
"""

import math
from collections.abc import Callable
from statistics import NormalDist

import numpy as np

from cogzoo import checks
from cogzoo.compiled import Array, Field, Record, inline, jit, record_type, template

STREAM: list[Field] = [("stream", "u8")]
_STREAM_ONLY = record_type(STREAM)
_EPISODE_ONLY = record_type([*STREAM, ("episodes", "u8")])
_STRIDE = np.uint64(0x9E3779B97F4A7C15)
_PURPOSES = ("training", "validation", "evaluation", "fitting")
_CELLS, _TAIL_CELLS = 4096, 16
_QUANTILES = np.array([0.0, *(NormalDist().inv_cdf(cell / _CELLS) for cell in range(1, _CELLS))])


@inline
def scramble(bits: np.uint64) -> np.uint64:
    bits = (bits ^ (bits >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return bits ^ (bits >> np.uint64(31))


@inline
def random_bits(row: Record) -> np.uint64:
    row.stream += _STRIDE
    return scramble(row.stream)


@inline
def uniform(row: Record) -> float:
    """A draw strictly between 0 and 1."""
    return (np.int64(random_bits(row) >> np.uint64(12)) + 0.5) * 2.0**-52


@inline
def below(row: Record, count: int) -> int:
    """A whole number from 0 to `count` - 1."""
    return int(uniform(row) * count)


@inline
def normal(row: Record) -> float:
    """A standard normal draw: the interpolated inverse CDF (within 2e-6 in probability), with exact tails."""
    position = uniform(row) * _CELLS
    cell = np.uint64(position)
    if _TAIL_CELLS <= cell < _CELLS - _TAIL_CELLS:
        return _QUANTILES[cell] + (position - cell) * (_QUANTILES[cell + np.uint64(1)] - _QUANTILES[cell])
    edge = -_QUANTILES[_TAIL_CELLS]
    while True:  # Marsaglia (1964)
        size = math.sqrt(edge * edge - 2 * math.log(uniform(row)))
        if uniform(row) * size <= edge:
            return -size if cell < _TAIL_CELLS else size


@inline
def next_episode(row: Record) -> None:
    """Give the row a stream that depends on its seed and episode number alone, never on past play."""
    row.episodes += _STRIDE
    row.stream = scramble(row.episodes)


def next_episodes(rows: Array) -> None:
    _next_episodes(rows["stream"], rows["episodes"])


@jit
def _next_episodes(states: Array, episodes: Array) -> None:
    row = np.zeros(1, _EPISODE_ONLY)[0]
    for i in range(len(states)):
        row.episodes = episodes[i]
        next_episode(row)
        states[i], episodes[i] = row.stream, row.episodes


def keys(seeds: Array, salt: int = 0) -> Array:
    """Starting states for these seeds, unrelated for neighbouring seeds and for different salts."""
    return _keys(seeds, salt)  # numba would compile once more for a call that leaves the salt out


@jit
def _keys(seeds: Array, salt: int) -> Array:
    states = np.empty(len(seeds), np.uint64)
    for i in range(len(seeds)):
        states[i] = scramble(scramble(seeds[i] + _STRIDE) + np.uint64(salt))
    return states


def uniforms(rows: Array) -> Array:
    """A draw between 0 and 1 for each row, from that row's own stream."""
    return _uniforms(rows["stream"])


def normals(rows: Array) -> Array:
    """A standard normal draw for each row, from that row's own stream."""
    return _normals(rows["stream"])


def new_seeds(rows: Array) -> Array:
    """A seed drawn from each row."""
    return _new_seeds(rows["stream"])


@template
def _draw_each(draw: Callable[[Record], object], states: Array, draws: Array) -> Array:
    """numba gets the streams alone, so the rows may have fields that it cannot type, and it compiles this only once."""
    row = np.zeros(1, _STREAM_ONLY)[0]
    for i in range(len(states)):
        row.stream = states[i]
        draws[i] = draw(row)
        states[i] = row.stream
    return draws


@jit
def _uniforms(states: Array) -> Array:
    return _draw_each(uniform, states, np.empty(len(states)))


@jit
def _normals(states: Array) -> Array:
    return _draw_each(normal, states, np.empty(len(states)))


@jit
def _new_seeds(states: Array) -> Array:
    return _draw_each(random_bits, states, np.empty(len(states), np.uint64))


def streams(seed: object, count: int) -> Array:
    """`count` independent rows from one seed, from a seed for each, or with None from fresh entropy."""
    seeds = fresh_seeds(count) if seed is None else as_seeds(seed)
    if np.ndim(seed) == 0 and seed is not None:  # type: ignore[arg-type]
        seeds = keys(seeds) + np.arange(count, dtype=np.uint64)
    if len(seeds) != count:
        raise ValueError(f"Give one seed, or one for each of the {count} trials, not {len(seeds)}.")
    rows = np.zeros(count, _STREAM_ONLY)
    rows["stream"] = keys(seeds)
    return rows


def as_seeds(seeds: object) -> Array:
    if isinstance(seeds, np.ndarray) and seeds.dtype == np.uint64 and seeds.ndim == 1:
        return seeds
    listed = np.atleast_1d(np.asarray(seeds, dtype=object)).tolist()
    for seed in listed:
        checks.whole("seed", seed, 0)
    return np.array([int(seed) % 2**64 for seed in listed], np.uint64)


def fresh_seeds(count: int) -> Array:
    return np.random.default_rng().integers(2**64, size=count, dtype=np.uint64)


def seed_from(generator: np.random.Generator) -> int:
    """The seed that made an unused generator, so that it plays as that seed does, or else a draw from it."""
    entropy = getattr(generator.bit_generator.seed_seq, "entropy", None)
    unused = isinstance(entropy, int) and str(np.random.PCG64(entropy).state) == str(generator.bit_generator.state)
    drawn = int(generator.integers(2**63))
    return entropy if unused and isinstance(entropy, int) else drawn


def derive_seeds(seed: int, purpose: str, count: int) -> Array:
    """`count` seeds for one purpose. The top two bits hold the purpose, so no two purposes share a seed."""
    checks.whole("seed", seed, 0)
    index = _PURPOSES.index(purpose)
    drawn = np.random.SeedSequence(seed, spawn_key=[index]).generate_state(count, np.uint64)
    return drawn >> np.uint64(2) | np.uint64(index << 62)

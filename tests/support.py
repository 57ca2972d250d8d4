"""Helpers that several test modules share."""

import json
import subprocess
import sys
from pathlib import Path

import numpy as np

ROOT = Path(__file__).parents[1]


def python(*arguments, check=True, **options):
    done = subprocess.run([sys.executable, *map(str, arguments)], capture_output=True, text=True, **options)
    assert not check or done.returncode == 0, done.stdout + done.stderr
    return done


def cogzoo(*arguments, **options):
    return python("-m", "cogzoo", *arguments, **options)


def cogzoo_rows(*arguments, **options):
    return json.loads(cogzoo(*arguments, "--json", **options).stdout)


def assert_same(ours, theirs):
    """Exact equality of nested outputs, types included."""
    assert type(ours) is type(theirs)
    if isinstance(ours, dict):
        assert ours.keys() == theirs.keys()
        for key in ours:
            assert_same(ours[key], theirs[key])
    elif isinstance(ours, (list, tuple)) or getattr(ours, "dtype", None) == "O":
        for one, other in zip(ours, theirs, strict=True):
            assert_same(one, other)
    else:
        np.testing.assert_array_equal(ours, theirs, strict=True)


def arrays_in(value):
    if isinstance(value, dict):
        value = list(value.values())
    if isinstance(value, (list, tuple)) or getattr(value, "dtype", None) == "O":
        return [array for each in value for array in arrays_in(each)]
    return [value] if isinstance(value, np.ndarray) else []


def random_actions(env, count, seed=0):
    env.action_space.seed(seed)
    return [env.action_space.sample() for _ in range(count)]


def trajectory(env, actions):
    """Every output of a single environment, with a reset after each episode."""
    outputs = []
    for action in actions:
        outputs.append(env.step(action))
        if outputs[-1][2]:
            outputs.append(env.reset())
    return outputs

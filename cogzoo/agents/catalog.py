"""Agents by name, by file, or from the user's own module."""

import ast
import inspect
import re
from collections.abc import Callable
from copy import deepcopy
from os import PathLike
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

from cogzoo import checks
from cogzoo.agents.base import Agent
from cogzoo.agents.policy import Network, PolicyAgent, load_network
from cogzoo.envs import Task

_SHIPPED = Path(__file__).with_name("shipped")
OBSERVER_NAMES = ("aias", "airs", "aiss", "aiss-once", "max", "difference", "race", "bayes")
_EVERYWHERE = {"random": "base:Random"}
# For each task: a class in this package, or a policy file in `shipped`.
_OBSERVERS = {name: f"observers:{name.replace('-', '_')}" for name in OBSERVER_NAMES}
_AGENTS = {
    "ZombieEscape": {
        "dash": "zombie_escape:Dash",
        "baiter": "zombie_escape:Baiter",
        "dasher": "zombie_escape:Dasher",
        "scripted": "zombie_escape:Scripted",
        "optimal": "zombie_escape:Optimal",
        "ppo": "zombie-escape-ppo.npz",
    },
    "AIASSampling": {
        **{name: f"sampling:{name.replace('-', '_')}" for name in OBSERVER_NAMES[:4]},
        "optimal": "sampling:Optimal",
        "ppo": "sampling-{task.n_categories}-ppo.npz",
    },
    "ColorClouds": {**_OBSERVERS, "optimal": "observers:Optimal", "ppo": "color-clouds-ppo.npz"},
    "Gabor": {**_OBSERVERS, "optimal": "observers:Optimal", "ppo": "gabor-ppo.npz"},
    "Urn": {
        "urn-observer": "urn:Observer",
        "urn-choices": "urn:blind_to_confidence",
        "urn-own": "urn:own_sample_only",
        "optimal": "urn:optimal",
        "ppo": "urn-ppo.npz",
    },
}
_POLICY_AGENTS = {"ZombieEscape": "zombie_escape:SeatPolicy"}


def agent_names(task: Task) -> list[str]:
    return list(_built_in(task))


def make_agent(agent: Any, task: Task) -> Agent:
    """A new agent for `task`.

    `agent` is a name, a policy's path or "module:callable", any of which may end in arguments, as in
    "ppo(sample=True)". From Python it may also be a callable that takes the task, or an `Agent` to copy.
    """
    if isinstance(agent, Agent):
        if type(agent.task) is not type(task) or agent.task.observation_space != task.observation_space:
            raise ValueError(f"This {type(agent).__name__} was made for {agent.task}, not for {task}.")
        return deepcopy(agent)
    name, arguments = _split_arguments(agent) if isinstance(agent, str) else (agent, {})
    factory = _factory(name, task)
    parameters = list(inspect.signature(factory).parameters.values())[1:]
    if not any(parameter.kind is parameter.VAR_KEYWORD for parameter in parameters):
        checks.known(f"argument of {name}", arguments, [parameter.name for parameter in parameters])
    made = factory(task, **arguments)
    if not isinstance(made, Agent):
        raise ValueError(f"{name} must take the task and return a cogzoo.agents.Agent, not {made!r}.")
    return made


def _built_in(task: Task) -> dict[str, str]:
    return _EVERYWHERE | _AGENTS.get(type(task).__name__, {})


def _factory(name: Any, task: Task) -> Callable[..., Any]:
    if callable(name):
        return name
    if isinstance(name, Network):
        return _policy_factory(name)
    if isinstance(name, str) and (target := _built_in(task).get(name.lower())):
        return _shipped(target.format(task=task), task) if target.endswith(".npz") else _ours(target)
    if isinstance(name, (str, PathLike)) and name != "" and Path(name).exists():
        return _from_file(Path(name))
    if isinstance(name, str) and re.fullmatch(r"[\w.]+:[\w.]+", name):
        try:
            return resolve_name(name)
        except (ImportError, AttributeError) as error:
            raise ValueError(f"Cannot load the agent {name!r}: {error}.") from error
    homes = [home for home, agents in _AGENTS.items() if str(name).lower() in agents]
    problem = f"The agent {name!r} plays {' and '.join(homes)} only" if homes else f"Unknown agent {name!r}"
    raise ValueError(
        f"{problem}. For {type(task).__name__}, choose from: {', '.join(agent_names(task))}, "
        "the path of a policy, or module:callable."
    )


def _ours(target: str) -> Callable[..., Any]:
    return resolve_name(f"cogzoo.agents.{target}")


def _shipped(file: str, task: Task) -> Callable[..., Any]:
    if not (_SHIPPED / file).exists():
        raise ValueError(f"No policy ships for {task}. Train one with `cogzoo train`.")
    return _from_file(_SHIPPED / file)


def _from_file(path: Path) -> Callable[..., Any]:
    return _policy_factory(load_network(path / "policy.npz" if path.is_dir() else path))


def _policy_factory(network: Network) -> Callable[..., Any]:
    special = _POLICY_AGENTS.get(network.task)
    agent_class = _ours(special) if special else PolicyAgent
    return lambda task, sample=False: agent_class(task, network, sample)


def _split_arguments(text: str) -> tuple[str, dict[str, Any]]:
    match = re.fullmatch(r"([^()]+)(\(.*\))", text.strip())
    if not match or Path(text).exists():
        return text.strip(), {}
    try:
        call = ast.parse("agent" + match[2], mode="eval").body
        if not isinstance(call, ast.Call) or call.args:
            raise ValueError
        return match[1].strip(), {str(word.arg): ast.literal_eval(word.value) for word in call.keywords}
    except (SyntaxError, ValueError):
        raise ValueError(f"Cannot read the agent {text!r}. Write name(key=value, key=value).") from None

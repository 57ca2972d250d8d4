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
from cogzoo.agents.policy import SHIPPED, Network, PolicyAgent, load_network
from cogzoo.envs import Task
from cogzoo.models import OBSERVERS, ROLE_MODELS, URN_FORMS

_MODEL = "human_models:model_agent"
# For each task: a callable in this package, or a policy file in `shipped`. `random` plays every task.
_AGENTS = {
    "ZombieEscape": {
        "dash": "zombie_escape:Dash",
        "baiter": "zombie_escape:Baiter",
        "dasher": "zombie_escape:Dasher",
        "scripted": "zombie_escape:Scripted",
        **dict.fromkeys(ROLE_MODELS, _MODEL),
        "ppo": "baselines/zombie-escape-ppo-0.npz",
        "ppo-partner": "ppo-partner.npz",
        "optimal": "zombie_escape:Optimal",
    },
    "RoleChoice": {
        **dict.fromkeys(ROLE_MODELS, _MODEL),
        "ppo": "baselines/role-choice-ppo-0.npz",
        "optimal": "role_choice:Optimal",
    },
    "AIASSampling": {
        **dict.fromkeys(["aias", "airs", "aiss", "aiss-once"], _MODEL),
        "ppo": "baselines/sampling-{task.n_categories}-ppo-0.npz",
        "optimal": "sampling:Optimal",
    },
    "ColorClouds": {
        **dict.fromkeys(OBSERVERS, _MODEL),
        "ppo": "baselines/color-clouds-ppo-0.npz",
        "optimal": "observers:Optimal",
    },
    "Gabor": {**dict.fromkeys(OBSERVERS, _MODEL), "ppo": "baselines/gabor-ppo-0.npz", "optimal": "observers:Optimal"},
    "Urn": {**dict.fromkeys(URN_FORMS, _MODEL), "ppo": "baselines/urn-ppo-0.npz", "optimal": "urn:optimal"},
}
_POLICY_AGENTS = {"ZombieEscape": "zombie_escape:SeatPolicy"}


def agent_names(task: Task) -> list[str]:
    """Those that can play these settings: a shipped policy fits some settings only."""
    return [name for name, target in _built_in(task).items() if not target.endswith(".npz") or _fits(name, task)]


def _fits(name: str, task: Task) -> bool:
    try:
        make_agent(name, task)
    except ValueError:
        return False
    return True


def make_agent(agent: Any, task: Task, **more: Any) -> Agent:
    """A new agent for `task`.

    `agent` is a name, the path of a policy or a fit, or "module:callable", any of which may end in arguments, as in
    "ppo(sample=True)". From Python it may also be a callable that takes the task, or an `Agent` to copy.
    """
    if isinstance(agent, Agent):
        if type(agent.task) is not type(task) or agent.task.observation_space != task.observation_space:
            raise ValueError(f"This {type(agent).__name__} was made for {agent.task}, not for {task}.")
        return deepcopy(agent)
    name, arguments = _split_arguments(agent) if isinstance(agent, str) else (agent, {})
    factory, arguments = _factory(name, task), arguments | more
    if isinstance(factory, type) and not issubclass(factory, Agent):
        raise ValueError(f"{name} is no subclass of cogzoo.agents.Agent. A model plays through the file of its fit.")
    parameters = list(inspect.signature(factory).parameters.values())[1:]
    if not any(parameter.kind is parameter.VAR_KEYWORD for parameter in parameters):
        checks.known(f"argument of {name}", arguments, [parameter.name for parameter in parameters])
    made = factory(task, **arguments)
    if not isinstance(made, Agent):
        raise ValueError(f"{name} must take the task and return a cogzoo.agents.Agent, not {made!r}.")
    return made


def _built_in(task: Task) -> dict[str, str]:
    return {"random": "base:Random"} | _AGENTS.get(type(task).__name__, {})


def _factory(name: Any, task: Task) -> Callable[..., Any]:
    if callable(name):
        return name
    if isinstance(name, Network):
        return _policy_factory(name)
    if isinstance(name, str) and (target := _built_in(task).get(name.lower())):
        if target == _MODEL:
            return lambda task, **arguments: _ours(_MODEL)(task, name.lower(), **arguments)
        return _shipped(target.format(task=task), task) if target.endswith(".npz") else _ours(target)
    if isinstance(name, (str, PathLike)) and name != "" and Path(name).exists():
        return _from_file(Path(name))
    if isinstance(name, str) and re.fullmatch(r"[\w.]+:[\w.]+", name):
        try:
            return resolve_name(name)
        except (ImportError, AttributeError) as error:
            raise ValueError(f"Cannot load the agent {name!r}: {error}.") from error
    if Path(str(name)).suffix or Path(str(name)).parent != Path():
        raise ValueError(f"There is no policy or fit at {name}.")
    homes = [home for home, agents in _AGENTS.items() if str(name).lower() in agents]
    problem = f"The agent {name!r} plays {', '.join(homes)} only" if homes else f"Unknown agent {name!r}"
    raise ValueError(
        f"{problem}. For {type(task).__name__}, choose from: {', '.join(agent_names(task))}, "
        "the path of a policy or a fit, or module:callable."
    )


def _ours(target: str) -> Callable[..., Any]:
    return resolve_name(f"cogzoo.agents.{target}")


def _shipped(file: str, task: Task) -> Callable[..., Any]:
    if not (SHIPPED / file).exists():
        raise ValueError(f"No policy ships for {task}. Train one with `cogzoo train`.")
    return _from_file(SHIPPED / file)


def _from_file(path: Path) -> Callable[..., Any]:
    if path.suffix.lower() == ".json":
        return lambda task, **arguments: _ours("human_models:fitted_agent")(task, path, **arguments)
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
        raise ValueError(
            f"Cannot read the agent {text!r}. Write name(key=value), with values as in Python: 3, 'text', False."
        ) from None

"""Agents by name, by file, or from the user's own module."""

import ast
import inspect
import os
import re
import warnings
from collections.abc import Callable, Sequence
from contextlib import suppress
from copy import deepcopy
from functools import partial
from os import PathLike
from pathlib import Path
from typing import Any, cast

from cogzoo import checks
from cogzoo.agents import model_agent
from cogzoo.agents.base import Agent, Random
from cogzoo.agents.ensemble import Ensemble
from cogzoo.agents.fit_file import load_fits, shipped_fits
from cogzoo.agents.policy import Policy
from cogzoo.agents.policy_agent import PolicyAgent
from cogzoo.agents.policy_file import POLICY, load_policy, runs_in
from cogzoo.agents.sb3 import from_sb3
from cogzoo.envs import Task
from cogzoo.models import Guessing, Model
from cogzoo.models.parameters import Parameters
from cogzoo.registry import Declaration, declaration_of, declarations, resolve
from cogzoo.support.notices import Notice
from cogzoo.support.signatures import parameters_of

type Factory = Callable[..., Agent]
type AgentSpec = str | PathLike[str] | Agent | Policy | type[Model] | Factory


def agent_names(task: Task) -> list[str]:
    """Those that can play these settings: a shipped policy fits some settings only."""
    declared = declaration_of(type(task))
    playable = [name for name, part in declared.agents.items() if not isinstance(part, Path) or _can_play(name, task)]
    return ["random", *declared.models, *playable]


def _can_play(name: str, task: Task) -> bool:
    with warnings.catch_warnings(action="ignore", category=Notice):
        try:
            make_agent(name, task)
        except ValueError:
            return False
    return True


def make_agent(agent: AgentSpec, task: Task, **more: object) -> Agent:
    """A new agent.

    Args:
        agent: A name, "module:name", or the path of a policy, a run, a fit, a Stable-Baselines3 model or an ONNX
            graph. Any of these may end in arguments, as in "ppo(sample=True)". From Python it may also be a callable
            that takes the task, a `Model` class, an `Agent` to copy, or what a `from_` function returns.
        task: The settings that it will play, which an environment has as its `task`.
        **more: Further arguments of the agent.
    """
    return agent_maker(agent, task, **more)()


def agent_maker(agent: AgentSpec, task: Task, **more: object) -> Callable[[], Agent]:
    """For making the same agent many times. A file is read now, and only once."""
    if isinstance(agent, Agent):
        if type(agent.task) is not type(task) or agent.task.observation_space != task.observation_space:
            raise ValueError(f"This {type(agent).__name__} was made for {agent.task}, not for {task}.")
        checks.known("argument of an agent that is already made", more, [])
        return partial(deepcopy, deepcopy(agent))
    name, arguments = _split_arguments(agent) if isinstance(agent, str) else (agent, {})
    arguments |= more
    if isinstance(name, (str, PathLike)) and Path(name).suffix.lower() == ".zip" and Path(name).exists():
        name = from_sb3(name, cast(Any, arguments.pop("normalizer", None)))
    return partial(_make, name, _factory(name, task), task, arguments)


def name_of(agent: AgentSpec) -> str:
    """What results call it."""
    return type(agent).__name__ if isinstance(agent, Agent) else getattr(agent, "__name__", str(agent))


def runs_of(agent: AgentSpec) -> list[AgentSpec]:
    """Each run of a folder of several seeds, or else the agent alone."""
    if not isinstance(agent, (str, PathLike)):
        return [agent]
    name = _split_arguments(agent)[0] if isinstance(agent, str) else agent
    arguments = agent.strip().removeprefix(str(name)) if isinstance(agent, str) else ""
    runs = runs_in(Path(name)) if name != "" and os.path.isdir(name) else []  # noqa: PTH112 (as in _split_arguments)
    return [f"{run}{arguments}" for run in runs] or [agent]


def _make(name: AgentSpec, factory: Factory, task: Task, arguments: dict[str, object]) -> Agent:
    advice = (
        f"{getattr(name, '__name__', name)} must take the task and return a cogzoo.agents.Agent. "
        "To play by a function of the observations, wrap it in cogzoo.agents.from_function."
    )
    parameters = list(parameters_of(factory).values())[1:]
    if not any(parameter.kind is parameter.VAR_KEYWORD for parameter in parameters):
        checks.known(f"argument of {name}", arguments, [parameter.name for parameter in parameters])
    try:
        made = factory(task, **arguments)
    except (TypeError, AttributeError) as error:
        if not inspect.isfunction(factory):
            raise
        raise ValueError(f"{advice} Given the task, it raised {error!r}.") from error
    if not isinstance(made, Agent):
        raise ValueError(f"{advice} It returned {made!r}.")
    if isinstance(name, str) and name.lower() in map(str.lower, declaration_of(type(task)).agents):
        made.adapts = False  # a task's own agents are written for its features
    return made


def _factory(name: AgentSpec, task: Task) -> Factory:
    declared = declaration_of(type(task))
    if isinstance(name, Policy):
        return partial(_policy_agent, name)
    if isinstance(name, type) and issubclass(name, Model):
        return partial(_model, name, name.__name__)
    if isinstance(name, type) and not issubclass(name, Agent):
        raise ValueError(f"{name.__name__} is no subclass of cogzoo.agents.Agent or cogzoo.models.Model.")
    if callable(name):
        return name
    if isinstance(name, str) and (factory := _by_name(name, declared, task)):
        return factory
    if isinstance(name, (str, PathLike)) and name != "" and Path(name).exists():
        return _from_file(Path(name))
    if isinstance(name, str) and re.fullmatch(r"[\w.]+:[\w.]+", name):
        try:
            found = resolve(name)
        except (ImportError, AttributeError) as error:
            raise ValueError(f"Cannot load the agent {name!r}: {error}.") from error
        return _factory(found, task)
    if Path(str(name)).suffix or Path(str(name)).parent != Path():
        raise ValueError(f"There is no policy or fit at {name}.")
    homes = [each.key for each in declarations() if str(name).lower() in (*each.agents, *each.models)]
    problem = f"The agent {name!r} plays {', '.join(homes)} only" if homes else f"Unknown agent {name!r}"
    raise ValueError(
        f"{problem}. For {type(task).__name__}, choose from: {', '.join(agent_names(task))}, "
        "the path of a policy or a fit, or module:callable."
    )


def _by_name(name: str, declared: Declaration, task: Task) -> Factory | None:
    agents = {"random": Random} | {each.lower(): part for each, part in declared.agents.items()}
    if part := agents.get(name.lower()):
        if not isinstance(part, Path):
            return _factory(resolve(part), task)
        policy = part.with_name(part.name.format(task=task))
        if not policy.exists():
            raise ValueError(f"No policy ships for {task}. Train one with `cogzoo train`.")
        return _from_file(policy)
    for each, part in declared.models.items():
        if each.lower() == name.lower():
            return partial(_model, resolve(part), each)
    return None


def _from_file(path: Path) -> Factory:
    if path.suffix.lower() == ".json":
        return partial(_fitted, path)
    if runs := runs_in(path):
        return partial(_ensemble, [load_policy(run / POLICY) for run in runs])
    return partial(_policy_agent, load_policy(path / POLICY if path.is_dir() else path))


def _policy_agent(policy: Policy, task: Task, **arguments: object) -> Agent:
    agent_class: Factory = resolve(declaration_of(type(task)).policy_agent) or PolicyAgent
    checks.known("argument of a policy", arguments, list(parameters_of(agent_class))[2:])
    return agent_class(task, policy, **arguments)


def _ensemble(policies: Sequence[Policy], task: Task, **arguments: object) -> Agent:
    return Ensemble(task, [_policy_agent(policy, task, **arguments) for policy in policies])


def _model(
    model_class: type[Model], name: str, task: Task, /, participant: object = None, **arguments: object
) -> Agent:
    """`participant` is one of the fitted people that ship with cogzoo, or "any" for a draw from them."""
    if participant is None:
        return people_agent(task, model_class, [{}], **arguments)
    return _fitted(shipped_fits(declaration_of(type(task)).data_key, name), task, participant, None, **arguments)


def _fitted(path: Path, task: Task, /, participant: object = "any", model: object = None, **arguments: object) -> Agent:
    fits, declared = load_fits(path), declaration_of(type(task))
    if declared.data_key != fits.task:
        raise ValueError(f"{path} holds fits to {fits.task} data, which cannot play {type(task).__name__}.")
    people = {fit["participant"]: fit["params"] for fit in fits.participants}
    if not people:
        raise ValueError(f"{path} holds no finished fit.")
    checks.one_of("participant", str(participant), [*people, "any"])
    checks.one_of(f"model for {path}:", model or fits.model, [fits.model])
    model_class = resolve(model) or declared_model(fits.model, declared)  # a file must not decide what gets imported
    if model_class is None:
        raise ValueError(f"This is a fit of your own {fits.model}. To import that, write PATH(model={fits.model!r}).")
    chosen = [people[str(participant)]] if str(participant) in people else list(people.values())
    return people_agent(task, model_class, chosen, **arguments)


def people_agent(task: Task, model_class: type[Model], people: Sequence[Parameters], /, **arguments: object) -> Agent:
    """An agent whose every participant is one of `people`, drawn at random."""
    make = resolve(declaration_of(type(task)).model_agent) or model_agent.model_agent
    agent = make(task, model_class, people, arguments)
    agent.adapts = False
    return agent


def declared_model(name: str, declared: Declaration) -> type[Model] | None:
    """One of the task's own models, by its name or its "module:Class". Nothing else is imported."""
    for each, part in declared.models.items():
        if name == each or (isinstance(part, type) and name == f"{part.__module__}:{part.__qualname__}"):
            return resolve(part)
    return Guessing if name == "random" and not declared.layout else None


def _split_arguments(text: str) -> tuple[str, dict[str, object]]:
    """The name may be a path with brackets of its own, so the arguments start at the first bracket that parses."""
    text = text.strip()
    if not text.endswith(")") or os.path.exists(text):  # noqa: PTH110 (Path raises for a text too long for a name)
        return text, {}
    for bracket in re.finditer(r"(?<=.)\(", text):
        with suppress(SyntaxError, ValueError):
            call = ast.parse("agent" + text[bracket.start() :], mode="eval").body
            if isinstance(call, ast.Call) and isinstance(call.func, ast.Name) and not call.args:
                return text[: bracket.start()].strip(), {
                    str(word.arg): ast.literal_eval(word.value) for word in call.keywords
                }
    raise ValueError(
        f"Cannot read the agent {text!r}. Write name(key=value), with values as in Python: 3, 'text', False."
    )

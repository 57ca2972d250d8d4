"""From a model's name and parameters, or from fits to people, to an agent for the task at hand."""

from pathlib import Path
from pkgutil import resolve_name
from typing import Any

from cogzoo import checks
from cogzoo.agents import observers, roles, sampling, urn
from cogzoo.agents.base import Agent
from cogzoo.agents.fit_file import load_fits, shipped_fits
from cogzoo.agents.simulator import Simulator
from cogzoo.envs.categorization import Categorization
from cogzoo.envs.role_choice import RoleChoice
from cogzoo.envs.sampling import AIASSampling
from cogzoo.envs.urn import Urn
from cogzoo.envs.zombie_escape.control.controller import Population
from cogzoo.models import OBSERVERS, ROLE_MODELS, URN_FORMS, UrnObserver

# The kind of data whose fits can play each task.
DATA_KINDS = {
    "ColorClouds": "color-clouds",
    "Gabor": "gabor",
    "Urn": "urn",
    "ZombieEscape": "zombie-escape",
    "RoleChoice": "zombie-escape",
}


def model_agent(task: Any, name: str, participant: Any = None, **arguments: Any) -> Agent:
    """`participant` is one of the fitted people that ship with cogzoo, or "any" for a draw from them."""
    if participant is None:
        return _agent(task, name, [{}], arguments)
    kind = DATA_KINDS.get(type(task).__name__, type(task).__name__)
    return fitted_agent(task, shipped_fits(kind, name), participant, **arguments)


def fitted_agent(task: Any, path: Path, participant: Any = "any", **arguments: Any) -> Agent:
    fits = load_fits(path)
    if DATA_KINDS.get(type(task).__name__) != fits.task:
        raise ValueError(f"{path} holds fits to {fits.task} data, which cannot play {type(task).__name__}.")
    people = {fit["participant"]: fit["params"] for fit in fits.participants}
    if not people:
        raise ValueError(f"{path} holds no finished fit.")
    checks.one_of("participant", str(participant), [*people, "any"])
    return _agent(
        task, fits.model, [people[str(participant)]] if str(participant) in people else list(people.values()), arguments
    )


def _agent(task: Any, name: str, people: list[dict[str, Any]], arguments: dict[str, Any]) -> Agent:
    if ":" in name:
        if arguments.pop("model", None) != name:  # a file must not decide what gets imported
            raise ValueError(f"This is a fit of your own {name}. To import that, write PATH(model={name!r}).")
        own = [resolve_name(name).named(each | arguments) for each in people]
        return Simulator(task, own) if hasattr(own[0], "respond") else observers.ObserverAgent(task, own)
    if isinstance(task, Categorization):
        checks.one_of("model", name, OBSERVERS)
        return observers.ObserverAgent(task, [OBSERVERS[name].named(each | arguments) for each in people])
    if isinstance(task, AIASSampling):
        checks.known("parameter (the environment sets sigma and the prior)", arguments, ["epsilon", "max_steps"])
        return sampling.Sampler(task, OBSERVERS[name](**arguments))  # type: ignore[arg-type]
    checks.one_of("model", name, URN_FORMS if isinstance(task, Urn) else ROLE_MODELS)
    if isinstance(task, Urn):
        checks.known("parameter", arguments, UrnObserver.bounds())
        return urn.Observer(task, [task.observer(uses=URN_FORMS[name], **each | arguments) for each in people])
    of_the_player = [] if isinstance(task, RoleChoice) else ["skill", "alone"]
    checks.known("parameter", arguments, [*ROLE_MODELS[name].bounds(), *of_the_player])
    skill, alone = arguments.pop("skill", None), arguments.pop("alone", False)
    models = [ROLE_MODELS[name](**each | arguments) for each in people]
    if isinstance(task, RoleChoice):
        return roles.Chooser(task, models)
    checks.one_of("value of alone", alone, [True, False])
    return roles.Player(task, models, skill if isinstance(skill, Population) else Population.of(skill), alone)

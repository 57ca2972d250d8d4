"""Each task's declaration: what it brings to each layer. Shared code looks a task up here and never names one."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, fields, replace
from importlib import import_module
from pathlib import Path
from pkgutil import resolve_name
from typing import Any, NamedTuple

import gymnasium
import pettingzoo

from cogzoo import checks

# A part is an object, or its "module:name", which is imported when the part is first needed.
type Part = Any
SHIPPED = Path(__file__).parent / "agents" / "shipped"


@dataclass(frozen=True)
class Track:
    """One table of `cogzoo bench scores`.

    Attributes:
        name: What `--track` calls it.
        env_id: The environment.
        episodes: How many each agent plays.
        metric: "return", or the field of `info` whose mean over trials is the score.
        description: The metric in words.
        env_args: The environment's arguments.
        training_args: Its arguments when the RL baselines are trained.
        models: Each model of people, by its row's label.
        references: Further agents that set the scale, beside `random` and `optimal`.
        people: A function that returns real people's total and count of the metric, one participant per row.
        note: A remark under the table.
        data: The data set on which `--likeness` compares agents with people.
    """

    name: str
    env_id: str
    episodes: int = 2000
    metric: str = "return"
    description: str = "mean return"
    env_args: Mapping[str, object] = field(default_factory=dict)
    training_args: Mapping[str, object] = field(default_factory=dict)
    models: Mapping[str, str] = field(default_factory=dict)
    references: Sequence[str] = ()
    people: Part = None
    note: str = ""
    data: str | None = None


class PettingZooForm(NamedTuple):
    """The id under which PettingZoo offers a game of several seats, with the entry points of its two APIs."""

    env_id: str
    parallel: str
    aec: str


@dataclass(frozen=True)
class Declaration:
    """What a task brings to each layer. Every field after `game` is a keyword of `register`, and is optional.

    A class or function may be given as "module:name". A task whose `Task` class is a subclass of another's inherits
    the parts that it leaves out, except for its key and tracks.

    Attributes:
        env_id: The Gymnasium id.
        game: The `Game` class, or a function of the number of games and the settings that returns one.
        key: A short name for study files, fits and `cogzoo recover`. By default it is the id.
        task: The `Task` class. By default it is found by making a game.
        agents: By name, callables that take the task and return an `Agent`, or the `Path` of a policy.
        models: By name, `Model` classes of people. Each can be fitted, and plays as an agent.
        compared: The models that `compare` and `recover` take by default. By default, all.
        model_agent: A function of the task, a model class, each person's parameters and further arguments, which
            returns their agent. The default plays a `ChoiceModel`.
        policy_agent: The class that plays a trained policy.
        recipes: By algorithm, each `Recipe` for training. The default is a general one.
        layout: The `Layout` class of its table of trials. The default has one row per step.
        data: The key of the task whose table of trials it writes, if that is another's.
        fitting: The `ModelFamily` class that fits its models. The default fits a `ChoiceModel`.
        tracks: Its tracks in the benchmark. The default scores the return.
        human_args: Arguments of the environment that apply whenever a person plays.
        human_episodes: How many episodes `cogzoo play` lasts by default.
        window: The function behind `cogzoo play`. The default asks one person for one step at a time.
        study: The `Procedure` class of a study in the browser, with the same default.
        versus: The function behind `cogzoo versus`. The default has agents meet each person's trials.
        with_partner: The id of its form in which an agent plays beside a `partner`.
        pettingzoo: Its PettingZoo form.
    """

    env_id: str
    game: Part
    key: str = ""
    task: Part = None
    agents: Mapping[str, Part] = field(default_factory=dict)
    models: Mapping[str, Part] = field(default_factory=dict)
    compared: Sequence[str] = ()
    model_agent: Part = None
    policy_agent: Part = None
    recipes: Part = None
    layout: Part = None
    data: str = ""
    fitting: Part = None
    tracks: Sequence[Track] = ()
    human_args: Mapping[str, object] = field(default_factory=dict)
    human_episodes: int = 0
    window: Part = None
    study: Part = None
    versus: Part = None
    with_partner: str = ""
    pettingzoo: PettingZooForm | None = None

    @property
    def data_key(self) -> str:
        """The key under which its tables are read and its fits are saved."""
        return self.data or self.key


_declared: dict[str, Declaration] = {}
_task_names: dict[str, str | None] = {}  # by id, "module:name" of the `Task` class


def register(env_id: str, game: Part, **parts: Part) -> None:
    """Give a game a Gymnasium id with a native batch form, and declare its task to every command.

    Args:
        env_id: The id, such as "Bandit-v0".
        game: The `Game` class, or its "module:name".
        **parts: Any further fields of `Declaration`.
    """
    checks.keywords("register", parts, [each.name for each in fields(Declaration)][2:])
    parts.setdefault("key", env_id)
    declared = Declaration(env_id, game, **parts)
    if any(other.key == declared.key and other.env_id != env_id for other in _declared.values()):
        raise ValueError(f"The key {declared.key!r} belongs to another task.")
    _declared[env_id] = replace(declared, data=declared.data_key) if declared.layout else declared
    _task_names.pop(env_id, None)
    gymnasium.register(
        env_id,
        entry_point="cogzoo.envs.single:SingleEnv",
        vector_entry_point="cogzoo.envs.batch:BatchEnv",
        kwargs={"game": game},
        # The environments check order and actions themselves, faster than these two wrappers.
        order_enforce=False,
        disable_env_checker=True,
    )
    if form := declared.pettingzoo:
        pettingzoo.register("parallel", form.env_id, form.parallel)
        pettingzoo.register("aec", form.env_id, form.aec)


def resolve(part: Part) -> Part:
    return resolve_name(part) if isinstance(part, str) else part


def gymnasium_ids() -> list[str]:
    return list(_declared)


def pettingzoo_ids() -> list[str]:
    return [each.pettingzoo.env_id for each in _declared.values() if each.pettingzoo]


def env_ids() -> list[str]:
    return pettingzoo_ids() + gymnasium_ids()


def full_id(name: str) -> str:
    """The registered id that `name` means: an id, whose namespace, version and letter case are optional, or a key.

    As in Gymnasium, "module:id" first imports the module that registers it.
    """
    module, _, name = name.rpartition(":")
    if module.endswith(".py"):
        raise ValueError(f"Name the module without .py: {module.removesuffix('.py')}:{name}.")
    if module:
        try:
            import_module(module)
        except ModuleNotFoundError as error:
            raise ValueError(f"Cannot load the environment {module}:{name}: {error}.") from None
    if name in env_ids():
        return name
    for env_id in env_ids():
        short = env_id.rpartition("/")[2]
        spellings = (env_id, env_id.rpartition("-v")[0], short, short.rpartition("-v")[0])
        if name.lower() in map(str.lower, spellings):
            return env_id
    for each in _declared.values():
        if each.key.lower() == name.lower():
            return each.pettingzoo.env_id if each.pettingzoo else each.env_id
    raise ValueError(f"Unknown environment {name!r}. Choose from: {', '.join(env_ids())}, or module:id for your own.")


def gymnasium_id(name: str) -> str:
    """As `full_id`, but a PettingZoo id gives the Gymnasium form of the same game."""
    return _entry(name).env_id


def game_of(name: str) -> str | Callable[..., Any]:
    return _entry(name).game


def declaration(name: str) -> Declaration:
    """The declaration of the task behind an id or a key, with the parts that it inherits."""
    entry = _entry(name)
    return entry if _task_name(entry) is None else declaration_of(_task_class(entry))


def declaration_of(task_class: type) -> Declaration:
    """The same for a `Task` class. One that was never registered gets every default."""
    names = [_name_of(each) for each in task_class.__mro__]
    lineage = [entry for name in names for entry in list(_declared.values()) if _task_name(entry) == name]
    if not lineage:
        return Declaration("", None, key=task_class.__name__)
    merged = lineage[0]
    for parent in lineage[1:]:
        missing = {name: value for name, value in vars(parent).items() if not getattr(merged, name)}
        missing |= {"tracks": merged.tracks, "pettingzoo": merged.pettingzoo}
        for name in ("agents", "models"):
            missing[name] = {**getattr(parent, name), **getattr(merged, name)}
        merged = replace(merged, **missing)
    return merged


def declarations() -> list[Declaration]:
    """Each task as it was declared, without inherited parts. Further ids of the same task are left out."""
    tasks: dict[str, Declaration] = {}
    for entry in list(_declared.values()):
        tasks.setdefault(_task_name(entry) or entry.env_id, entry)
    return list(tasks.values())


def _entry(name: str) -> Declaration:
    env_id = full_id(name)
    forms = {each.pettingzoo.env_id: each for each in _declared.values() if each.pettingzoo}
    return forms.get(env_id) or _declared[env_id]


def _task_name(entry: Declaration) -> str | None:
    """None for a task that is not named, and whose game cannot be made without arguments."""
    if entry.env_id not in _task_names:
        _task_names[entry.env_id] = None  # making a game may look tasks up again
        if isinstance(entry.task, str):
            _task_names[entry.env_id] = entry.task
        else:
            with suppress(TypeError, ValueError):
                _task_names[entry.env_id] = _name_of(_task_class(entry))
    return _task_names[entry.env_id]


def _task_class(entry: Declaration) -> type:
    return resolve(entry.task) or getattr(resolve(entry.game), "task_type", None) or type(resolve(entry.game)(1).task)


def _name_of(cls: type) -> str:
    return f"{cls.__module__}:{cls.__qualname__}"

"""The study file. Every mistake in it is reported by its key before anyone can join."""

import tomllib
from dataclasses import MISSING, dataclass, field, fields, is_dataclass
from pathlib import Path
from typing import Any, get_args, get_origin

from cogzoo import checks
from cogzoo.envs.zombie_escape import CONDITIONS
from cogzoo.study.match import Match, protocol
from cogzoo.study.sitting import ENV_IDS, make_sitting

STUDIES = Path(__file__).with_name("studies")
OUTCOMES = ("completed", "no_consent", "failed_check", "no_partner", "partner_left", "dropped")
DEFAULT_PARTNER = "ppo-partner"
_LARGEST = 10**6  # no count, time or amount in a study comes near


@dataclass(frozen=True)
class Question:
    question: str
    options: list[str]
    answer: str


@dataclass(frozen=True)
class Dyads:
    conditions: Any = "experiment"
    partner: str = "human"  # or "agent"
    agent: str = DEFAULT_PARTNER
    wait_seconds: float = 300
    when_wait_runs_out: str = "leave"  # or "agent"
    announce_seconds: float = 4
    countdown_seconds: float = 3
    feedback_seconds: float = 1.5
    break_every: int = 5
    break_seconds: float = 60
    longest_break_seconds: float = 240
    reconnect_seconds: float = 90
    max_interruptions: int = 10
    max_trials: int = 0  # 0 for no limit

    @property
    def uses_agent(self) -> bool:
        return "agent" in (self.partner, self.when_wait_runs_out)


@dataclass(frozen=True)
class Trials:
    count: int = 100
    break_every: int = 50
    feedback: bool = True
    fixation_ms: float = 500
    stimulus_ms: float = 50  # Gabors only; the other stimuli stay until the response
    env: dict = field(default_factory=dict)


@dataclass(frozen=True)
class Pay:
    currency: str = "$"
    per_success: float = 0
    max_bonus: float = _LARGEST
    partial: float = 0
    partial_per_condition: float = 0


@dataclass(frozen=True)
class Study:
    title: str
    consent: str
    instructions: list[str]
    task: str = "zombie-escape"
    questions: list[Question] = field(default_factory=list)
    check_attempts: int = 3
    require_prolific_id: bool = False
    allow_repeats: bool = False
    max_participants: int = 10_000
    zombie_escape: Dyads = field(default_factory=Dyads)
    trials: Trials = field(default_factory=Trials)
    pay: Pay = field(default_factory=Pay)
    codes: dict = field(default_factory=dict)


def study_path(name: str | Path) -> Path:
    """A file, or the name of a study that ships with cogzoo."""
    if Path(name).is_file():
        return Path(name)
    shipped = sorted(path.stem for path in STUDIES.glob("*.toml"))
    if str(name) not in shipped:
        raise FileNotFoundError(f"{name} is no file, and none of the shipped studies: {', '.join(shipped)}.")
    return STUDIES / f"{name}.toml"


def read_settings(name: str | Path) -> Study:
    path = study_path(name)
    try:
        written = tomllib.loads(path.read_text("utf-8-sig"))
        study = _read(Study, written, "")
        _check(study, written)
    except ValueError as error:
        raise ValueError(f"{path}: {error}") from None
    return study


def _read(kind: Any, value: Any, key: str) -> Any:
    if is_dataclass(kind) and isinstance(value, dict):
        prefix, known = f"{key}." * bool(key), {each.name: each for each in fields(kind)}
        checks.known("key", [prefix + name for name in value], [prefix + name for name in known])
        for name, each in known.items():
            if name not in value and each.default is each.default_factory is MISSING:
                raise ValueError(f"The key {prefix}{name} is missing.")
        return kind(**{name: _read(known[name].type, each, prefix + name) for name, each in value.items()})  # type: ignore[operator]
    if get_origin(kind) is list and isinstance(value, list):
        return [_read(get_args(kind)[0], each, f"{key}[{index}]") for index, each in enumerate(value, 1)]
    if kind is int:
        checks.whole(key, value, 0, _LARGEST)
    elif kind is float:
        checks.number(key, value, 0, _LARGEST)
    elif kind is not Any and type(value) is not kind:
        wanted = {str: "text in quotes", bool: "true or false"}.get(kind, "a list" if get_origin(kind) else "a table")
        raise ValueError(f"{key} must be {wanted}, not {value!r}.")
    return value


def _check(study: Study, written: dict[str, Any]) -> None:
    checks.one_of("task", study.task, ["zombie-escape", *ENV_IDS])
    if (unused := "trials" if study.task == "zombie-escape" else "zombie_escape") in written:
        raise ValueError(f"The table {unused} does not apply to task = {study.task!r}.")
    for key, count in [
        ("check_attempts", study.check_attempts),
        ("trials.count", study.trials.count),
        ("max_participants", study.max_participants),
    ]:
        checks.whole(key, count, 1)
    for index, question in enumerate(study.questions, 1):
        checks.one_of(f"questions[{index}].answer", question.answer, question.options)
    checks.known("key", [f"codes.{name}" for name in study.codes], [f"codes.{name}" for name in OUTCOMES])
    for name, code in study.codes.items():
        if not (isinstance(code, str) and code.isalnum()) or list(study.codes.values()).count(code) > 1:
            raise ValueError(f"codes.{name} must be letters and digits in quotes, and differ from the other codes.")
    dyads = study.zombie_escape
    checks.one_of("zombie_escape.partner", dyads.partner, ["human", "agent"])
    checks.one_of("zombie_escape.when_wait_runs_out", dyads.when_wait_runs_out, ["leave", "agent"])
    if dyads.longest_break_seconds <= dyads.break_seconds:
        raise ValueError("zombie_escape.longest_break_seconds must be above break_seconds.")
    key = "trials.env"
    try:
        if study.task != "zombie-escape":
            make_sitting(study.task, study.trials.env).reset()
            return
        key = "zombie_escape.conditions"
        names = [each.name for each in Match(protocol(dyads.conditions, 0), 0).conditions]
        if len(set(names)) < len(names) or not set(names) <= CONDITIONS.keys():
            raise ValueError("List each of P1, P2 and 1 to 18 at most once.")
        key = "zombie_escape.agent"
        if dyads.uses_agent:
            Match(names, 0, [dyads.agent, None]).agent_action(0)
    except (ValueError, TypeError) as error:
        raise ValueError(f"{key}: {error}") from None

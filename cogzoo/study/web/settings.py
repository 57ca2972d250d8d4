"""The study file. Every mistake in it is reported by its key before anyone can join."""

from abc import abstractmethod
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Annotated, Self

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from cogzoo import checks, tasks
from cogzoo.envs import Task
from cogzoo.support.rows import Row

OUTCOMES = ("completed", "no_consent", "failed_check", "no_partner", "partner_left", "dropped")
_LARGEST = 10**6  # no count, time or amount in a study comes near
Count = Annotated[int, Field(ge=0, le=_LARGEST)]
Positive = Annotated[int, Field(ge=1, le=_LARGEST)]
Amount = Annotated[float, Field(ge=0, le=_LARGEST)]


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, strict=True)


class CheckQuestion(Section):
    question: str
    options: list[str]
    answer: str


class Pay(Section):
    currency: str = "$"
    per_success: Amount = 0
    max_bonus: Amount = _LARGEST
    partial: Amount = 0
    partial_per_condition: Amount = 0


class Study(Section):
    """The keys of every study. Each procedure's subclass adds a table of its own."""

    title: str
    consent: str
    instructions: list[str] | None = None  # by default, the task's
    task: str = tasks.DEFAULT
    questions: list[CheckQuestion] = []
    check_attempts: Positive = 3
    require_prolific_id: bool = False
    allow_repeats: bool = False
    max_participants: Positive = 10_000
    pay: Pay = Pay()
    codes: dict[str, str] = {}

    @classmethod
    def read(cls, written: Row) -> Self:
        try:
            study = cls.model_validate(written)
        except ValidationError as error:
            raise ValueError(_in_words(error)) from None
        study.check()
        return study

    def check(self) -> None:
        """Whatever the types alone do not rule out."""
        for index, question in enumerate(self.questions, 1):
            checks.one_of(f"questions[{index}].answer", question.answer, question.options)
        checks.known("key", [f"codes.{name}" for name in self.codes], [f"codes.{name}" for name in OUTCOMES])
        for name, code in self.codes.items():
            if not code.isalnum() or list(self.codes.values()).count(code) > 1:
                raise ValueError(f"codes.{name} must be letters and digits in quotes, and differ from the other codes.")

    def pages(self) -> list[str]:
        return self.played_task().instructions() if self.instructions is None else self.instructions

    @abstractmethod
    def played_task(self) -> Task: ...

    @abstractmethod
    def design_keys(self) -> list[str]:
        """The dotted keys that say what people play. A file with other values of these is another study."""

    @abstractmethod
    def shortened(self, trials: int) -> Self:
        """For a rehearsal."""

    @property
    def people_per_game(self) -> int:
        return 1


@contextmanager
def blaming(key: str) -> Iterator[None]:
    try:
        yield
    except (ValueError, TypeError) as error:
        raise ValueError(f"{key}: {error}") from None


def _in_words(error: ValidationError) -> str:
    first = min(error.errors(), key=lambda each: each["type"] != "extra_forbidden")  # a misspelt key is also missing
    key = "".join(f"[{part + 1}]" if isinstance(part, int) else f".{part}" for part in first["loc"]).lstrip(".")
    if first["type"] == "extra_forbidden":
        return f"Unknown key {key!r}. `cogzoo serve NAME --print` shows the keys of each shipped study."
    if first["type"] == "missing":
        return f"The key {key} is missing."
    requirement = (
        first["msg"]
        .replace("Input should be", "must be")
        .replace("a valid ", "a ")
        .replace("a integer", "a whole number")
    )
    return f"{key} {requirement}, not {first['input']!r}."

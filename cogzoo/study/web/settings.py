"""The study file."""

from abc import abstractmethod
from collections.abc import Collection
from pathlib import Path
from typing import Annotated, ClassVar, Literal, Self

from pydantic import ConfigDict, Field

from cogzoo import checks, tasks
from cogzoo.envs.picture import Picture
from cogzoo.study.payments import ACTIONS
from cogzoo.study.web.pay import Pay
from cogzoo.study.web.questionnaire import Questionnaire
from cogzoo.study.web.sections import Name, Positive, Section, blaming, check_names
from cogzoo.support.rows import Row

MAX_ARMS = MAX_BLOCKS = 50


class Play(Section):
    """The table that says what is played. An arm or a block may set any of its keys.

    Attributes:
        design_keys: Those that may not change once somebody has joined.
    """

    design_keys: ClassVar[tuple[str, ...]]
    seed: Annotated[int, Field(ge=0)] | None = None  # by default, everyone has their own

    @abstractmethod
    def prepare(self, task: str, folder: Path, given: Collection[str]) -> None:
        """Read the files that it names, and check what the types do not. An arm or block set the keys `given`."""

    @abstractmethod
    def instructions(self) -> tuple[list[str], Picture]:
        """The task's own pages, and a picture of it that is nobody's trial."""

    @abstractmethod
    def shortened(self, trials: int) -> Self:
        """For a rehearsal."""

    def design(self) -> Row:
        return self.model_dump(mode="json", include={"seed", *self.design_keys})

    def limits(self) -> list[str]:
        """What a participant is told of them."""
        return []

    @property
    def people_per_game(self) -> int:
        return 1


class CheckQuestion(Section):
    question: str
    options: list[str]
    answer: str


class Variant(Section):
    """Any further key is one of `Play`'s."""

    model_config = ConfigDict(extra="allow")
    name: Name
    instructions: list[str] | None = None


class BlockEntry(Variant):
    practice: bool = False


class Arm(Variant):
    blocks: Annotated[list[BlockEntry], Field(max_length=MAX_BLOCKS)] = []  # in place of the study's


class Study(Section):
    """The keys of every study. Each procedure's subclass adds its `Play`, under the name in `table`."""

    table: ClassVar[str]
    title: str
    consent: str
    instructions: list[str] | None = None  # by default, the task's
    debrief: str = ""
    task: str = tasks.DEFAULT
    questions: list[CheckQuestion] = []
    check_attempts: Positive = 3
    require_prolific_id: bool = False
    allow_repeats: bool = False
    max_participants: Positive = 10_000
    arms: Annotated[list[Arm], Field(max_length=MAX_ARMS)] = []
    blocks: Annotated[list[BlockEntry], Field(max_length=MAX_BLOCKS)] = []
    block_order: Literal["counterbalanced", "fixed"] = "counterbalanced"
    questionnaires: list[Questionnaire] = []
    pay: Pay = Pay()
    codes: dict[str, str] = {}

    @property
    def play(self) -> Play:
        return getattr(self, self.table)

    def check(self) -> None:
        """Whatever the types alone do not rule out."""
        for index, question in enumerate(self.questions, 1):
            checks.one_of(f"questions[{index}].answer", question.answer, question.options)
        checks.known("key", [f"codes.{name}" for name in self.codes], [f"codes.{name}" for name in ACTIONS])
        for name, code in self.codes.items():
            if not code.isalnum() or list(self.codes.values()).count(code) > 1:
                raise ValueError(f"codes.{name} must be letters and digits in quotes, and differ from the other codes.")
        check_names("arms", [arm.name for arm in self.arms])
        lists = [self.blocks, *(arm.blocks for arm in self.arms)]
        for blocks in lists:
            check_names("blocks", [block.name for block in blocks])
        check_names("questionnaires", [each.name for each in self.questionnaires])
        for index, each in enumerate(self.questionnaires, 1):
            with blaming(f"questionnaires[{index}]"):
                each.check()
                checks.known("arm", each.arms, [arm.name for arm in self.arms])
                checks.known("block", each.blocks, [block.name for blocks in lists for block in blocks])
                if each.when == "between" and all(sum(not block.practice for block in own) < 2 for own in lists):
                    raise ValueError('when = "between" needs two blocks that are not practice.')

"""What a task's `study` supplies: everything that happens to a participant after the instructions."""

import tomllib
from abc import ABC, abstractmethod
from collections.abc import Coroutine
from pathlib import Path
from typing import ClassVar, NamedTuple

from cogzoo import tasks
from cogzoo.registry import declaration, resolve
from cogzoo.study.store import ParticipantRow
from cogzoo.study.web import study_path
from cogzoo.study.web.bots import Bot
from cogzoo.study.web.participant import Participant
from cogzoo.study.web.running import RunningStudy
from cogzoo.study.web.settings import Study, blaming

_DEFAULT = "cogzoo.study.web.one_person:OnePersonProcedure"


class Group(NamedTuple):
    members: list[Participant]
    work: Coroutine[None, None, None]


class Procedure(ABC):
    """One for the whole study.

    Attributes:
        study_class: The keys of its study file.
        bot_class: Plays it in a rehearsal.
        script: The page's module for its screens, in `static`.
        first_phase: Of a participant who has passed the check.
    """

    study_class: ClassVar[type[Study]]
    bot_class: ClassVar[type[Bot]] = Bot
    script: ClassVar[str]
    first_phase: ClassVar[str] = "playing"

    def __init__(self, running: RunningStudy) -> None:
        self.running = running

    @abstractmethod
    async def lead(self, person: Participant) -> None:
        """From the end of the instructions, or from wherever the database says that this person was."""

    async def group_of(self, row: ParticipantRow) -> Group | None:
        """Everyone with whom this person was playing, and the work that takes them all on from there."""
        return None

    def close(self) -> None:  # noqa: B027
        pass


def procedure_for(task: str) -> type[Procedure]:
    return resolve(declaration(task).study or _DEFAULT)


def read_settings(name: str | Path) -> Study:
    path = study_path(name)
    with blaming(str(path)):
        written = tomllib.loads(path.read_text("utf-8-sig"))
        with blaming("task"):
            procedure = procedure_for(str(written.get("task", tasks.DEFAULT)))
        return procedure.study_class.read(written)

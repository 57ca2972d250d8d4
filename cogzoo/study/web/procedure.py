"""What a task's `study` supplies: how a block is played."""

import tomllib
from abc import ABC, abstractmethod
from pathlib import Path
from typing import ClassVar

from cogzoo import tasks
from cogzoo.registry import declaration, resolve
from cogzoo.study.web import study_path
from cogzoo.study.web.bots import Bot
from cogzoo.study.web.design import Block, Design
from cogzoo.study.web.participant import Participant
from cogzoo.study.web.running import RunningStudy
from cogzoo.study.web.sections import blaming
from cogzoo.study.web.settings import Study

_DEFAULT = "cogzoo.study.web.one_person.procedure:OnePersonProcedure"


class Procedure(ABC):
    """One for the whole study.

    Attributes:
        study_class: The keys of its study file.
        bot_class: Plays it in a rehearsal.
        script: The page's module for its screens, in `static`.
        live_columns: What the live page shows of each person, beside what it shows in every study.
        n_held_actions: In a real-time task, how many actions a page can hold down.
    """

    study_class: ClassVar[type[Study]]
    bot_class: ClassVar[type[Bot]] = Bot
    script: ClassVar[str]
    live_columns: ClassVar[tuple[str, ...]] = ()
    n_held_actions: ClassVar[int] = 0

    def __init__(self, running: RunningStudy) -> None:
        self.running = running

    async def start(self) -> None:  # noqa: B027
        pass

    @abstractmethod
    async def play(self, person: Participant, block: Block) -> None:
        """From wherever the database says that this person was, until the block or their study has ended."""

    def close(self) -> None:  # noqa: B027
        pass


def procedure_for(task: str) -> type[Procedure]:
    return resolve(declaration(task).study or _DEFAULT)


def read_design(name: str | Path, rehearsal_trials: int = 0) -> Design:
    path = study_path(name)
    with blaming(str(path)):
        written = tomllib.loads(path.read_text("utf-8-sig"))
        if "trials" in written and "task" not in written:
            raise ValueError('The key task is missing. A one-person study needs one, such as task = "urn".')
        with blaming("task"):
            procedure = procedure_for(str(written.get("task", tasks.DEFAULT)))
        return Design(procedure.study_class.read(written), path.parent, rehearsal_trials)

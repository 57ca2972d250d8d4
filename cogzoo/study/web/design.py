"""A study's arms and blocks, and the steps that each person takes through them."""

import json
import zlib
from collections.abc import Sequence
from html import escape
from pathlib import Path
from typing import NamedTuple

import numpy as np

from cogzoo.study.schema import ParticipantRow
from cogzoo.study.web.markup import Markup
from cogzoo.study.web.questionnaire import Form
from cogzoo.study.web.sections import blaming
from cogzoo.study.web.settings import Arm, BlockEntry, Play, Study
from cogzoo.study.web.shapes import picture_as_json
from cogzoo.support.rows import Row


class Block(NamedTuple):
    """A stretch of play with one set of settings. A study without arms or blocks has one, with empty names."""

    arm: str
    name: str
    settings: Play
    practice: bool
    has_own_seed: bool
    task_pages: list[Row]  # empty where the study file gives the instructions
    own_pages: list[Row]
    position: int = 0  # in a person's session, from 1

    @property
    def key(self) -> str:
        return self.name

    def seed(self, own: int) -> int:
        """A seed that serves several blocks gives each its own trials."""
        seed = own if self.settings.seed is None else self.settings.seed
        if not self.name or self.has_own_seed:
            return seed
        return int(np.random.default_rng([seed, zlib.crc32(self.name.encode())]).integers(2**48))

    def columns(self) -> Row:
        """Of each of its trials."""
        named = {"block": self.name, "position": self.position} if self.name else {}
        return ({"arm": self.arm} if self.arm else {}) | named | {"practice": self.practice}


class Briefing(NamedTuple):
    """The pages before a block."""

    pages: list[Row]
    block: str

    @property
    def key(self) -> str:
        return json.dumps([self.block])


Step = Block | Briefing | Form


class Design:
    def __init__(self, study: Study, folder: Path, rehearsal_trials: int = 0) -> None:
        study.check()
        self.study, self.folder, self.markup = study, folder, Markup(folder)
        self.rehearsal_trials = rehearsal_trials
        self.consent, self.debrief = self._html("consent", study.consent), self._html("debrief", study.debrief)
        self._forms = [
            Form(each, self._html(f"questionnaires[{index}].text", each.text))
            for index, each in enumerate(study.questionnaires, 1)
        ]
        self.blocks: dict[str, dict[str, Block]] = {}
        self._instructions: dict[str, list[Row]] = {}
        for arm in study.arms or [Arm.model_construct(name="")]:
            written = study.instructions if arm.instructions is None else arm.instructions
            self._instructions[arm.name] = self._pages("instructions", written or [])
            entries = arm.blocks or study.blocks or [BlockEntry.model_construct(name="")]
            self.blocks[arm.name] = {each.name: self._block(arm, each, written is None) for each in entries}

    def _html(self, key: str, text: str) -> str:
        with blaming(key):
            return self.markup.html(text)

    def _pages(self, key: str, texts: Sequence[str]) -> list[Row]:
        return [{"html": self._html(f"{key}[{index}]", text)} for index, text in enumerate(texts, 1)]

    def _block(self, arm: Arm, entry: BlockEntry, task_instructs: bool) -> Block:
        study, of_arm, of_block = self.study, arm.model_extra or {}, entry.model_extra or {}
        written = _merged(_merged(study.play.model_dump(exclude_unset=True), of_arm), of_block)
        try:
            settings = type(study.play).read(written)
            settings.prepare(study.task, self.folder, [*of_arm, *of_block])
        except (ValueError, OSError) as error:
            raise ValueError(f"{_place(arm.name, entry.name) or study.table + '.'}{error}") from None
        with blaming("task"):
            texts, picture = settings.instructions()
            task_pages = self._pages("instructions", texts if task_instructs else [])
            for page in task_pages[:1]:
                page["picture"] = picture_as_json(picture)
            json.dumps(picture_as_json(picture))
        own_pages = self._pages(f"{_place(arm.name, entry.name)}instructions", entry.instructions or [])
        settings = settings.shortened(self.rehearsal_trials) if self.rehearsal_trials else settings
        return Block(arm.name, entry.name, settings, entry.practice, "seed" in of_block, task_pages, own_pages)

    def people_per_game(self, arm: str) -> int:
        return max(block.settings.people_per_game for block in self.blocks[arm].values())

    def orders(self, arm: str) -> list[list[str]]:
        """Practice blocks keep their places, and the others take the rows of a balanced Latin square."""
        names = list(self.blocks[arm])
        moving = [name for name in names if not self.blocks[arm][name].practice]
        if self.study.block_order == "fixed" or len(moving) < 2:
            return [names]
        orders = []
        for row in williams_design(len(moving)):
            shuffled = (moving[index] for index in row)
            orders.append([next(shuffled) if name in moving else name for name in names])
        return orders

    def _blocks_of(self, person: ParticipantRow) -> list[Block]:
        blocks = self.blocks[person["arm"]]
        order = json.loads(person["block_order"]) if person["block_order"] else list(blocks)
        return [blocks[name]._replace(position=position) for position, name in enumerate(order, 1)]

    def instructions(self, person: ParticipantRow) -> list[Row]:
        """The pages before the check. The last says what limits and pay apply."""
        blocks, study = self._blocks_of(person), self.study
        terms = study.pay.terms(self.people_per_game(person["arm"]) > 1)
        if study.pay.per_success and any(block.practice for block in blocks):
            terms.append("Practice earns no bonus.")
        terms += dict.fromkeys(line for block in blocks for line in block.settings.limits())
        listed = "".join(f"<li>{escape(line)}</li>" for line in terms)
        last = [{"html": f"<h2>Good to know</h2><ul>{listed}</ul>"}] if terms else []
        return [*self._instructions[person["arm"]], *blocks[0].task_pages, *last]

    def steps(self, person: ParticipantRow) -> list[Step]:
        """Everything after the check."""
        blocks = self._blocks_of(person)
        forms = [form for form in self._forms if person["arm"] in (form.questionnaire.arms or self.blocks)]
        counted = [block.name for block in blocks if not block.practice]
        steps: list[Step] = [form for form in forms if form.questionnaire.when == "before"]
        for block, previous in zip(blocks, [blocks[0], *blocks], strict=False):
            is_new_task = [page["html"] for page in block.task_pages] != [page["html"] for page in previous.task_pages]
            if pages := [*(block.task_pages if is_new_task else []), *block.own_pages]:
                steps.append(Briefing(pages, block.name))
            steps.append(block)
            follows = {"between": counted[:-1], "after-each-block": counted}
            for form in forms:
                if block.name in (form.questionnaire.blocks or follows.get(form.questionnaire.when, [])):
                    steps.append(form._replace(block=block.name))
        return steps + [form for form in forms if form.questionnaire.when == "after"]

    def next_block(self, person: ParticipantRow, after: str) -> str | None:
        names = [block.name for block in self._blocks_of(person)]
        return next(iter(names[names.index(after) + 1 :]), None)

    def facts(self) -> Row:
        """What may not change once somebody has joined. Texts, pay and waiting times may."""
        study = self.study
        facts: Row = {"title": study.title, "arms": [arm.name for arm in study.arms]}
        for arm, blocks in self.blocks.items():
            if "" not in blocks:
                facts[f"{_place(arm, '')}blocks"] = [
                    study.block_order,
                    *([each.name, each.practice] for each in blocks.values()),
                ]
            for block in blocks.values():
                place = _place(arm, block.name) or f"{study.table}."
                facts |= {f"{place}{key}": value for key, value in block.settings.design().items()}
        for each in study.questionnaires:
            items = [[item.name, item.kind, item.points, len(item.options)] for item in each.items]
            facts[f"questionnaire {each.name}"] = [each.when, each.arms, each.blocks, items]
        return facts


def williams_design(size: int) -> list[list[int]]:
    """Each number comes equally often in each place, and equally often straight after each other one."""
    first = [(index + 1) // 2 if index % 2 else -index // 2 % size for index in range(size)]
    rows = [[(each + shift) % size for each in first] for shift in range(size)]
    return rows + [row[::-1] for row in rows] if size % 2 else rows


def _merged(table: Row, changes: Row) -> Row:
    """A key that holds a table, such as `env`, is merged too."""
    return table | {
        key: table[key] | value if isinstance(value, dict) and isinstance(table.get(key), dict) else value
        for key, value in changes.items()
    }


def _place(arm: str, block: str) -> str:
    return (f"arm {arm}: " if arm else "") + (f"block {block}: " if block else "")

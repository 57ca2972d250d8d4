"""Questionnaires: how the study file gives them, and asking them a page at a time."""

import json
import time
from collections.abc import Sequence
from functools import partial
from typing import Annotated, Literal, NamedTuple

from pydantic import Field

from cogzoo.study.store import Store, insert
from cogzoo.study.web.participant import Participant
from cogzoo.study.web.sections import Name, Section, blaming, check_names
from cogzoo.support.rows import Row

MAX_CHARACTERS = 1000  # of free text. A page has at most two such items, which then fit into one message
_PAGE_HEIGHT = 12  # lines
_LARGEST_NUMBER = 1e12
_OWN_KEYS = {"scale": {"points", "labels"}, "choice": {"options"}, "number": {"low", "high"}, "text": set[str]()}


class Item(Section):
    name: Name
    kind: Literal["scale", "choice", "number", "text"]
    question: str
    required: bool = True
    points: Annotated[int, Field(ge=2, le=11)] = 7
    labels: list[str] = []  # of a scale's two ends
    options: list[str] = []
    low: float = -_LARGEST_NUMBER
    high: float = _LARGEST_NUMBER

    def check(self) -> None:
        if strays := self.model_fields_set & set.union(*_OWN_KEYS.values()) - _OWN_KEYS[self.kind]:
            raise ValueError(f"An item of the kind {self.kind} has no {min(strays)}.")
        if len(self.labels) not in (0, 2):
            raise ValueError("labels must name the scale's two ends.")
        if self.kind == "choice" and not 2 <= len(set(self.options)) == len(self.options):
            raise ValueError("options must list two or more different answers.")
        if not -_LARGEST_NUMBER <= self.low < self.high <= _LARGEST_NUMBER:
            raise ValueError(f"low must be below high, and both within {_LARGEST_NUMBER:g} of 0.")

    def accepts(self, value: object) -> bool:
        if value is None:
            return not self.required
        match self.kind:
            case "scale":
                return type(value) is int and 1 <= value <= self.points
            case "choice":
                return value in self.options
            case "number":
                return isinstance(value, int | float) and type(value) is not bool and self.low <= value <= self.high
            case "text":
                return isinstance(value, str) and len(value) <= MAX_CHARACTERS

    @property
    def height(self) -> int:
        return {"scale": 4, "choice": 2 + len(self.options), "number": 3, "text": 6}[self.kind]


class Questionnaire(Section):
    name: Name
    when: Literal["before", "between", "after-each-block", "after"]
    items: Annotated[list[Item], Field(min_length=1)]
    text: str = ""
    arms: list[str] = []  # by default all, as with the blocks
    blocks: list[str] = []

    def check(self) -> None:
        check_names("items", [item.name for item in self.items])
        for index, item in enumerate(self.items, 1):
            with blaming(f"items[{index}]"):
                item.check()
        if self.blocks and self.when != "after-each-block":
            raise ValueError('blocks needs when = "after-each-block".')


class Form(NamedTuple):
    """A questionnaire at one place in a person's session."""

    questionnaire: Questionnaire
    html: str
    block: str = ""  # that it follows

    @property
    def key(self) -> str:
        return json.dumps([self.questionnaire.name, self.block])


async def ask_form(person: Participant, form: Form, store: Store) -> None:
    """Each page is stored before the next is shown. Those that are stored already are not asked again."""
    where = {"arm": person.row["arm"], "block": form.block, "questionnaire": form.questionnaire.name}
    stored = await store.rows("SELECT data FROM answers WHERE participant = ?", person.id)
    answered = {each["data"]["item"] for each in stored if where.items() <= each["data"].items()}
    pages = _paginate(form.questionnaire.items)
    for number, page in enumerate(pages, 1):
        if not (items := [item for item in page if item.name not in answered]):
            continue
        answer = await person.ask(
            "questionnaire",
            partial(_is_filled_in, items),
            name=f"{form.key}/{items[0].name}",
            html=form.html,
            items=[item.model_dump() for item in items],
            page=[number, len(pages)],
            most_characters=MAX_CHARACTERS,
        )
        rows = [
            where | {"item": item.name, "kind": item.kind, "value": _storable(value), "time": round(time.time(), 3)}
            for item, value in zip(items, answer["values"], strict=True)
        ]
        await store.commit(*(insert("answers", participant=person.id, data=json.dumps(row)) for row in rows))


def _paginate(items: Sequence[Item]) -> list[list[Item]]:
    pages: list[list[Item]] = []
    for item in items:
        if not pages or sum(each.height for each in [*pages[-1], item]) > _PAGE_HEIGHT:
            pages.append([])
        pages[-1].append(item)
    return pages


def _is_filled_in(items: Sequence[Item], message: Row) -> bool:
    values = message.get("values")
    return isinstance(values, list) and len(values) == len(items) and all(map(Item.accepts, items, values, strict=True))


def _storable(value: object) -> object:
    """JSON can carry half of a character, which no file can hold."""
    return value.encode("utf-8", "replace").decode().replace("\0", "") if isinstance(value, str) else value

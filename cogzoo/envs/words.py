"""A trial in words, and the action that a reply in words names."""

import re
from collections import Counter
from collections.abc import Sequence

import numpy as np

from cogzoo.compiled import Array
from cogzoo.envs.task import Question, Task

_NEGATIONS = {"not", "no", "never", "neither", "nor", "dont", "wont", "isnt", "cant", "cannot", "anti", "counter"}
_FILLERS = {"press", "answer", "key", "and", "then"}


def require_words(task: Task) -> None:
    if not task.playable_in_words:
        raise ValueError(f"{type(task).__name__} cannot be played in words.")


def trial_in_words(task: Task, observation: Array) -> str:
    lines = [task.describe(observation)]
    for question in task.questions(observation):
        options = ", ".join(f"{label} ({key.upper()})" for key, label in question.options.items())
        lines.append(f"{question.prompt} Answer with one of: {options}.".strip())
    return "\n".join(lines)


def action_in_words(questions: Sequence[Question], action: int) -> str:
    answers = np.unravel_index(action, [len(question.options) for question in questions])
    return ", ".join(list(question.options.values())[index] for question, index in zip(questions, answers, strict=True))


def read_reply(questions: Sequence[Question], reply: str) -> int | None:
    """The action, if the reply names exactly one option of each question, and denies nothing.

    A whole label counts anywhere. A key, or a word of a label, counts only in a reply that holds nothing else.
    """
    text = " ".join(["", *_words(reply), ""])
    labels = [(_words(label), at, index) for at, each in enumerate(questions) for index, label in _labels(each)]
    named: list[set[int]] = [set() for _ in questions]
    for words, at, index in sorted(labels, key=lambda each: -len(each[0])):  # "not at all" goes before "all"
        if words and (phrase := " ".join(["", *words, ""])) in text:
            named[at].add(index)
            text = text.replace(phrase, "  ").replace(phrase, "  ")  # twice, since neighbours share a space
    rest = set(text.split())
    if rest & _NEGATIONS:
        return None
    shorthands = [_shorthands(question) for question in questions]
    rest -= {word for question in questions for word in _words(question.name)}
    if rest <= _FILLERS.union(*shorthands, *(words for words, _, _ in labels)):
        for options, shorthand in zip(named, shorthands, strict=True):
            options.update(shorthand[word] for word in rest if word in shorthand)
    if any(len(options) != 1 for options in named):
        return None
    return int(np.ravel_multi_index([each.pop() for each in named], [len(each.options) for each in questions]))


def _words(text: str) -> list[str]:
    """Hyphens and apostrophes join, so that "counter-clockwise" is not read as "clockwise"."""
    return re.findall(r"\d+\.\d+|[^\W_]+", re.sub(r"(?<=[^\W\d])[-'\u2019](?=[^\W\d])", "", text.casefold()))


def _labels(question: Question) -> list[tuple[int, str]]:
    return list(enumerate(question.options.values()))


def _shorthands(question: Question) -> dict[str, int]:
    """Each key, and each word that only one label has, with its option."""
    words = [set(_words(label)) - _FILLERS - _NEGATIONS for label in question.options.values()]
    counts = Counter(word for each in words for word in each)
    own_words = {
        word: index for index, each in enumerate(words) for word in each if counts[word] == 1 and len(word) > 2
    }
    return own_words | {key: index for index, key in enumerate(question.options)}

"""Which codes are the categories, and which mark a missed trial."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from cogzoo.compiled import Array
from cogzoo.models.confidence import MAX_CATEGORIES
from cogzoo.support.table import Table, code_of

_MOST_MISSED = 0.2  # of the trials; a code that is more frequent is an answer of its own
_FEW = 10  # trials, in which a category may by chance never be chosen


class Coding(NamedTuple):
    names: list[str]  # of the categories, in order
    category: Array  # from 0, or -1 where the row has none
    choice: Array
    remark: str = ""


def read_codes(table: Table, truth: str, response: str, recode: Mapping[str, str]) -> Coding:
    """A category is a code that both columns use."""
    truths, responses = (pd.Series(table.column(name).map(code_of, object)) for name in (truth, response))
    recoded = {code_of(str(old)): code_of(str(new)) for old, new in recode.items()}
    if unused := recoded.keys() - set(responses.unique()):
        raise ValueError(f"--recode: no cell of {response} is {min(unused)}. It has: {listed(_in_order(responses))}.")
    responses = responses.map(lambda code: recoded.get(code, code)) if recoded else responses
    shown, given = _common(truths), _common(responses)
    if len(shown) == len(given) > 1 and set(shown) - set(responses) and set(given) - set(truths):
        return _paired(table, truths, responses, shown, given)
    counts = truths[truths != ""].value_counts()
    answered = set(responses.unique())
    never_chosen = counts.index[(counts < _FEW) & (counts >= counts.max() / 4)]
    names = [code for code in _in_order(truths) if code in answered or code in never_chosen]
    # A rare code that fills both columns at once, and never one alone, marks a trial that did not take place.
    names = [
        code for code in names if counts[code] > counts.max() / _FEW or not (truths == code).equals(responses == code)
    ]
    coding = Coding(names, _indices(truths, names), _indices(responses, names))
    both = ((truths != "") & (responses != "")).to_numpy()
    strays = both & ((coding.category < 0) | (coding.choice < 0))
    if 2 <= len(names) <= MAX_CATEGORIES and strays.sum() <= _MOST_MISSED * both.sum():
        return coding
    found = f"{truth} has {listed(_in_order(truths))}, and {response} has {listed(_in_order(responses))}"
    if len(counts) < 2 or len(answered - {""}) < 2 or min(len(counts), len(answered)) > MAX_CATEGORIES:
        raise ValueError(
            f"{table.source} is no choice among 2 to {MAX_CATEGORIES} categories: {found}. If other columns hold the "
            "true category and the choice, give --column category=NAME and --column choice=NAME."
        )
    raise ValueError(
        f"{table.source}: the responses are not the true categories' codes: {found}. Leave trials out with --where, "
        "pair the codes with --recode RESPONSE=CATEGORY, or name the true category with --column category=NAME."
    )


def _paired(table: Table, truths: pd.Series, responses: pd.Series, shown: list[str], given: list[str]) -> Coding:
    """Numbers such as 0, 1 and 1, 2 go together in their order, if people were then clearly above chance."""
    category, choice = _indices(truths, shown), _indices(responses, given)
    both, chance = (category >= 0) & (choice >= 0), 1 / len(shown)
    lead = np.sum(category[both] == choice[both]) - chance * both.sum()
    if all(map(_is_number, shown + given)) and len(shown) <= MAX_CATEGORIES and lead > 5 * (chance * both.sum()) ** 0.5:
        return Coding(shown, category, choice, f", answered as {listed(given)}")
    raise ValueError(
        f"{table.source}: the true categories are {listed(shown)}, and the responses {listed(given)}. Say which "
        f"stands for which, as in --recode {given[0]}={shown[0]}, once for each."
    )


def _common(codes: pd.Series) -> list[str]:
    """Without those that are so rare as to be marks of missed trials."""
    counts = codes[codes != ""].value_counts()
    return _in_order(pd.Series(counts.index[counts >= counts.max() * _MOST_MISSED]))


def _in_order(codes: pd.Series) -> list[str]:
    distinct = [code for code in codes.unique() if code]
    return sorted(filter(_is_number, distinct), key=float) + sorted(code for code in distinct if not _is_number(code))


def _is_number(code: str) -> bool:
    try:
        return bool(np.isfinite(float(code)))
    except ValueError:
        return False


def _indices(codes: pd.Series, names: Sequence[str]) -> Array:
    return pd.Index(names, dtype=object).get_indexer(codes)


def listed(codes: Sequence[str]) -> str:
    if len(codes) > 12:
        return f"{len(codes):,} values ({', '.join(codes[:3])}, ..., {codes[-1]})"
    return ", ".join(codes) or "no value"

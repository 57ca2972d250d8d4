"""The columns that say what each trial's evidence was: its strength, its stimulus or its log-likelihoods."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd
from scipy.stats import binom

from cogzoo.compiled import Array
from cogzoo.data.confidence.codes import listed
from cogzoo.data.confidence.ratings import far_off
from cogzoo.data.reading import Reading
from cogzoo.models.confidence import MAX_LOG_LIKELIHOOD
from cogzoo.support.table import Table, code_of

FREE_LEVELS = 8  # of strength; with more, a participant's evidence follows a power law
LARGEST = 1e12
_FAR, _A_MARK = 25, "lies far from all the others. If it marks a missed trial, leave those out with --where"


def named_columns(reading: Reading) -> list[str]:
    names = [reading.strength, reading.stimulus, reading.contrast, reading.categories_by, *reading.log_likelihoods]
    return [name for name in names if name]


def read_evidence(
    table: Table, reading: Reading, people: Array, category: Array, names: Sequence[str]
) -> tuple[dict[str, Array], str]:
    """The columns, and what they are in words. `names` are the categories'."""
    table, columns, words = table.copy(), {}, []  # the user's models get these columns under their own names too
    if reading.log_likelihoods:
        if len(reading.log_likelihoods) != len(names):
            raise ValueError(f"--log-likelihoods needs a column for each category, in the order {listed(names)}.")
        for index, name in enumerate(reading.log_likelihoods):
            columns[f"log_likelihood_{index}"] = table.numbers(name, -MAX_LOG_LIKELIHOOD / 2, MAX_LOG_LIKELIHOOD / 2)
        _check_log_likelihoods(table, np.column_stack(list(columns.values())), category, names)
        words.append(f"log-likelihoods from {', '.join(reading.log_likelihoods)}")
    if reading.stimulus:
        columns["x"] = table.numbers(reading.stimulus, -LARGEST, LARGEST)
        table.refuse(far_off(columns["x"], _FAR), reading.stimulus, _A_MARK)
        gaussians, text = _gaussians(table, reading, columns["x"], category, len(names))
        columns |= gaussians
        words.append(f"the stimulus {reading.stimulus}, {text}")
    if reading.contrast:
        columns["contrast"] = table.numbers(reading.contrast, 1e-4, 1)
        words.append("noise by the law of contrast")
    if reading.strength:
        columns["strength"] = _strength(table, reading.strength, people, category)
        levels, ranks = np.unique(columns["strength"], return_inverse=True)
        most = pd.Series(ranks).groupby(people).nunique().max()
        if len(levels) <= FREE_LEVELS:
            columns["strength_level"] = ranks + 1  # so that a parameter's name means the same for everyone
            labels = pd.Series(table.column(reading.strength).map(code_of, object)).groupby(ranks).first()
            words.append(f"{len(levels)} level(s) of {reading.strength} ({listed(list(labels))})")
        else:
            rule = "by a power law" if most > FREE_LEVELS else "numbered within each"
            words.append(f"up to {most} level(s) of {reading.strength} for a participant, {rule}")
    return columns, ", ".join(words) or "one level of strength"


def _check_log_likelihoods(table: Table, values: Array, category: Array, names: Sequence[str]) -> None:
    if values.min() >= 0 and np.allclose(values.sum(1), 1, atol=0.02):
        raise ValueError(f"{table.source}: those columns hold probabilities. --log-likelihoods needs their logarithms.")
    if is_below_chance(values.argmax(1) == category, len(names)):
        raise ValueError(
            f"{table.source}: the log-likelihoods contradict the categories, whose order is {listed(names)}."
        )


def is_below_chance(right: Array, n_categories: int) -> bool:
    return bool(binom.cdf(right.sum(), len(right), 1 / n_categories) < 1e-5)


def _strength(table: Table, name: str, people: Array, category: Array) -> Array:
    values = table.numbers_or_nan(name)
    are_words = np.isnan(values).all()
    if are_words:
        values = np.unique(table.column(name).map(code_of, object), return_inverse=True)[1] + 1.0
    table.refuse(~(np.abs(values) <= LARGEST), name, "is no number, unlike the other strengths")
    table.refuse(far_off(values, _FAR), name, _A_MARK)
    by_person = pd.Series(values).groupby(people)
    if ((by_person.nunique() > FREE_LEVELS) & (are_words | (by_person.min() < 0))).any():
        raise ValueError(
            f"{table.source}: {name} has more than {FREE_LEVELS} levels, so it must be numbers of at least 0 for a "
            "power law. If it is the stimulus's signed value, give it as --stimulus."
        )
    pairs = pd.DataFrame({"level": values, "category": category}).groupby("level")["category"].agg(["nunique", "size"])
    if pairs["size"][(pairs["nunique"] == 1) & (pairs["size"] > 20)].sum() > 0.5 * len(values):
        raise ValueError(
            f"{table.source}: {name} tells the true category, so it is no strength, which the observer knows. If it is "
            "the stimulus's signed value, give it as --stimulus."
        )
    return values


def _gaussians(table: Table, reading: Reading, x: Array, category: Array, count: int) -> tuple[dict[str, Array], str]:
    """Each trial's mean and SD of every category."""
    by, stated = reading.categories_by, reading.categories
    contexts = table.column(by).map(code_of, object) if by else np.full(len(x), "", object)
    by_context = {code_of(str(key)): each for key, each in stated.items()} if isinstance(stated, Mapping) else {}
    numbers, texts = np.empty((len(x), count, 2)), []
    if len(names := sorted(set(contexts))) > FREE_LEVELS:
        raise ValueError(f"--categories-by takes a column of at most {FREE_LEVELS} values, and {by} has {len(names)}.")
    for context in names:
        rows = contexts == context
        found = pd.Series(x[rows]).groupby(category[rows]).agg(["mean", "std", "size"]).reindex(range(count))
        if stated:
            gaussians = _checked(table, by_context.get(context) if by_context else stated, found)
        elif not (found["size"] >= 2).all() or not np.ptp(x[rows]):
            raise ValueError(f"{table.source} has too few stimuli to estimate each category from. Give --categories.")
        else:
            gaussians = found[["mean", "std"]].to_numpy()
        numbers[rows] = gaussians
        texts.append(", ".join(f"{mean:.3g}:{sd:.3g}" for mean, sd in gaussians))
    columns = {f"{name}_{k}": numbers[:, k, at] for k in range(count) for at, name in enumerate(("mean", "sd"))}
    return columns, f"whose mean:SD is {'stated' if stated else 'estimated'} as {' or '.join(texts)}"


def _checked(table: Table, stated: object, found: pd.DataFrame) -> Array:
    try:
        gaussians = np.array(stated, float)
    except TypeError, ValueError:
        gaussians = np.empty(0)
    if gaussians.shape != (len(found), 2) or not (np.abs(gaussians) <= LARGEST).all() or gaussians[:, 1].min() < 0:
        raise ValueError(
            f"--categories needs a mean and an SD for each of the {len(found)} categories, not {stated!r}."
        )
    (means, sds), slack = gaussians.T, 0.05 * np.ptp(gaussians[:, 0])
    is_off = (abs(found["mean"] - means) > sds + slack) | (abs(found["std"] - sds) > 0.6 * sds + slack)
    if (is_off & (found["size"] >= 50)).any():
        seen = ",".join(f"{mean:.3g}:{sd:.3g}" for mean, sd in found[["mean", "std"]].to_numpy())
        raise ValueError(f"{table.source}: the stimuli contradict --categories. Their means and SDs are {seen}.")
    return gaussians

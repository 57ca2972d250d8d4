"""What `cogzoo versus` asks of a task's `versus`, and what it gets back."""

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

import pandas as pd

from cogzoo.agents.fit_file import Fits
from cogzoo.data.datasets import Dataset
from cogzoo.data.layout import flags
from cogzoo.support.rows import Row

PARTICIPANTS = "participants"  # their name among the players
GROUP = ["arm", "block", "partner"]


class Request(NamedTuple):
    data: Dataset
    dropouts: set[str]  # those who have not completed their study
    agents: Sequence[str]
    partners: Sequence[str]  # of the data's agents, those that may be imported or read from a file
    env_args: Mapping[str, object]
    seed: int
    fit: Callable[[str, Dataset], Fits]


class Comparison(NamedTuple):
    """The participants' and the agents' scores.

    Attributes:
        text: How the agents were set beside the participants.
        scores: The columns of `GROUP`, `player`, `unit` and one for each measure. Intervals resample the units.
        measures: What each one is, in words.
        kept_apart: How many participants and trials are not among the scores, and why.
        groups: The columns of `GROUP` and `participant`, for each block that somebody played.
    """

    text: str
    scores: pd.DataFrame
    measures: Mapping[str, str]
    kept_apart: list[Row]
    groups: pd.DataFrame


def with_groups(trials: pd.DataFrame) -> pd.DataFrame:
    """Outside an export, columns with these names could mean anything."""
    if "started" not in trials:
        trials = trials.drop(columns=[*GROUP, "practice", "flagged", "interruptions"], errors="ignore")
    return trials.assign(**{name: trials[name].astype(str) if name in trials else "" for name in GROUP})


def set_apart(
    trials: pd.DataFrame, people: pd.Series, dropouts: set[str], practice: pd.Series
) -> tuple[pd.Series, list[Row]]:
    """Which trials count, and the others by their first reason. `people` holds a tuple of names for each trial."""
    reasons = {
        "practice": practice,
        "did not complete the study": people.map(lambda names: not dropouts.isdisjoint(names)),
        "flagged": flags(trials, "flagged") | flags(trials, "interruptions"),
    }
    counted, rows = pd.Series(True, trials.index), []
    for reason, chosen in reasons.items():
        rows.append(tally(reason, people[counted & chosen]))
        counted &= ~chosen
    if not counted.any():
        listed = "; ".join(f"{row['kept_apart']}: {row['trials']}" for row in rows)
        raise ValueError(f"No trial is left to compare. The trials kept apart are {listed}.")
    return counted, rows


def tally(reason: str, people: pd.Series) -> Row:
    return {"kept_apart": reason, "participants": len(set().union(*people.unique())), "trials": len(people)}

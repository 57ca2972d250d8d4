"""The table of `Categorization`: any laboratory's, or the one that cogzoo writes."""

import re
from collections.abc import Mapping

import numpy as np
import pandas as pd

from cogzoo.compiled import Array
from cogzoo.data.categorization import CategorizationLayout
from cogzoo.data.confidence.codes import listed, read_codes
from cogzoo.data.confidence.evidence import FREE_LEVELS, LARGEST, is_below_chance, named_columns, read_evidence
from cogzoo.data.confidence.known_stimuli import with_known_stimuli
from cogzoo.data.confidence.ratings import as_levels, folded, read_ratings
from cogzoo.data.episodes import Recording
from cogzoo.data.layout import (
    PARTICIPANT_COLUMNS,
    drop_missed,
    numbered_columns,
    participants,
    quantile_bins,
    response_times,
)
from cogzoo.envs import make_batch
from cogzoo.models.confidence import MAX_CATEGORIES, MAX_LOG_LIKELIHOOD
from cogzoo.models.observer import MAX_LEVELS
from cogzoo.support.notices import notify
from cogzoo.support.table import Table, code_of

_SIZES = {"n_categories": MAX_CATEGORIES, "confidence_levels": MAX_LEVELS}
_OURS = re.compile(
    r"n_categories|confidence_levels|category|choice|strength(_level)?|contrast|x|(mean|sd|log_likelihood)_\d+"
)


class ConfidenceLayout(CategorizationLayout):
    required = ("stimulus", "response", "confidence")
    takes_options = True

    def claims(self, table: Table) -> bool:
        return all(name in table for name in (*self._roles(table), "confidence")) or self._is_ours(table)

    def _is_ours(self, table: Table) -> bool:
        return all(name in table for name in _SIZES) and not self.reading.describes_a_task

    def _roles(self, table: Table) -> tuple[str, str]:
        """The columns of the true category and of the choice. A pair of names that belong together goes first."""
        is_database = "stimulus" in table and "response" in table
        if is_database and "category" in table and "choice" in table:  # a stimulus may also be a value
            is_database = len(set(table.copy().column("stimulus").words)) <= MAX_CATEGORIES

        def column(ours: str, theirs: str) -> str:
            return ours if ours in self.reading.columns or (ours in table and not is_database) else theirs

        return column("category", "stimulus"), column("choice", "response")

    def read(self, table: Table, name: str) -> dict[str, Array]:
        if self._is_ours(table):
            return self._read_ours(table, name)
        reading, (truth, response) = with_known_stimuli(table, self.reading), self._roles(table)
        has_truth = truth in table or not reading.log_likelihoods
        if missing := [each for each in (*([truth] if has_truth else []), response, "confidence") if each not in table]:
            raise ValueError(
                f"{table.source} has no column {', '.join(missing)}. Name the true category, the choice and the rating "
                "with --column category=NAME, --column choice=NAME and --column confidence=NAME."
            )
        table.need(*named_columns(reading))
        coding = read_codes(table, truth if has_truth else response, response, reading.recode)
        ratings = read_ratings(table, reading.confidence_order)
        owner = next((each for each in PARTICIPANT_COLUMNS if each in table), None)
        lacking = {each: table.copy().empty(each) for each in [*named_columns(reading), *([owner] if owner else [])]}
        lacking |= {response: coding.choice < 0, truth: coding.category < 0, "confidence": np.isnan(ratings)}
        everyone = set(table.copy().column(owner).map(code_of, object)[~lacking[owner]]) if owner else set()
        kept, dropped = _drop(table, lacking)
        people, category, choice = participants(table, name), coding.category[kept], coding.choice[kept]
        one_sided = folded(ratings[kept], choice)
        confidence, levels, scale = as_levels(
            table, ratings[kept] if one_sided is None else one_sided, people, reading.confidence_levels
        )
        scale += "" if one_sided is None else ", as distances from the middle of a scale that also tells the choice"
        if gone := sorted(everyone - set(map(code_of, set(people)))):
            dropped += f" That is all of participant(s) {listed(gone)}."
        evidence, about = read_evidence(table, reading, people, category, coding.names)
        columns = {"participant": people, "category": category, "choice": choice, "confidence": confidence}
        columns |= {
            size: np.full(len(table), value) for size, value in zip(_SIZES, (len(coding.names), levels), strict=True)
        }
        right = _accuracy(category == choice, people, len(coding.names)) if has_truth else ""
        sources = " and ".join(table.column(each).name for each in ([truth] if has_truth else []) + [response])
        notify(
            f"{table.source}: {len(coding.names)} categories in {sources} ({listed(coding.names)}{coding.remark}); "
            f"{scale}; {about}.\n"
            f"{len(set(people)):,} participant(s) and {len(table):,} trials{right}. {dropped}"
        )
        if not has_truth:
            del columns["category"]
        for column in [each for each in table.unread() if _OURS.fullmatch(each.name)]:
            table.rename(column.name, f"{column.name}_original")  # or it would pass for one of ours
        return columns | evidence | response_times(table)

    def _read_ours(self, table: Table, name: str) -> dict[str, Array]:
        table.need("choice", "confidence")
        if table.filtered:
            notify(f"{table.source}: --where left out {table.filtered:,} row(s).")
        drop_missed(table, "choice", "confidence")
        columns = {size: table.whole_numbers(size, 2, most) for size, most in _SIZES.items()}
        for size, values in columns.items():
            table.refuse(values != values[0], size, "differs from the first row's")
        count, levels = (int(values[0]) for values in columns.values())
        columns |= {
            "participant": participants(table, name),
            "confidence": table.whole_numbers("confidence", 1, levels),
        }
        limit = MAX_LOG_LIKELIHOOD / 2
        given = numbered_columns(table, ["log_likelihood_{}"], 0, lambda each: table.numbers(each, -limit, limit))
        table.need(*([f"log_likelihood_{k}" for k in range(count)] if given else ["category"]))
        columns |= {each: table.whole_numbers(each, 0, count - 1) for each in ("category", "choice") if each in table}
        gaussians = ["x", *(f"{each}_{k}" for k in range(count) for each in ("mean", "sd"))] if "x" in table else []
        columns |= {each: table.numbers(each, -LARGEST, LARGEST) for each in gaussians}
        for each, (low, high) in {"strength": (-LARGEST, LARGEST), "contrast": (1e-4, 1)}.items():
            if each in table:
                columns[each] = table.numbers(each, low, high)
        if "strength_level" in table:
            columns["strength_level"] = table.whole_numbers("strength_level", 1, FREE_LEVELS)
        if "level" in table and "x_0" in table:
            columns["level"] = table.whole_numbers("level", 1, 10**6)
        return (
            columns
            | given
            | numbered_columns(table, ["x_{}"], 0, lambda each: table.numbers(each, -LARGEST, LARGEST))
            | response_times(table)
        )

    def sizes(self, trials: pd.DataFrame) -> tuple[int, int]:
        return int(trials["n_categories"].iloc[0]), int(trials["confidence_levels"].iloc[0])

    def condition(self, trials: pd.DataFrame) -> pd.Series:
        if "x" in trials:
            return quantile_bins(trials["x"], 9).rename("stimulus")
        for name in ("strength", "level"):
            if name in trials and trials[name].nunique() > 1:
                return quantile_bins(trials[name], 8)
        return trials["category"].rename("true category") if "category" in trials else super().condition(trials)

    def recording(self, trials: pd.DataFrame, env_args: Mapping[str, object]) -> Recording:
        if (arguments := self.replay_args(trials, env_args)) is None:
            raise ValueError(
                "Only sessions of Categorization can be recorded: in other tables the evidence is unknown."
            )
        return super().recording(trials, arguments)

    def replay_args(self, trials: pd.DataFrame, env_args: Mapping[str, object]) -> Mapping[str, object] | None:
        if "x_0" not in trials:
            return None
        env_args = dict(zip(_SIZES, self.sizes(trials), strict=True)) | dict(env_args)
        task = make_batch(self.declared.env_id, 1, trials=trials.head(1), **env_args).task
        first = trials.head(100)
        replayed = task.columns(task.observations(task.stimuli(first)))  # type: ignore[attr-defined]
        if not np.allclose(replayed["log_likelihood_0"], first["log_likelihood_0"], 1e-3, 1e-3):
            raise ValueError("These trials were played with other settings. Give those as --env-arg.")
        if any(task.noise):  # type: ignore[attr-defined]
            raise ValueError("Trials with noise cannot be shown again, since that would add the noise twice.")
        return env_args


def _accuracy(right: Array, people: Array, n_categories: int) -> str:
    below = [str(who) for who, own in pd.Series(right).groupby(people) if is_below_chance(own.to_numpy(), n_categories)]
    warning = f" (far below chance, so perhaps coded the other way round: participant(s) {listed(below)})"
    return f", {right.mean():.0%} of them right{warning if below else ''}"


def _drop(table: Table, lacking: Mapping[str, Array]) -> tuple[Array, str]:
    """Drops the rows that lack a value. Returns those that are kept, and what was dropped in words."""
    gone = np.zeros(len(table), bool)
    parts = [f"{table.filtered:,} by --where"] if table.filtered else []
    for name, rows in lacking.items():
        if (new := rows & ~gone).any():
            column = table.copy().column(name).rows(new)
            marks = listed(sorted({word or "empty" for word in column.words}))
            parts.append(f"{new.sum():,} whose {column.name} is {marks} ({table.list_rows(new)})")
        gone |= rows
    if gone.all():
        raise ValueError(f"{table.source} has no complete trial: {'; '.join(parts)}.")
    table.keep(~gone)
    table.missed = int(gone.sum())
    return ~gone, f"Rows dropped: {'; '.join(parts)}." if parts else "No row was dropped."

"""The table of Zombie Escape trials that `simulate`, `play` and `export` write."""

from typing import Any

import numpy as np
import pandas as pd

from cogzoo.data.tables import Table, read_table
from cogzoo.envs.zombie_escape import CONDITIONS
from cogzoo.envs.zombie_escape.rules import LOSSES_ALLOWED, WINS_NEEDED
from cogzoo.models.roles import MAX_MARGIN

COLUMNS = ("dyad", "condition", "trial", "baiter", "success", "margin")


def read_trials(source: Any) -> pd.DataFrame:
    """From a path or a DataFrame, checked, and in the order of play."""
    return check_trials(read_table(source, COLUMNS))


def check_trials(table: Table) -> pd.DataFrame:
    table.need(*COLUMNS)
    trials = pd.DataFrame(
        {
            "dyad": table.names("dyad"),
            "condition": table.among("condition", {name.lower(): name for name in CONDITIONS}, "P1, P2, 1 to 18"),
            "trial": table.numbers("trial", 0, WINS_NEEDED + LOSSES_ALLOWED - 1, whole=True),
            "baiter": table.numbers("baiter", 0, 1, whole=True),
            "success": table.flags("success"),
            "margin": table.numbers("margin", -MAX_MARGIN, 920),
        }
    )
    table.refuse(trials["success"] != (trials["margin"] <= 0), "margin", "contradicts success: 0 or less is a win")
    trials["trial"] += int(trials["trial"].min() == 0)
    table.refuse(trials.duplicated(["dyad", "condition", "trial"]), "trial", "comes twice in this dyad's condition")
    episodes = [trials["dyad"], trials["condition"]]
    table.refuse(trials["trial"] != trials["trial"].groupby(episodes).rank(), "trial", "follows a missing trial")
    # Without an `order` column, conditions were played in the order in which they first appear.
    position = table.numbers("order", 0, 10**6, whole=True) if "order" in table else np.arange(len(trials))
    first_seen = pd.Series(position).groupby(episodes).transform("min")
    trials["order"] = first_seen.groupby(trials["dyad"]).rank(method="dense").astype(int)
    ordered = trials.assign(rank=natural_rank(trials["dyad"])).sort_values(["rank", "order", "condition", "trial"])
    wins = ordered["success"].groupby(episodes).cumsum() - ordered["success"]
    late = (wins >= WINS_NEEDED) | (ordered["trial"] - 1 - wins >= LOSSES_ALLOWED)
    table.refuse(late.sort_index(), "trial", "comes after the condition's third win or tenth loss")
    return ordered.drop(columns="rank").reset_index(drop=True)


def natural_rank(names: pd.Series) -> pd.Series:
    """An order in which S2 comes before S10."""
    return names.map({name: rank for rank, name in enumerate(sorted(set(names), key=lambda name: (len(name), name)))})


def formal(trials: pd.DataFrame) -> pd.DataFrame:
    return trials[~trials["condition"].isin(["P1", "P2"])]

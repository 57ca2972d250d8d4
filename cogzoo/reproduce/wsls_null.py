"""What win-stay-lose-shift dyads show, as a null for each effect in the role analyses.

Such dyads remember only the last trial. But the baiter that is scored is often not the one that they intended, and
that alone makes it look as if they weighed their whole history, as BLE does.
"""

from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import stats

from cogzoo.benchmarks import role_analysis as analysis
from cogzoo.benchmarks.experiment import simulate
from cogzoo.data.zombie_escape import read_trials
from cogzoo.support.rows import Row

REPLICATES = 10
_COVERAGE = 0.995  # of each range, so that a true null stays within all of them about 9 times in 10
_MATCHING_ROUNDS, _MATCHING_DYADS = 3, 64


class Null(NamedTuple):
    agent: str
    experiments: list[pd.DataFrame]  # each with as many dyads as the data

    def pooled(self) -> pd.DataFrame:
        return pd.concat(self.experiments, ignore_index=True)


def simulate_null(trials: pd.DataFrame, seed: int) -> Null:
    """The dyads' intentions are set so that, as scored, they switch as often as these do after a win and a loss."""
    wanted = _switching_rates(trials).fillna(0.2).to_numpy()
    rates = wanted
    for _ in range(_MATCHING_ROUNDS):
        reached = _switching_rates(
            read_trials(simulate([_agent(rates)], _MATCHING_DYADS, seed, purpose="fitting").trials)
        )
        rates = np.clip(rates + 1.3 * (wanted - reached.to_numpy()), 0, 1)  # scoring blunts a change by about a quarter
    count = trials["dyad"].nunique()
    played = simulate([_agent(rates)], count * REPLICATES, seed, purpose="validation").trials
    return Null(_agent(rates), [read_trials(part) for _, part in played.groupby((played["dyad"] - 1) // count)])


def _agent(rates: np.ndarray) -> str:
    return f"wsls(switch_after_loss={rates[0]:.3f}, switch_after_win={rates[1]:.3f})"


def _switching_rates(trials: pd.DataFrame) -> pd.Series:
    return analysis.switches(trials).groupby("won")["switched"].mean().reindex([False, True]).astype(float)


def effects(trials: pd.DataFrame) -> dict[str, float]:
    """One number for each claim of figures 4.8, 4.9 and 5.4A."""
    switches, tests = (
        analysis.switches(trials),
        {name: analysis.paired_test(pairs) for name, pairs in analysis.contrasts(trials).items()},
    )
    losses, rate, has_won = switches["role_losses"], switches["role_win_rate"], switches["role_wins"] > 0

    def switching(chosen: pd.Series) -> float:
        return switches.loc[chosen, "switched"].mean()

    found = {
        "4.8A success, closer over slower (t)": tests["success"]["t"],
        "4.8B right roles, congruent over not (t)": tests["right roles"]["t"],
        "4.9A switching, after a loss over a win (t)": tests["switching"]["t"],
        "4.9C rise from 0 losses to 1": switching(losses == 1) - switching(losses == 0),
        "4.9C fall from 1 loss to 4 or more": switching(losses == 1) - switching(losses >= 4),
        "4.9D rising margins over falling ones": switching(switches["role_slope"] > 0)
        - switching(switches["role_slope"] < 0),
        "4.9E dip at middling win rates": switching((rate == 0) | (rate == 1)) - switching((rate > 0) & (rate < 1)),
        "5.4A fall from 1 loss to 4 or more, with no win": switching(~has_won & (losses == 1))
        - switching(~has_won & (losses >= 4)),
        "5.4A after a loss, no win over some": switching(~has_won) - switching(has_won & ~switches["won"]),
    }
    regression = analysis.switch_regression(trials).to_dict("records")
    return found | {f"4.9 regression, {row['predictor']} (z)": row["z"] for row in regression}


def effect_rows(trials: pd.DataFrame, null: Null) -> list[Row]:
    """Each effect beside the range in which a further WSLS experiment would fall."""
    under_null, rows = pd.DataFrame([effects(each) for each in null.experiments]), []
    for name, value in effects(trials).items():
        values = under_null.get(name, pd.Series(dtype=float)).dropna().astype(float)
        if pd.isna(value) or len(values) < 3:
            continue
        reach = stats.t.ppf((1 + _COVERAGE) / 2, len(values) - 1) * values.std() * (1 + 1 / len(values)) ** 0.5
        beyond = "yes" if abs(value - values.mean()) > reach else "no"
        null_range = {"wsls_null": values.mean(), "null_low": values.mean() - reach, "null_high": values.mean() + reach}
        rows.append({"effect": name, "value": value, **null_range, "beyond_null": beyond})
    return rows

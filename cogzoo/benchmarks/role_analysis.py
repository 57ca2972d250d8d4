"""Chapter 4's analyses, for any table of Zombie Escape trials. Each takes what `read_trials` returns."""

from collections.abc import Collection

import numpy as np
import pandas as pd

from cogzoo.compiled import Array
from cogzoo.data.zombie_episodes import EPISODE
from cogzoo.data.zombie_escape import formal
from cogzoo.envs.zombie_escape import CONDITIONS
from cogzoo.envs.zombie_escape.rules import WINS_NEEDED
from cogzoo.models.roles import LOSSES_ALLOWED
from cogzoo.registry import Track
from cogzoo.support.extras import require
from cogzoo.support.rows import Row

CLOSER_MUST_BAIT, SLOWER_MUST_BAIT = ("12", "13", "15", "16"), ("1", "2", "3", "7", "8", "9")
CONGRUENT, INCONGRUENT = ("3", "7"), ("1", "9")
_CLOSER_BLOCK = [str(number) for number in range(10, 19)]
PUBLISHED = {"trials a condition": 7.2, "successes a condition": 2.2, "losses before the first practice success": 2.0}
PREDICTORS = ("won", "margin", "trial", "trials_in_all", "role_losses", "role_wins", "order", "closer_block")


def published_score(track: Track) -> Array:
    """People's successes and trials in a condition, for the benchmark."""
    return np.array([[PUBLISHED["successes a condition"], PUBLISHED["trials a condition"]]])


def by_condition(trials: pd.DataFrame) -> pd.DataFrame:
    """Trials and successes in each formal condition that a dyad finished."""
    counts = formal(trials).groupby(EPISODE)["success"].agg(trials="size", successes="sum")
    return counts[(counts["successes"] == WINS_NEEDED) | (counts["trials"] - counts["successes"] == LOSSES_ALLOWED)]


def losses_before_first_success(trials: pd.DataFrame) -> pd.Series:
    """In each dyad's first practice condition. One with no success counts only if it used all ten losses."""
    practice = trials[trials["condition"].isin(["P1", "P2"]) & (trials["order"] == 1)]
    won = practice.groupby("dyad")["success"].cummax().astype(bool)
    losses = (~won).groupby(practice["dyad"]).sum()
    return losses[won.groupby(practice["dyad"]).any() | (losses == LOSSES_ALLOWED)]


def summaries(trials: pd.DataFrame) -> dict[str, pd.Series]:
    """A value for each dyad, for the three measures of figure 4.6."""
    means = by_condition(trials).groupby("dyad").mean()
    return {
        "trials a condition": means["trials"],
        "successes a condition": means["successes"],
        "losses before the first practice success": losses_before_first_success(trials),
    }


def summary_rows(trials: pd.DataFrame) -> list[Row]:
    return [
        {"measure": name, "mean": values.mean(), "sem": values.sem(), "dyads": len(values), "people": PUBLISHED[name]}
        for name, values in summaries(trials).items()
    ]


def contrasts(trials: pd.DataFrame) -> dict[str, pd.DataFrame]:
    """Two values for each dyad, for figures 4.8A, 4.8B and 4.9A."""
    slower = trials["condition"].map({name: int(each.dv > 0) for name, each in CONDITIONS.items()})
    table = trials.assign(right_roles=trials["baiter"] == slower)

    def mean(column: str, conditions: Collection[str]) -> pd.Series:
        return table[table["condition"].isin(conditions)].groupby("dyad")[column].mean()

    switching = switches(trials)
    after = {won: switching[switching["won"] == won].groupby("dyad")["switched"].mean() for won in (False, True)}
    pairs = {
        "success": {
            "closer must bait": mean("success", CLOSER_MUST_BAIT),
            "slower must bait": mean("success", SLOWER_MUST_BAIT),
        },
        "right roles": {"congruent": mean("right_roles", CONGRUENT), "incongruent": mean("right_roles", INCONGRUENT)},
        "switching": {"after a loss": after[False], "after a win": after[True]},
    }
    return {name: pd.DataFrame(columns).dropna().astype(float) for name, columns in pairs.items()}


def paired_test(pairs: pd.DataFrame) -> Row:
    """The paired t-test of one of the `contrasts`."""
    from scipy.stats import ttest_rel

    first, second = pairs.to_numpy().T
    varies = len(pairs) > 1 and np.ptp(first - second) > 1e-12
    t, p = ttest_rel(first, second) if varies else (np.nan, np.nan)
    means = pairs.mean().tolist()
    return {"first": means[0], "second": means[1], "t": float(t), "df": max(len(pairs) - 1, 0), "p": float(p)}


def switches(trials: pd.DataFrame) -> pd.DataFrame:
    """A row for each formal trial that has a next one: what the dyad knew, and whether the roles then changed.

    The index is that of the next trial. "Role" is the one just played.
    """
    table = formal(trials.assign(trials_in_all=trials.groupby("dyad").cumcount() + 1))
    role = [table[name] for name in (*EPISODE, "baiter")]
    tries = table.groupby(role).cumcount() + 1
    wins = table["success"].groupby(role).cumsum()
    total = table["margin"].groupby(role).cumsum()
    moment = (table["margin"] * (tries - 1)).groupby(role).cumsum()
    following = table.assign(row=table.index).groupby(EPISODE)[["baiter", "row"]].shift(-1)
    known = table.assign(
        switched=following["baiter"] != table["baiter"],
        won=table["success"],
        role_wins=wins,
        role_losses=tries - wins,
        role_win_rate=wins / tries,
        role_slope=(moment - total * (tries - 1) / 2) / (tries * (tries**2 - 1) / 12).where(tries > 1),
        closer_block=table["condition"].isin(_CLOSER_BLOCK),
    )
    kept = following["row"].notna()
    return known[kept].set_axis(following["row"][kept].astype(int).to_numpy())


def switch_regression(trials: pd.DataFrame) -> pd.DataFrame:
    """Logistic regression of switching, with random intercepts for dyad and condition.

    The fit is Bayesian: statsmodels' variational one, with its default priors. Predictors are
    standardised, and z is the posterior mean over the posterior SD. Empty if there is too little to fit.
    """
    require("fit", "statsmodels")
    from scipy import sparse
    from scipy.special import ndtr
    from statsmodels.genmod.bayes_mixed_glm import BinomialBayesMixedGLM
    from statsmodels.tools.numdiff import approx_fprime

    table = switches(trials)
    predictors = table[list(PREDICTORS)].astype(float)
    predictors = predictors.loc[:, predictors.std() > 0]
    if len(table) < 20 or table["switched"].nunique() < 2:
        return pd.DataFrame()
    fixed = np.column_stack([np.ones(len(table)), (predictors - predictors.mean()) / predictors.std()])
    groups = [sparse.csr_array(pd.get_dummies(table[name]).to_numpy(float)) for name in ("dyad", "condition")]
    which = np.repeat([0, 1], [each.shape[1] for each in groups])
    model = BinomialBayesMixedGLM(table["switched"].to_numpy(float), fixed, sparse.hstack(groups).tocsr(), which)
    fit = model.fit_vb(fit_method="L-BFGS-B", rng=0)
    # Variational SDs ignore the correlation between predictors, so they come from the curvature instead.
    curvature = approx_fprime(fit.params, lambda params: -model.logposterior_grad(params))
    effects = np.delete(np.arange(len(curvature)), [model.k_fep, model.k_fep + 1])
    sd = np.sqrt(np.diag(np.linalg.inv(curvature[np.ix_(effects, effects)])))[1 : model.k_fep]
    z = fit.fe_mean[1:] / sd
    columns = {"coefficient": fit.fe_mean[1:], "sd": sd, "z": z, "p": 2 * ndtr(-np.abs(z))}
    return pd.DataFrame({"predictor": predictors.columns, **columns})

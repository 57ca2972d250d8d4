"""Figures 4.6 to 4.9 and 5.2 to 5.4, for any table of Zombie Escape trials."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from cogzoo.agents.fit_file import Fits
from cogzoo.benchmarks import role_analysis as analysis
from cogzoo.data.zombie_escape import formal, with_an_agent
from cogzoo.envs.zombie_escape import CONDITIONS
from cogzoo.models import BLE, WSLS
from cogzoo.models.roles import histories
from cogzoo.reproduce.comparison import comparison_with_source
from cogzoo.reproduce.curves import across, band, bars
from cogzoo.reproduce.wsls_null import REPLICATES, Null, effect_rows, simulate_null
from cogzoo.support.notices import notify
from cogzoo.support.plotting import BLUE, GREY, RED, new_figure
from cogzoo.support.report import Report, Section
from cogzoo.support.rows import Row

# Figure 4.9's panels: the column, its label, and the width of its bins.
_PANELS = [
    ("won", "A  Last trial won", 1),
    ("role_wins", "B  Wins in this role", 1),
    ("role_losses", "C  Losses in this role", 1),
    ("role_slope", "D  Slope of this role's margins", 100),
    ("role_win_rate", "E  Win rate in this role", 0.25),
    ("trial", "F  Trials so far", 1),
    ("margin", "G  Last margin (px)", 150),
]
_PUBLISHED_T = {"success": 5.65, "right roles": 7.49}
_PUBLISHED_Z = {"won": 0.54, "role_wins": -14.23, "role_losses": -13.85, "trial": 12.21, "margin": 6.60}
_OURS = {
    "ble": "Ours: its regression is on the count of earlier attempts at a role, and its horizon is 10 less all losses.",
    "wsls": "",
}


def main_dyads(trials: pd.DataFrame) -> pd.DataFrame:
    """Where a study has both, dyads with an agent in one seat are kept apart from the pairs of people."""
    with_agent = with_an_agent(trials)
    if with_agent.any() and not with_agent.all():
        count = trials.loc[with_agent, "dyad"].nunique()
        notify(f"{count} dyad(s) in which an agent played are kept apart from the pairs of people.")
        return trials[~with_agent].reset_index(drop=True)
    return trials


def roles_report(trials: pd.DataFrame, source: str | None, fits: Sequence[Fits], seed: int) -> Report:
    """`source` is None for simulated dyads. `fits` are those of the `main_dyads`."""
    everyone, trials = trials, main_dyads(trials)
    switches, dyads = analysis.switches(trials), trials["dyad"].nunique()
    sections = [_performance(trials), _conditions(trials), _contrasts(trials)]
    if len(switches):
        null = simulate_null(trials, seed)
        null_switches = analysis.switches(null.pooled())
        sections += _switching(trials, switches, null, null_switches)
        for number, each in enumerate(fits, 2):
            switches = switches.join(_predictions(trials, each.model, each))
            figure, title = (
                _seven_panels(switches, f"{each.model}_switch"),
                f"{each.model.upper()}'s fit (figure 5.{number})",
            )
            sections.append(Section(title, f"Bands are the model. {_OURS[each.model]}".strip(), [], figure, each.model))
        if fits:
            sections.append(comparison_with_source("BLE against WSLS", fits, seed, "ble"))
        predicted = switches if fits else switches.join(_predictions(trials, "ble", None))
        sections.append(_split(predicted, null_switches, bool(fits)))
    if len(everyone) > len(trials):
        apart = everyone[with_an_agent(everyone)]
        text = f"{apart['dyad'].nunique()} dyad(s), which are in none of the analyses above."
        sections.append(Section("Dyads with an agent", text, analysis.summary_rows(apart)))
    who = f"{dyads} dyads from {source}" if source else f"{dyads} simulated dyads, which choose roles by BLE"
    if with_an_agent(trials).all():
        who += ", each with an agent in one seat"
    text = (
        f"{who}; {len(trials):,} trials. Errors are s.e.m. across dyads. Ours: dyads who did not finish are kept, "
        "where the source discards them."
    )
    return Report("Role coordination in Zombie Escape", text, sections)


def _switching(trials: pd.DataFrame, switches: pd.DataFrame, null: Null, null_switches: pd.DataFrame) -> list[Section]:
    rows = [
        row | {"published_z": _PUBLISHED_Z.get(row["predictor"])}
        for row in analysis.switch_regression(trials).to_dict("records")
    ]
    method = "Ours: a Bayesian mixed-effects logistic regression of switching, on standardised predictors."
    text = f"Grey bands are the WSLS null. {method if rows else 'There are too few trials for the regression.'}"
    about_null = (
        f"The null is {REPLICATES} simulated experiments of this size by {null.agent}, which as scored switch about as "
        "often as these dyads do. Only an effect beyond its range is evidence of more than win-stay-lose-shift."
    )
    return [
        Section("Switching roles (figure 4.9)", text, rows, _seven_panels(switches, null=null_switches), "switching"),
        Section("Each effect beside a WSLS null", about_null, effect_rows(trials, null)),
        Section("Switching, point by point", rows=_panel_rows(switches, null_switches), printed=False),
    ]


def _performance(trials: pd.DataFrame) -> Section:
    counts, figure = analysis.by_condition(trials), new_figure(11, 3)
    panels = [
        (analysis.losses_before_first_success(trials), "Losses before the first practice success", "Dyads", 10),
        (counts["trials"], "Trials in a finished condition", "Conditions", 12),
        (counts["successes"], "Successes in a finished condition", "Conditions", 3),
    ]
    for axes, (values, label, unit, most) in zip(figure.subplots(1, 3), panels, strict=True):
        axes.bar(range(most + 1), np.bincount(values.to_numpy(int), minlength=most + 1), color=GREY)
        axes.set(xlabel=label, ylabel=unit, xticks=range(most + 1))
    return Section("Performance (figure 4.6)", "", analysis.summary_rows(trials), figure, "performance")


def _conditions(trials: pd.DataFrame) -> Section:
    table, figure = formal(trials[trials["condition"].isin(list(CONDITIONS))]), new_figure(9, 3)
    curve, axes = across(table, "dyad", table["condition"].astype(int), "success"), figure.subplots()
    axes.bar(curve.index, curve["mean"], yerr=curve["sem"], color=GREY)
    axes.set(xlabel="Condition", ylabel="Share of trials won", xticks=range(1, 19), ylim=(0, 1))
    rows = [{"condition": int(name), "success": row["mean"], "sem": row["sem"]} for name, row in curve.iterrows()]
    return Section("Success by condition (figure 4.7)", "", rows, figure, "conditions", printed=False)


def _contrasts(trials: pd.DataFrame) -> Section:
    figure, rows = new_figure(11, 3.2), []
    for axes, (measure, pairs) in zip(figure.subplots(1, 3), analysis.contrasts(trials).items(), strict=True):
        if len(pairs):
            axes.bar(pairs.columns, pairs.mean(), yerr=pairs.sem().fillna(0), color="#cccccc")
            axes.plot(pairs.to_numpy().T, color=BLUE, alpha=0.2, lw=0.8)
        axes.set(ylabel=f"Share: {measure}", ylim=(0, 1.02))
        contrast = {"measure": measure, "contrast": " vs ".join(pairs.columns)}
        rows.append(contrast | analysis.paired_test(pairs) | {"published_t": _PUBLISHED_T.get(measure)})
    return Section("Paired t-tests (figures 4.8 and 4.9A)", "", rows, figure, "contrasts")


def _curve(switches: pd.DataFrame, by: str, width: float, column: str) -> pd.DataFrame:
    bins = (switches[by].astype(float) / width).round() * width
    return across(switches, "dyad", bins, column, fewest=(switches["dyad"].nunique() + 3) // 4)


def _panel_rows(switches: pd.DataFrame, null: pd.DataFrame) -> list[Row]:
    rows = []
    for by, _, width in _PANELS:
        under_null = _curve(null, by, width, "switched")["mean"]
        for value, row in _curve(switches, by, width, "switched").iterrows():
            point = {"predictor": by, "value": float(value), "switching": row["mean"], "sem": row["sem"]}
            rows.append(point | {"wsls_null": under_null.get(value)})
    return rows


def _seven_panels(switches: pd.DataFrame, predicted: str | None = None, null: pd.DataFrame | None = None) -> Figure:
    figure = new_figure(11, 5.4)
    grid = figure.subplots(2, 4, sharey=True)
    for axes, (by, label, width) in zip(grid.flat, _PANELS, strict=False):
        curve = _curve(switches, by, width, "switched")
        bars(axes, curve, joined=not predicted)
        if predicted:
            band(axes, _curve(switches, by, width, predicted), BLUE)
        if null is not None:
            band(axes, _curve(null, by, width, "switched"), GREY)
        axes.set(xlabel=label, **({"xticks": curve.index} if width == 1 else {}))
    grid[0, 0].set_ylim(bottom=0)
    grid[1, 3].remove()
    figure.supylabel("Chance of switching roles")
    return figure


def _predictions(trials: pd.DataFrame, name: str, fits: Fits | None) -> pd.DataFrame:
    """Before each formal trial: the model's chance of a switch and, for BLE, each option's chance of a win."""
    fitted, parts = {each["participant"]: each["params"] for each in fits.participants} if fits else {}, []
    for dyad, played in formal(trials).groupby("dyad"):
        model = (BLE if name == "ble" else WSLS).named(fitted.get(dyad, {}))
        known = histories(played["baiter"], played["margin"], played["trial"] == 1)
        last = (known["last_side"] < 0).astype(int)
        columns = {f"{name}_switch": model.p_baiter(known, 1 - last)}
        if isinstance(model, BLE):
            columns["p_win_stay"], columns["p_win_switch"] = np.take_along_axis(
                model.p_wins(known), np.c_[last, 1 - last], 1
            ).T
        parts.append(pd.DataFrame(columns, played.index))
    return pd.concat(parts)


def _split(switches: pd.DataFrame, null: pd.DataFrame, fitted: bool) -> Section:
    figure = new_figure(10, 3.8)
    left, right = figure.subplots(1, 2)
    never, before = switches[switches["role_wins"] == 0], switches[switches["role_wins"] > 0]
    for part, colour, label in [
        (never, BLUE, "role has not won"),
        (before, RED, "role has won"),
        (switches, "black", "all"),
    ]:
        bars(left, _curve(part, "role_losses", 1, "switched"), colour, label)
        band(left, _curve(part, "role_losses", 1, "ble_switch"), colour)
    for part, colour in [(null[null["role_wins"] == 0], BLUE), (null[null["role_wins"] > 0], RED)]:
        left.plot(_curve(part, "role_losses", 1, "switched")["mean"], color=colour, ls="--", lw=1)
    curves = {column: _curve(never, "role_losses", 1, column) for column in ("p_win_stay", "p_win_switch", "switched")}
    band(right, curves["p_win_stay"], BLUE, "stay")
    band(right, curves["p_win_switch"], GREY, "switch")
    left.set(xlabel="Losses in this role", ylabel="Chance of switching roles")
    right.set(xlabel="Losses in a role that has not won", ylabel="BLE's chance of a win")
    left.legend()
    right.legend()
    means = pd.DataFrame({name: curve["mean"] for name, curve in curves.items()})
    means["switched_if_it_has_won"] = _curve(before, "role_losses", 1, "switched")["mean"]
    rows = [{"role_losses": int(losses)} | row.to_dict() for losses, row in means.iterrows()]
    text = f"Bands are BLE with {'fitted' if fitted else 'its default'} parameters, and dashes are the WSLS null."
    return Section("A role that has not won yet (figure 5.4)", text, rows, figure, "split")

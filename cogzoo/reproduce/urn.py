"""Figure S1 of Campbell-Meiklejohn et al. (2017), and each observer's exact accuracy."""

from itertools import product

import numpy as np

from cogzoo.agents import make_agent
from cogzoo.envs.urn import RED, Urn
from cogzoo.envs.urn.task import Evidence
from cogzoo.models import UrnObserver
from cogzoo.support.plotting import new_figure
from cogzoo.support.report import Report, Section

_OWN = np.arange(9)


def exact_accuracy(agent: str) -> float:
    """Over all 2,304 displays of the default task, each weighted by its probability. Needs `log_prob`."""
    task, observer = Urn(), UrnObserver()
    displays = np.array(list(product(_OWN, *[range(4)] * task.n_others)))
    own, kinds = displays[:, 0], displays[:, 1:]
    table = observer.table(task.n_others)
    joint = np.exp(table[1] + table[6 + own] + table[2 + kinds].sum(1))
    player = make_agent(agent, task)
    player.reset(range(len(own)))
    p_red = np.exp(player.log_prob(task.observations(Evidence(own, kinds >= 2, kinds % 2)), np.full(len(own), RED)))
    return float(p_red @ joint @ table[0] + (1 - p_red) @ joint @ (1 - table[0]))


def urn_report() -> Report:
    observer, figure, rows = UrnObserver(), new_figure(11, 4.4), []
    by_choices, by_confidence = figure.subplots(1, 2, sharey=True)
    for red in range(4, -1, -1):
        chose_red, colour = np.arange(4) < red, (0.15 + 0.18 * red, 0.65 - 0.13 * red, 0.25)
        medians = UrnObserver(uses="choices").median(_OWN, chose_red, [0] * 4)
        by_choices.plot(_OWN, medians, "o-", color=colour, label=f"{red} of 4 chose red")
        for confident in (1, 0):
            medians = observer.median(_OWN, chose_red, [confident] * 4)
            means = observer.p_red(_OWN, chose_red, [confident] * 4)
            others = f"{red} red, {'all confident' if confident else 'none confident'}"
            if red in (0, 4):
                by_confidence.plot(_OWN, medians, "o-" if confident else "o--", color=colour, label=others)
            rows += [
                {"others": others, "own_red": int(own), "median": medians[own], "mean": means[own]} for own in _OWN
            ]
    by_choices.set(title="The others' choices", ylabel="Posterior median share of red")
    by_confidence.set(title="and their confidence")
    for axes in (by_choices, by_confidence):
        axes.set(xlabel="Red marbles in own sample of 8", ylim=(0, 1))
        axes.legend(fontsize=9)
    names = ("urn-own", "urn-choices", "urn-observer", "ppo")
    accuracies = [{"agent": name, "percent_correct": f"{100 * exact_accuracy(name):.3f}"} for name in names]
    return Report(
        "The urn's ideal observer (figure S1)",
        "Computed exactly, where the source sampled.",
        [
            Section("With an even own sample", "", [row for row in rows if row["own_red"] == 4], figure, "urn"),
            Section("Exact expected accuracy", "Knowing the urn would give 75%.", accuracies),
            Section("Every point", rows=rows, printed=False),
        ],
    )

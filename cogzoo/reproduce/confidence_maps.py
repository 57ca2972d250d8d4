"""Figure 2.3D: mean confidence at each true posterior over three categories."""

from itertools import product

import numpy as np

from cogzoo.models import AIAS, Difference, Max
from cogzoo.support.plotting import new_figure
from cogzoo.support.report import Report, Section

_DIVISIONS, _RUNS = 30, 1000
_CORNERS = np.array([(0, 0), (1, 0), (0.5, 3**0.5 / 2)])
_EXAMPLES = [(1 / 3, 1 / 3, 1 / 3), (0.49, 0.49, 0.02), (0.49, 0.255, 0.255), (0.7, 0.28, 0.02), (0.7, 0.15, 0.15)]


def maps_report(seed: int) -> Report:
    lattice = [(a, b, _DIVISIONS - a - b) for a, b in product(range(_DIVISIONS + 1), repeat=2) if a + b <= _DIVISIONS]
    shares = np.array(lattice) / _DIVISIONS
    values = np.log(np.vstack([shares, _EXAMPLES]).clip(1e-3)).repeat(_RUNS, axis=0)
    models = {
        "Max": Max(concentration=100),
        "Difference": Difference(concentration=100),
        "AIAS": AIAS(prior_mean=-2, prior_sd=3),
    }
    figure, examples = new_figure(11, 3.4), {}
    for axes, (name, model) in zip(figure.subplots(1, 3), models.items(), strict=True):
        confidence = model.simulate(values, seed).confidence.reshape(-1, _RUNS).mean(1)
        examples[name] = confidence[len(shares) :]
        figure.colorbar(axes.tricontourf(*(shares @ _CORNERS).T, confidence[: len(shares)], 12), shrink=0.8)
        axes.set(title=name, aspect="equal")
        axes.axis("off")
    rows = [
        {"posterior": ", ".join(f"{share:.2f}" for share in posterior)}
        | {name: each[index] for name, each in examples.items()}
        for index, posterior in enumerate(_EXAMPLES)
    ]
    text = (
        "A corner is certainty about one category. Max and Difference have concentration 100; AIAS has sigma 0.7, "
        "epsilon 0.03 and the prior N(-2, 3²)."
    )
    return Report(
        "Confidence maps (figure 2.3D)", text, [Section("Mean confidence", "", rows, figure, "confidence-maps")]
    )

"""The models beside the sources' own methods, written as well as NumPy allows."""

import time
from collections.abc import Callable, Iterator

import numpy as np
from scipy.special import ndtr

from cogzoo.compiled import Array
from cogzoo.models import AIAS, BLE, UrnObserver, comparative_confidence
from cogzoo.support.rows import Row

_TOLERANCE = 1e-4  # of comparative confidence


def seconds_for(work: Callable[[], object], seconds: float) -> float:
    """The mean time of one call, after a first that compiles."""
    work()
    start, calls = time.perf_counter(), 0
    while (elapsed := time.perf_counter() - start) < seconds or not calls:
        work()
        calls += 1
    return elapsed / calls


def versus(group: str, ours: float, peer: str, theirs: float, **more: object) -> Row:
    return {
        "group": group,
        "name": "cogzoo",
        "per_second": 1 / ours,
        "peer": peer,
        "peer_per_second": 1 / theirs,
        "ratio": theirs / ours,
    } | more


def riemann_confidence(means: Array, variances: Array, points: int) -> Array:
    """The source's sum over N - 1 dimensions, for N = 3: the joint density of a category's two leads."""
    cells = (np.arange(points) + 0.5) / points
    out = np.empty(means.shape)
    for i, others in enumerate([(1, 2), (0, 2), (0, 1)]):
        sds = np.sqrt(variances[:, [i]] + variances[:, others])
        correlation = (variances[:, i] / sds.prod(1))[:, None, None]
        low = np.clip((means[:, others] - means[:, [i]]) / sds, -4.2, 4.2)
        z = low[:, :, None] + (4.2 - low[:, :, None]) * cells
        a, b = z[:, 0, :, None], z[:, 1, None, :]
        density = np.exp((2 * correlation * a * b - a * a - b * b) / (2 * (1 - correlation**2))).mean((1, 2))
        out[:, i] = density * (4.2 - low).prod(1) / (2 * np.pi * np.sqrt(1 - correlation[:, 0, 0] ** 2))
    return out


def riemann_aias(
    truths: Array, points: int, random: np.random.Generator, sigma: float = 0.7, epsilon: float = 0.03
) -> Array:
    """Each trial's number of samples, with all unfinished trials advancing together. The prior is N(0, 3²)."""
    variances = np.full(truths.shape, 1 / (1 / 9 + sigma**-2))
    means = variances * random.normal(truths, sigma) / sigma**2
    samples, going = np.zeros(len(truths), int), np.arange(len(truths))
    while len(going):
        mean, variance = means[going], variances[going]
        now, weight = riemann_confidence(mean, variance, points).max(1), variance / (variance + sigma**2)
        previewed = mean + np.sqrt(weight * variance) * random.normal(size=mean.shape)
        changes = [
            np.abs(
                riemann_confidence(
                    np.where(one, previewed, mean), np.where(one, weight * sigma**2, variance), points
                ).max(1)
                - now
            )
            for one in np.eye(3, dtype=bool)
        ]
        more = np.max(changes, axis=0) > epsilon
        going, category = going[more], np.argmax(changes, axis=0)[more]
        weight = weight[more, category]
        means[going, category] += weight * (random.normal(truths[going, category], sigma) - means[going, category])
        variances[going, category], samples[going] = weight * sigma**2, samples[going] + 1
    return samples


def sampled_p_win(model: BLE, margins: list[float], trials_left: int, draws: int, random: np.random.Generator) -> float:
    """The source's method: draw from the prior, and weight by the likelihood."""
    slope, intercept = random.normal(
        [[model.slope_mean], [model.intercept_mean]], [[model.slope_sd], [model.intercept_sd]], (2, draws)
    )
    sd = np.sqrt(model.noise_scale / random.gamma(model.noise_shape, size=draws))
    past, future = np.split((intercept + slope * np.arange(len(margins) + trials_left)[:, None]) / sd, [len(margins)])
    log_weights = -0.5 * ((np.reshape(margins, (-1, 1)) / sd - past) ** 2).sum(0) - len(margins) * np.log(sd)
    return 1 - np.average(ndtr(future).prod(0), weights=np.exp(log_weights - log_weights.max()))


def models(seed: int, seconds: float) -> Iterator[Row]:
    random, model = np.random.default_rng(seed), AIAS(0.7, 0.03, 0, 3)
    means, variances = random.normal(0, 1, (100, 3)), 0.49 / random.integers(1, 5, (100, 3))
    exact = comparative_confidence(means, np.sqrt(variances))
    points = next(
        n for n in range(16, 400, 8) if np.abs(riemann_confidence(means, variances, n) - exact).max() < _TOLERANCE
    )
    truths = random.normal(0, 3, (50_000, 3))
    ours = seconds_for(lambda: model.simulate(truths, seed), seconds) / len(truths)
    theirs = seconds_for(lambda: riemann_aias(truths[:40], points, random), seconds) / 40
    yield versus("AIAS trials, N = 3", ours, f"Riemann sum, {points} x {points}", theirs)
    for count in (2, 3, 4, 8, 16, 32):
        truths = random.normal(0, 3, (20_000 if count < 4 else 8000 // count, count))
        each = seconds_for(lambda: model.simulate(truths, seed), seconds)  # noqa: B023
        iterations = (model.simulate(truths, seed).samples + 1).sum()
        yield {
            "group": "AIAS by N",
            "name": f"N = {count}",
            "per_second": len(truths) / each,
            "iterations_a_second": iterations / each,
        }

    ble, history = BLE(), ([200.0, 150.0, 90.0], 7)
    spread = np.std([sampled_p_win(ble, *history, 4000, random) for _ in range(30)])
    draws = int(4000 * (spread / 0.001) ** 2)  # for an SD of 0.001
    theirs = seconds_for(lambda: sampled_p_win(ble, *history, draws, random), seconds)
    yield versus("BLE p_win", seconds_for(lambda: ble.p_win(*history), seconds), f"{draws:,} prior samples", theirs)
    baiters = random.integers(2, size=130)
    margins = random.normal(100, 150, 130)
    first = np.arange(130) % 7 == 0
    yield {
        "group": "BLE log-likelihood of 130 trials",
        "name": "cogzoo",
        "ms": 1000 * seconds_for(lambda: ble.log_prob(baiters, margins, first), seconds),
    }

    observer, trial = UrnObserver(), (4, [1, 1, 0, 0], [1, 1, 0, 0])
    yield {
        "group": "Urn posterior",
        "name": "cogzoo",
        "per_second": 1 / seconds_for(lambda: observer.p_red(*trial), seconds),
    }


def fitting(seed: int, seconds: float) -> Iterator[Row]:
    """One real colour-cloud participant by both routes, with both fits scored by the same long run of IBS."""
    from cogzoo.fitting import Settings, load
    from cogzoo.fitting.problem import Problem

    data = load("color-clouds")
    who, trials = next(data.participants())
    AIAS().simulate(np.zeros((1, 3)))
    problem = Problem.of("aias", data.task, Settings(seed=seed))
    by_ibs = problem.family.ibs_likelihood(problem.space(trials), trials, problem.settings, seed)
    routes = [problem.likelihood(trials), by_ibs]
    times = []
    scores = []
    for route, starts in zip(routes, (3, 1), strict=True):
        start = time.perf_counter()
        parameters = route.fit(starts)
        times.append(time.perf_counter() - start)
        scores.append(by_ibs.score(parameters, repeats=1000))
    likelihoods = {"log_likelihood": scores[0][0], "peer_log_likelihood": scores[1][0], "standard_error": scores[0][1]}
    yield {
        "group": f"Fitting AIAS to {who}",
        "name": "cogzoo",
        "seconds": times[0],
        "peer": "PyIBS in PyBADS",
        "peer_seconds": times[1],
        "ratio": times[1] / times[0],
    } | likelihoods

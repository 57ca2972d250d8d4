"""Comparative confidence by numerical integration: each belief's density times the others' CDFs.

AIAS also asks, for each category in turn, what its confidence would be if that belief alone changed. One grid and one
product of CDFs serve all those questions, so together they cost little more than two integrals.
"""

import math

import numpy as np

from cogzoo.compiled import Array, Record, inline, jit, vectorised
from cogzoo.models.normal import cdf_and_pdf, gauss_legendre

REACH = 4.8  # SDs beyond which a belief counts as all on one side
_PANEL = 3.5  # SDs of the narrowest belief still in play
_RULE = gauss_legendre(8)
_END, _SD = range(2)  # columns of a belief's span
MEAN, VARIANCE, CONFIDENCE = range(3)  # columns of a preview


@jit
def integrate_all(belief: Record) -> None:
    """Fill `belief.confidence`."""
    integrate_with_previews(belief, np.empty((0, 3)))


@vectorised
def integrate_with_previews(belief: Record, previews: Array) -> None:
    """Fill `belief.confidence`, and each preview's CONFIDENCE.

    Row i of `previews` is another belief about category i. Its confidence is the highest of any category, once that
    row takes the place of belief i.
    """
    origin = -math.inf  # positions are relative to the highest mean, where precision matters
    for i in range(belief.n):
        origin = max(origin, belief.mean[i])
    spans = np.empty((belief.n, 2))
    start = _measure_spans(belief, previews, origin, spans)
    grid = np.empty((2, _most_panels(spans, start) * len(_RULE)))
    count = _lay_panels(spans, start, grid)

    # `joint` is the weight times every CDF, and `ratios` holds each density over its own CDF.
    work, joint = np.empty((2 * belief.n + 1, count)), grid[1, :count]
    cdfs, ratios, change = work[: belief.n], work[belief.n : -1], work[-1]
    for i in range(belief.n):
        if spans[i, _END] > start:
            centre, scale = belief.mean[i] - origin, 1 / math.sqrt(belief.variance[i])
            for node in range(count):
                cdf, pdf = cdf_and_pdf((grid[0, node] - centre) * scale)
                cdfs[i, node], ratios[i, node] = cdf, pdf * scale / cdf
                joint[node] *= cdf

    total = highest = 0.0
    for i in range(belief.n):
        belief.confidence[i] = _dot(ratios, i, joint) if spans[i, _END] > start else 0.0
        total, highest = total + belief.confidence[i], max(highest, belief.confidence[i])
    for i in range(belief.n):
        belief.confidence[i] /= total

    for i in range(len(previews)):
        previews[i, CONFIDENCE] = highest / total
        if spans[i, _END] > start:
            centre, scale, own = previews[i, MEAN] - origin, 1 / math.sqrt(previews[i, VARIANCE]), 0.0
            for node in range(count):
                cdf, pdf = cdf_and_pdf((grid[0, node] - centre) * scale)
                without = joint[node] / cdfs[i, node]
                change[node], own = without * cdf, own + without * pdf * scale
            new_total = new_highest = own
            for other in range(belief.n):
                if other != i and spans[other, _END] > start:
                    confidence = _dot(ratios, other, change)
                    new_total, new_highest = new_total + confidence, max(new_highest, confidence)
            previews[i, CONFIDENCE] = new_highest / new_total


@inline
def _measure_spans(belief: Record, previews: Array, origin: float, spans: Array) -> float:
    """Fill each category's span, which covers its preview too. Returns where the integral starts."""
    start = -math.inf
    for i in range(belief.n):
        centre, sd = belief.mean[i] - origin, math.sqrt(belief.variance[i])
        low, high = centre - REACH * sd, centre + REACH * sd
        if len(previews):
            centre, new_sd = previews[i, MEAN] - origin, math.sqrt(previews[i, VARIANCE])
            low, high, sd = min(low, centre - REACH * new_sd), max(high, centre + REACH * new_sd), min(sd, new_sd)
        spans[i, _END], spans[i, _SD], start = high, sd, max(start, low)
    return start


@inline
def _most_panels(spans: Array, start: float) -> int:
    """As if each belief needed panels of its own."""
    panels = 0
    for i in range(len(spans)):
        if spans[i, _END] > start:
            panels += int((spans[i, _END] - start) / (_PANEL * spans[i, _SD])) + 1
    return panels


@inline
def _lay_panels(spans: Array, start: float, grid: Array) -> int:
    """Write nodes and weights into `grid`, and return how many. Panels widen as beliefs drop out."""
    count, at = 0, start
    while count < grid.shape[1]:
        narrowest = math.inf
        for i in range(len(spans)):
            if spans[i, _END] > at:
                narrowest = min(narrowest, spans[i, _SD])
        if narrowest == math.inf:
            break
        width = _PANEL * narrowest
        for node in range(len(_RULE)):
            grid[0, count + node], grid[1, count + node] = at + width * _RULE[node, 0], width * _RULE[node, 1]
        count, at = count + len(_RULE), at + width
    return count


@inline
def _dot(table: Array, row: int, weights: Array) -> float:
    total = 0.0
    for node in range(len(weights)):
        total += table[row, node] * weights[node]
    return total

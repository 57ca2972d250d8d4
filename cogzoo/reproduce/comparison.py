"""A model comparison, also on the scale of the dissertation's AIC."""

from collections.abc import Sequence

from cogzoo.agents.fit_file import Fits
from cogzoo.fitting.comparison_report import comparison_section
from cogzoo.support.report import Section


def comparison_with_source(
    title: str, fits: Sequence[Fits], seed: int, against: str, name: str = "comparison"
) -> Section:
    """The dissertation's AIC is 2k - log L, where the standard one is 2k - 2 log L."""
    section = comparison_section(title, fits, seed, against, name)
    theirs = {row["model"]: row["aic"] + row["log_likelihood"] for row in section.rows}
    for row in section.rows:
        row["delta_source_aic"] = theirs[row["model"]] - theirs[against]
    section.text += " The last column is the difference by the dissertation's own formula for AIC, 2k - log L."
    return section

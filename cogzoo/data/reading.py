"""The options that say how to read a table."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field

from cogzoo import checks
from cogzoo.models.observer import MAX_LEVELS
from cogzoo.support.rows import Row, plain

type Gaussians = Sequence[Sequence[float]]  # each category's mean and SD
_FOR_EVERY_TASK = ("where", "columns")


@dataclass(frozen=True)
class Reading:
    """The keywords of `load`. All but the first two make the table one of `Categorization`.

    Attributes:
        where: Keeps the rows for which this holds, such as "Training == 0 and Session in (1, 2)".
        columns: For names that cogzoo reads, such as `confidence`, the table's own.
        strength: The column that says how strong each trial's evidence was.
        stimulus: The column of the stimulus's value, such as an orientation.
        contrast: With `stimulus` and in place of `strength`: the column of true contrasts, from 0 to 1.
        categories: With `stimulus`: each category's mean and SD. By default they are estimated from the table.
            With `categories_by`, a dict of such lists by that column's values.
        categories_by: With `stimulus`: a column for each of whose values the categories differ.
        log_likelihoods: A column for each category, with the log-likelihood that you have computed.
        confidence_levels: Into how many levels a longer scale is cut, at each participant's quantiles.
        confidence_order: The ratings from lowest to highest, where they are words.
        recode: For responses that are coded unlike the true categories, the category that each stands for.
    """

    where: str | None = None
    columns: Mapping[str, str] = field(default_factory=dict)
    strength: str | None = None
    stimulus: str | None = None
    contrast: str | None = None
    categories: Gaussians | Mapping[str, Gaussians] = ()
    categories_by: str | None = None
    log_likelihoods: Sequence[str] = ()
    confidence_levels: int | None = None
    confidence_order: Sequence[str] = ()
    recode: Mapping[str, str] = field(default_factory=dict)

    def __post_init__(self) -> None:
        for name in ("where", "strength", "stimulus", "contrast", "categories_by"):
            if not isinstance(getattr(self, name), str | None):
                raise ValueError(f"{name} must be text, not {getattr(self, name)!r}.")
        for name in ("log_likelihoods", "confidence_order"):
            values = getattr(self, name)
            items = values.split(",") if isinstance(values, str) else values
            object.__setattr__(self, name, [str(each).strip() for each in items])
        object.__setattr__(self, "categories", plain(self.categories))
        if self.confidence_levels is not None:
            checks.whole("confidence_levels", self.confidence_levels, 2, MAX_LEVELS)
        if not self.stimulus and (self.contrast or self.categories or self.categories_by):
            raise ValueError("--contrast, --categories and --categories-by need --stimulus.")
        if self.contrast and self.strength:
            raise ValueError("Give --strength or --contrast, not both.")
        if self.log_likelihoods and (self.stimulus or self.strength):
            raise ValueError("Log-likelihoods say all about the evidence, so leave out --stimulus and --strength.")

    def given(self) -> Row:
        """Those that are set, as JSON can hold them."""
        return {name: value for name, value in plain(asdict(self)).items() if value}

    @property
    def describes_a_task(self) -> bool:
        return any(name not in _FOR_EVERY_TASK for name in self.given())

"""The options that say how to read a table, for every command that fits one."""

from typing import Annotated, Any

import typer

_PANEL = "Reading the table"


def _option(metavar: str, text: str) -> Any:
    return typer.Option(metavar=metavar, help=text, rich_help_panel=_PANEL, show_default=False)


Where = Annotated[str | None, _option("EXPRESSION", "Keep the rows for which this holds, such as 'Training == 0'.")]
Column = Annotated[
    list[str] | None, _option("NAME=YOURS", "Read your column as category, choice, confidence or the like.")
]
Strength = Annotated[str | None, _option("COLUMN", "How strong each trial's evidence was.")]
Stimulus = Annotated[str | None, _option("COLUMN", "The stimulus's value, such as an orientation.")]
Contrast = Annotated[str | None, _option("COLUMN", "With --stimulus: true contrasts, in place of --strength.")]
Categories = Annotated[str | None, _option("MEAN:SD,...", "With --stimulus: each category's. By default, estimated.")]
CategoriesBy = Annotated[str | None, _option("COLUMN", "With --stimulus: the categories differ by this column.")]
LogLikelihoods = Annotated[str | None, _option("COLUMN,...", "Each category's log-likelihood, in their order.")]
ConfidenceLevels = Annotated[int | None, _option("K", "Cut a longer scale into this many levels. By default 6.")]
ConfidenceOrder = Annotated[str | None, _option("WORD,...", "Ratings that are words, from lowest to highest.")]
Recode = Annotated[list[str] | None, _option("RESPONSE=CATEGORY", "The category that a response stands for.")]


def reading_options(context: typer.Context) -> dict[str, Any]:
    """The keywords of `load`, from a command that has the options above."""
    given = context.params
    names = ("where", "strength", "stimulus", "contrast", "categories_by", "log_likelihoods", "confidence_order")
    options = {name: given[name] for name in (*names, "confidence_levels") if given[name] is not None}
    for name, option in (("columns", "column"), ("recode", "recode")):
        if pairs := [pair.partition("=") for pair in given[option] or []]:
            if not all(equals for _, equals, _ in pairs):
                raise ValueError(f"Write each --{option} as A=B.")
            options[name] = {key.strip().lower(): value.strip() for key, _, value in pairs}
    if given["categories"]:
        try:
            options["categories"] = [list(map(float, each.split(":"))) for each in given["categories"].split(",")]
        except ValueError:
            raise ValueError(f"Write --categories as in -4:5,4:5, not {given['categories']!r}.") from None
    return options

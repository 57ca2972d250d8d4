"""Things that a user should know but that stop nothing, such as dropped rows. Commands print them."""

import warnings


class Notice(UserWarning):
    """The category of cogzoo's warnings, for `warnings.filterwarnings`."""


def notify(message: str) -> None:
    # `warnings.warn` shows each text only once, which would hide the same loss in a second table.
    warnings.warn_explicit(message, Notice, "cogzoo", 0)

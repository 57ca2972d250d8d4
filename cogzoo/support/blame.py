"""Where in the user's own code an error arose."""

import sys
import traceback
from pathlib import Path

_ATTRIBUTE = "cogzoo_place"


def place_in_user_code(error: BaseException) -> str | None:
    """The innermost line of a file in the working folder. It stays on the error, as a worker sends no traceback."""
    libraries = (Path(__file__).resolve().parents[1], Path(sys.prefix).resolve(), Path(sys.base_prefix).resolve())
    for frame in traceback.extract_tb(error.__traceback__):
        file = Path(frame.filename).resolve()
        if file.is_relative_to(Path.cwd()) and file.exists() and not any(map(file.is_relative_to, libraries)):
            setattr(error, _ATTRIBUTE, f"{frame.name} ({file.relative_to(Path.cwd())}, line {frame.lineno})")
    return getattr(error, _ATTRIBUTE, None)

"""Rows of results, as table cells and as JSON."""

import math
from collections.abc import Sequence
from typing import Any

type Row = dict[str, Any]  # one line of a printed table, whose columns vary


def scalar_columns(rows: Sequence[Row]) -> dict[str, bool]:
    """The columns that a table shows, and whether each is text. Lists and dicts are left to the JSON."""
    values: Row = {}
    for row in rows:
        values |= {name: value for name, value in row.items() if value is not None or name not in values}
    shown = {name: value for name, value in values.items() if not isinstance(value, (list, dict, type(None)))}
    return {name: isinstance(value, str) for name, value in shown.items()}


def cell(value: object) -> str:
    if value is None or (isinstance(value, float) and math.isnan(value)):
        return "-"
    if not isinstance(value, float):
        return str(value)
    size = abs(value)
    if 0 < size < 1e-3:
        return f"{value:.1e}"
    return f"{value:,.{3 if size < 10 else 1 if size < 10_000 else 0}f}"


def plain(value: Any) -> Any:
    if hasattr(value, "tolist"):
        value = value.tolist()
    if isinstance(value, dict):
        return {key: plain(each) for key, each in value.items()}
    if isinstance(value, (list, tuple)):
        return [plain(each) for each in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value

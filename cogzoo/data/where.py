"""Which rows of a table a condition holds for. It is interpreted, never run, since a fit's file may supply it."""

import ast
import operator
import re
from typing import Any

import numpy as np

from cogzoo.compiled import Array
from cogzoo.support.notices import notify
from cogzoo.support.table import Table, code_of

_COMPARISONS = {
    ast.Eq: operator.eq,
    ast.NotEq: operator.ne,
    ast.Lt: operator.lt,
    ast.LtE: operator.le,
    ast.Gt: operator.gt,
    ast.GtE: operator.ge,
}
_LONGEST = 2000
_ADVICE = "Write comparisons joined by and, or and not, such as: Training == 0 and `Task name` in ('a', 'b')."


def rows_where(table: Table, expression: str) -> Array:
    if len(expression) > _LONGEST:
        raise ValueError(f"--where is longer than {_LONGEST} characters.")
    # Letter case, spaces and punctuation do not matter in a column's name, so any name can be made an identifier.
    text = re.sub(r"`([^`]*)`", lambda match: "_" + re.sub(r"\W", "_", match[1]), expression.strip())
    try:
        return _holds(table, ast.parse(text, mode="eval").body)
    except SyntaxError, RecursionError, MemoryError:
        raise ValueError(f"Cannot read --where {expression!r}. {_ADVICE}") from None


def _holds(table: Table, node: ast.expr) -> Array:
    if isinstance(node, ast.BoolOp):
        combine = np.all if isinstance(node.op, ast.And) else np.any
        return combine([_holds(table, each) for each in node.values], axis=0)
    if isinstance(node, ast.BinOp) and isinstance(node.op, ast.BitAnd | ast.BitOr):
        left, right = _holds(table, node.left), _holds(table, node.right)
        return left & right if isinstance(node.op, ast.BitAnd) else left | right
    if isinstance(node, ast.UnaryOp) and isinstance(node.op, ast.Not | ast.Invert):
        return ~_holds(table, node.operand)
    if not isinstance(node, ast.Compare):
        raise SyntaxError
    sides = [node.left, *node.comparators]
    return np.all([_compare(table, *each) for each in zip(sides, node.ops, sides[1:], strict=False)], axis=0)


def _compare(table: Table, left: ast.expr, how: ast.cmpop, right: ast.expr) -> Array:
    if isinstance(how, ast.In | ast.NotIn) and isinstance(right, ast.Tuple | ast.List | ast.Set) and right.elts:
        found = np.any([_compare(table, left, ast.Eq(), each) for each in right.elts], axis=0)
        return found if isinstance(how, ast.In) else ~found
    values = [_literal(side) for side in (left, right) if not isinstance(side, ast.Name)]
    if type(how) not in _COMPARISONS or len(values) == 2:
        raise SyntaxError
    for side in (left, right):
        if isinstance(side, ast.Name) and side.id not in table:
            names = ", ".join(column.name for column in table.columns if column.name)
            raise ValueError(f"--where: {table.source} has no column {side.id}. Text needs quotes. It has: {names}.")
    is_text = isinstance(values[0], str | bool) if values else isinstance(how, ast.Eq | ast.NotEq)
    if is_text and values:
        name = next(side.id for side in (left, right) if isinstance(side, ast.Name))
        if not isinstance(how, ast.Eq | ast.NotEq):
            raise ValueError(f"--where can only test {name} for being equal to a text. A number needs no quotes.")
        if code_of(str(values[0])) not in map(code_of, table.copy().column(name).words):
            notify(f"--where: in {table.source}, {name} is never {values[0]!r}.")
    return np.asarray(_COMPARISONS[type(how)](*(_values(table, side, is_text) for side in (left, right))), bool)


def _literal(node: ast.expr) -> object:
    try:
        value = ast.literal_eval(node)
    except ValueError, TypeError:
        raise SyntaxError from None
    if not isinstance(value, str | int | float):
        raise SyntaxError
    return value


def _values(table: Table, node: ast.expr, as_text: bool) -> Any:
    if not isinstance(node, ast.Name):
        return code_of(str(_literal(node))) if as_text else _literal(node)
    if as_text:
        return table.copy().column(node.id).map(code_of, object)
    numbers = table.copy().numbers_or_nan(node.id)
    if np.isnan(numbers).all():
        raise ValueError(f"--where compares {node.id} with a number, and that column holds none.")
    return numbers

"""A table of text cells, read into checked columns. Errors name the row and the column."""

import math
import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple, Protocol

import numpy as np
from numpy.dtypes import StringDType
from numpy.typing import ArrayLike, DTypeLike, NDArray

_EMPTY = {"", "na", "nan", "n/a", "#n/a", "null", "none", "<na>", "-"}
_TRUTH = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}
_WHOLE_WITH_DECIMALS = re.compile(r"(\d+)[.,]0+")
_COMMAS_COULD_GROUP = re.compile(r"[-+]?[1-9]\d{0,2}(?:,\d{3})+(?:\.\d*)?")
_SPACE_BETWEEN_THOUSANDS = re.compile(r"(?<=\d)[\u00a0\u202f' ](?=\d{3}(?!\d))")
_POINT_BETWEEN_THOUSANDS = re.compile(r"\.(?=\d{3}[\d.]*,)")


def simplified(name: object) -> str:
    """A column's name without letter case, spaces or punctuation, none of which matter."""
    return re.sub(r"[\W_]+", "", str(name).lower())


def code_of(word: str) -> str:
    """A cell as a code, the same however it is spelt: 1 and 1.0, or Left and left. An empty cell gives ""."""
    word = unicodedata.normalize("NFKC", word)
    number = _number(word, decimal_comma=True)
    if math.isfinite(number):
        return f"{number + 0:.12g}"
    return "" if word.lower() in _EMPTY - {"none", "-"} else word.casefold()  # those two can name a category


class Column(NamedTuple):
    """Cells repeat, so each text is kept once, and a large file takes little more memory than its size."""

    name: str
    words: NDArray  # text
    codes: NDArray  # for each row, its index into `words`

    @classmethod
    def of(cls, name: object, values: ArrayLike) -> Column:
        array = np.asarray(values, object) if isinstance(values, (list, tuple)) else np.asarray(values)
        if array.dtype.kind in "biuf":
            distinct, codes = np.unique(array.ravel(), return_inverse=True)
            words = ["" if math.isnan(value) else str(value) for value in distinct.tolist()]
        else:
            index: dict[str, int] = {}
            codes = np.array([index.setdefault(_cell_text(value), len(index)) for value in array.ravel()], np.int64)
            words = list(index)
        return cls(str(name), np.array(words, StringDType()), codes)

    def rows(self, positions: NDArray) -> Column:
        """Only these rows (a mask or indices), and only the words that they use."""
        codes, used = self.codes[positions], np.zeros(len(self.words), bool)
        used[codes] = True
        if used.all():
            return self._replace(codes=codes)
        return Column(self.name, self.words[used], (used.cumsum() - 1).astype(codes.dtype)[codes])

    def map(self, read: Callable[[str], object], dtype: DTypeLike) -> NDArray:
        """Each row's `read(cell)`."""
        return np.fromiter(map(read, self.words), dtype, len(self.words))[self.codes]


def _cell_text(value: object) -> str:
    text = str(value).strip()
    return "" if not isinstance(value, str) and text.lower() in _EMPTY else text


class Columns(Protocol):
    """A DataFrame, or a dict of columns."""

    def items(self) -> Iterable[tuple[object, ArrayLike]]: ...


class Table:
    def __init__(self, columns: Sequence[Column], rows: NDArray, source: str) -> None:
        """`rows` holds the label by which an error names each row: its line in a file, or its index."""
        self.columns, self.rows, self.source = list(columns), rows, source
        self.missed = 0  # rows dropped for having no response
        self.filtered = 0  # rows that the user's condition left out
        self._read: set[str] = set()

    @classmethod
    def of(cls, trials: Columns | Sequence[Mapping[str, object]] | Table, source: str) -> Table:
        """From a DataFrame, a dict of columns, or a list with a dict for each row."""
        if isinstance(trials, Table):
            return trials.copy()
        if isinstance(trials, Sequence) and trials and all(isinstance(row, Mapping) for row in trials):
            names = dict.fromkeys(name for row in trials for name in row)
            columns = [Column.of(name, np.array([row.get(name) for row in trials], object)) for name in names]
        elif hasattr(trials, "items"):
            columns = [Column.of(name, values) for name, values in trials.items()]
        else:
            raise ValueError(f"{source} must be a DataFrame, a dict of columns, or a list with a dict for each trial.")
        lengths = {len(column.codes) for column in columns}
        if len(lengths) != 1:
            raise ValueError(f"{source} must have columns, all of the same length.")
        return cls(columns, np.arange(lengths.pop()), source)

    def copy(self) -> Table:
        """For a look at columns that should still count as unread."""
        return Table(self.columns, self.rows, self.source)

    def rename(self, old: str, new: str) -> None:
        """A column that already has the new name gets the ending _original."""
        column, displaced = self.copy().column(old), self._named(new)
        for index, each in enumerate(self.columns):
            if each is column:
                self.columns[index] = each._replace(name=new)
            elif any(each is other for other in displaced):
                self.columns[index] = each._replace(name=f"{each.name}_original")

    def __contains__(self, name: str) -> bool:
        return bool(self._named(name))

    def __len__(self) -> int:
        return len(self.rows)

    def _named(self, name: str) -> list[Column]:
        alike = [column for column in self.columns if simplified(column.name) == simplified(name)]
        return [column for column in alike if column.name.lower() == name.lower()] or alike

    def need(self, *names: str) -> None:
        if missing := [name for name in names if name not in self]:
            found = ", ".join(column.name for column in self.columns if column.name)
            raise ValueError(f"{self.source}: the header row has no column {', '.join(missing)}. It has: {found}.")
        if not len(self):
            raise ValueError(f"{self.source} has no trials.")

    def column(self, name: str) -> Column:
        self.need(name)
        column, *others = self._named(name)
        if others:
            raise ValueError(f"{self.source}: the header row has the column {name} twice. Keep one.")
        self._read.add(column.name)
        return column

    def unread(self) -> Iterator[Column]:
        """The named columns that nothing has asked for."""
        return (column for column in self.columns if column.name and column.name not in self._read)

    def keep(self, positions: NDArray) -> None:
        """Keep only these rows (a mask or indices), in that order."""
        self.rows = self.rows[positions]
        for index, column in enumerate(self.columns):
            self.columns[index] = column.rows(positions)

    def refuse(self, wrong: NDArray, name: str, problem: str) -> None:
        """Raise for the first row where `wrong` holds, if there is one."""
        if wrong.any():
            column, position = self.column(name), wrong.argmax()
            cell = column.words[column.codes[position]]
            raise ValueError(f"{self.source}, row {self.rows[position]}, column {name}: {cell!r} {problem}.")

    def list_rows(self, chosen: NDArray) -> str:
        """For a message: the first few of the rows where `chosen` holds."""
        labels = [str(label) for label in self.rows[chosen][:6]]
        return ("row " if len(labels) == 1 else "rows ") + ", ".join(labels[:5]) + (", ..." if labels[5:] else "")

    def empty(self, name: str) -> NDArray:
        return self.column(name).map(lambda word: word.lower() in _EMPTY, bool)

    def names(self, name: str) -> NDArray:
        """Identifiers, as text."""
        self.refuse(self.column(name).map(lambda word: word == "", bool), name, "is empty")
        return self.column(name).map(_identifier, object)

    def among(self, name: str, choices: Sequence[str], listing: str = "") -> NDArray:
        """Each cell's index in `choices`, whatever its letter case."""
        index = {choice.lower(): position for position, choice in enumerate(choices)}
        found = self.column(name).map(lambda word: index.get(_identifier(word).lower(), -1), np.int64)
        self.refuse(found < 0, name, f"is not one of {listing or ', '.join(choices)}")
        return found

    def flags(self, name: str) -> NDArray:
        return np.array(list(_TRUTH.values()))[self.among(name, list(_TRUTH))]

    def numbers(self, name: str, low: float, high: float) -> NDArray:
        values = self.numbers_or_nan(name)
        self.refuse(~((values >= low) & (values <= high)), name, f"is not a number from {low:g} to {high:g}")
        return values

    def whole_numbers(self, name: str, low: int, high: int) -> NDArray:
        decimal_comma = self._has_decimal_comma(name, whole=True)

        def read(word: str) -> int:
            value = _number(word, decimal_comma)
            return int(value) if low <= value <= high and value.is_integer() else low - 1

        values = self.column(name).map(read, np.int64)
        self.refuse(values < low, name, f"is not a whole number from {low} to {high}")
        return values

    def numbers_or_nan(self, name: str) -> NDArray:
        decimal_comma = self._has_decimal_comma(name, whole=False)
        return self.column(name).map(lambda word: _number(word, decimal_comma), float)

    def plain_values(self, column: Column) -> NDArray:
        """A column that the task does not define: numbers or flags if every cell is one, and otherwise text."""
        commas = any("," in word for word in column.words)
        decimal_comma = commas and not any("." in word for word in column.words)
        if all(word.lower() in ("true", "false") for word in column.words):
            return column.map(lambda word: word.lower() == "true", bool)
        if commas and all(_COMMAS_COULD_GROUP.fullmatch(word) for word in column.words if "," in word):
            return column.map(str, object)  # 1,234 could be either number
        if any(math.isnan(_number(word, decimal_comma)) and word.lower() not in _EMPTY for word in column.words):
            return column.map(str, object)
        values = np.fromiter((_number(word, decimal_comma) for word in column.words), float, len(column.words))
        if ((values == values.round()) & (np.abs(values) < 2**31)).all():
            values = values.astype(np.int32)
        return values[column.codes]

    def _has_decimal_comma(self, name: str, whole: bool) -> bool:
        """Whether commas in this column are decimal marks. 1,234 alone could be either."""
        column = self.column(name)
        if not any("," in word for word in column.words):
            return False
        could_group = column.map(lambda word: "," in word and bool(_COMMAS_COULD_GROUP.fullmatch(word)), bool)
        only_decimal = ~could_group & column.map(lambda word: "," in word and not math.isnan(_number(word, True)), bool)
        points = column.map(lambda word: "." in word and "," not in word and not math.isnan(_number(word, False)), bool)
        if only_decimal.any():
            self.refuse(points, name, "has a point, where other rows have a decimal comma")
            return True
        if not whole and not any("." in word for word in column.words):
            self.refuse(could_group, name, "is ambiguous: write decimals with a point, and no thousands separator")
        return False


def _identifier(word: str) -> str:
    """A spreadsheet's 3.0 is 3."""
    match = _WHOLE_WITH_DECIMALS.fullmatch(word)
    return match[1] if match else word


def _number(word: str, decimal_comma: bool) -> float:
    """NaN for anything that is no number."""
    if "_" in word:  # Python would read 1_0 as 10
        return math.nan
    try:
        return float(word)
    except ValueError:
        word = _SPACE_BETWEEN_THOUSANDS.sub("", word.replace("\u2212", "-"))
    if decimal_comma:
        word = _POINT_BETWEEN_THOUSANDS.sub("", word).replace(",", ".")
    elif _COMMAS_COULD_GROUP.fullmatch(word):
        word = word.replace(",", "")
    try:
        return float(word)
    except ValueError:
        return math.nan

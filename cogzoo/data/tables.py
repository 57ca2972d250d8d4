"""CSV and Excel files as people save them, read into checked columns. Errors name the row and the column."""

import csv
import io
import re
import zipfile
from collections.abc import Collection, Iterable, Mapping
from itertools import islice
from pathlib import Path
from typing import Any, NoReturn

import numpy as np
import pandas as pd
from bs4 import UnicodeDammit

from cogzoo.compiled import Array
from cogzoo.support.extras import require

MAX_BYTES = 2**29
MAX_COLUMNS = 2000
_LINES_ABOVE_HEADER = 50
_EMPTY = ["", "na", "nan", "n/a", "#n/a", "null", "none", "<na>", "-"]
_TRUTH = {"true": 1, "yes": 1, "1": 1, "false": 0, "no": 0, "0": 0}
_COULD_GROUP_THOUSANDS = r"[-+]?[1-9]\d{0,2}(?:,\d{3})+(?:\.\d*)?"


def plain_name(name: Any) -> str:
    return re.sub(r"[\s_-]+", "_", str(name).strip().lstrip("\ufeff").lower())


class Table:
    """Cells as text, indexed by row: the line in a file, or the label in a DataFrame."""

    def __init__(self, cells: pd.DataFrame, source: str) -> None:
        cells = cells.set_axis([plain_name(name) for name in cells.columns], axis=1)
        self.cells, self.source = cells[~(cells == "").all(axis=1)], source

    def __contains__(self, column: str) -> bool:
        return column in self.cells.columns

    def __len__(self) -> int:
        return len(self.cells)

    def need(self, *columns: str) -> None:
        if missing := [column for column in columns if column not in self]:
            found = ", ".join(name for name in self.cells.columns if name)
            raise ValueError(f"{self.source}: the header row has no column {', '.join(missing)}. It has: {found}.")
        if not len(self):
            raise ValueError(f"{self.source} has no trials.")

    def text(self, column: str) -> pd.Series:
        self.need(column)
        if list(self.cells.columns).count(column) > 1:
            raise ValueError(f"{self.source}: the header row has the column {column} twice. Keep one.")
        return self.cells[column]

    def refuse(self, wrong: Any, column: str, problem: str) -> None:
        """Raise for the first row where `wrong` holds, if there is one."""
        if np.any(wrong):
            self._fail(int(np.argmax(wrong)), column, problem)

    def _fail(self, position: int, column: str, problem: str) -> NoReturn:
        value = self.text(column).iloc[position]
        raise ValueError(f"{self.source}, row {self.cells.index[position]}, column {column}: {value!r} {problem}.")

    def empty(self, column: str) -> Array:
        return self._each(column, lambda words: words.str.lower().isin(_EMPTY))

    def keep(self, rows: Array) -> None:
        self.cells = self.cells[rows]

    def _each(self, column: str, read: Any) -> Array:
        """Apply `read` to each distinct value once."""
        which, distinct = pd.factorize(self.text(column))
        return np.asarray(read(pd.Series(distinct, dtype=str)))[which]

    def names(self, column: str) -> Array:
        """Identifiers, as text. A spreadsheet's 3.0 is 3."""
        self.refuse(self.text(column) == "", column, "is empty")
        return self._each(column, lambda words: words.str.replace(r"^(\d+)[.,]0+$", r"\1", regex=True))

    def among(self, column: str, choices: Mapping[str, Any], listing: str = "") -> Array:
        """Each cell's value in `choices`, whose keys are in lower case."""
        keys = pd.Series(self.names(column)).str.lower()
        self.refuse(~keys.isin(list(choices)), column, f"is not one of {listing or ', '.join(choices)}")
        return keys.map(choices).to_numpy()

    def flags(self, column: str) -> Array:
        return self.among(column, _TRUTH).astype(bool)

    def numbers(self, column: str, low: float, high: float, whole: bool = False, optional: bool = False) -> Array:
        decimal_comma = self._decimal_comma(column, whole)

        def read(words: pd.Series) -> Array:
            words = words.str.replace("[\u00a0\u202f' ]", "", regex=True).str.replace("\u2212", "-")
            if decimal_comma:
                words = words.str.replace(r"\.(?=\d{3}[\d.]*,)", "", regex=True).str.replace(",", ".")
            else:
                words = words.where(~words.str.fullmatch(_COULD_GROUP_THOUSANDS), words.str.replace(",", ""))
            valid = pd.to_numeric(words, errors="coerce").notna()
            return words.where(valid, "nan").to_numpy(str).astype(float)  # NumPy reads the last digit exactly

        values = self._each(column, read)
        fine = (values >= low) & (values <= high) & ((not whole) | (values == np.round(values)))
        kind = "whole number" if whole else "number"
        self.refuse(~fine & ~(optional & self.empty(column)), column, f"is not a {kind} from {low:g} to {high:g}")
        return values.astype(np.int64) if whole and not optional else values

    def _decimal_comma(self, column: str, whole: bool) -> bool:
        """Whether commas in this column are decimal marks. 1,234 alone could be either."""
        words = self.text(column)
        commas = words.str.contains(",", regex=False)
        if not commas.any():
            return False
        points = words.str.contains(".", regex=False)
        if (commas & ~words.str.fullmatch(_COULD_GROUP_THOUSANDS)).any():
            self.refuse(points & ~commas, column, "has a point, where other rows have a decimal comma")
            return True
        if not (whole or points.any()):
            self.refuse(commas, column, "is ambiguous: write decimals with a point, and no thousands separator")
        return False


def read_table(source: Any, known: Collection[str]) -> Table:
    """`source` is a path or a DataFrame. The header is the early row with the most `known` column names."""
    if isinstance(source, pd.DataFrame):
        cells = source.astype(object).where(source.notna(), "").astype(str)
        return Table(cells.apply(lambda column: column.str.strip()) if len(cells) else cells, "The table")
    path = Path(source)
    if path.stat().st_size > MAX_BYTES:
        raise ValueError(f"{path} is larger than the limit of {MAX_BYTES // 2**20} MB. Split it by participant.")
    readings = _sheets(path) if path.suffix.lower() in (".xlsx", ".xlsm") else _under_each_separator(path)
    candidates = []
    for read in readings:
        opening = list(islice(read(), _LINES_ABOVE_HEADER))
        matches = [len({plain_name(cell) for cell in row} & set(known)) for _, row in opening]
        candidates.append((max(matches, default=0), int(np.argmax([*matches, 0])), read))
    best, at, read = max(candidates, key=lambda each: each[0])
    if not best:
        raise ValueError(f"{path} has no header row with the columns that this command reads. See docs/data.md.")
    if sum(each[0] == best for each in candidates) > 1 and best > 1:
        raise ValueError(f"{path} has several sheets of trials. Put them on one sheet, or save the one to read.")
    return _below_header(path, islice(read(), at, None))


def _below_header(path: Path, rows: Iterable[tuple[int, list[str]]]) -> Table:
    rows = iter(rows)
    header = [cell.strip() for cell in next(rows)[1]]
    if len(header) > MAX_COLUMNS:
        raise ValueError(f"{path} has more than {MAX_COLUMNS} columns.")
    width, lines, cells = len(header), [], []
    for line, row in rows:
        row = [cell.strip() for cell in row]
        if any(row[width:]):
            raise ValueError(
                f"{path}, row {line} has more cells than the header. Is a comma both separator and decimal mark?"
            )
        if row[:width] != header:  # files joined end to end repeat it
            lines.append(line)
            cells.append(row[:width] + [""] * (width - len(row)))
    return Table(pd.DataFrame(cells, lines, header, dtype=str), str(path))


def _under_each_separator(path: Path) -> list[Any]:
    text = UnicodeDammit(path.read_bytes(), user_encodings=["utf-8", "windows-1252"]).unicode_markup or ""

    def reading(separator: str) -> Any:
        def read() -> Iterable[tuple[int, list[str]]]:
            reader = csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True)
            try:
                for row in reader:
                    yield reader.line_num, row
            except csv.Error as error:
                raise ValueError(f"{path}, row {reader.line_num} cannot be read: {error}.") from None

        return read

    return [reading(separator) for separator in ",;\t|"]


def _sheets(path: Path) -> list[Any]:
    require("fit", "openpyxl")
    try:
        with zipfile.ZipFile(path) as archive:
            if sum(part.file_size for part in archive.infolist()) > MAX_BYTES:
                raise ValueError(f"{path} unpacks to more than {MAX_BYTES // 2**20} MB. Save it as CSV.")
        sheets = pd.read_excel(path, sheet_name=None, header=None, dtype=str, keep_default_na=False, engine="openpyxl")
    except (zipfile.BadZipFile, KeyError) as error:
        raise ValueError(f"{path} is not an Excel workbook: {error}.") from None
    return [lambda sheet=sheet: enumerate(sheet.fillna("").to_numpy().tolist(), 1) for sheet in sheets.values()]

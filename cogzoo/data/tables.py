"""CSV and Excel files as people save them, and DataFrames, as a `Table`. No row is left out in silence."""

import csv
import re
import zipfile
from collections.abc import Collection, Generator, Iterable, Iterator, Mapping, Sequence
from contextlib import closing, suppress
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
from bs4 import UnicodeDammit
from numpy.dtypes import StringDType

from cogzoo.compiled import Array
from cogzoo.support.extras import require
from cogzoo.support.notices import notify
from cogzoo.support.table import Column, Table, simplified

MAX_BYTES = 2**29
MAX_COLUMNS = 2000
WORKBOOKS = (".xlsx", ".xlsm")
_ROWS_ABOVE_HEADER = 50
_CELLS_AT_ONCE = 2**21


class _Line(NamedTuple):
    number: int  # of its last line in the file, from 1
    cells: Sequence[str]


class _Header(NamedTuple):
    matches: int  # known column names in it
    line: _Line
    above: list[_Line]


class _Chunk(NamedTuple):
    numbers: Array  # each row's line
    columns: list[Column]


def read_table(source: str | Path | pd.DataFrame, known: Collection[str]) -> Table:
    """The header is the early row with the most `known` column names."""
    if isinstance(source, pd.DataFrame):
        return _from_frame(source)
    path, known = Path(source), {simplified(name) for name in known}
    if path.stat().st_size > MAX_BYTES:
        raise ValueError(f"{path} is larger than the limit of {MAX_BYTES // 2**20} MB. Split it by participant.")
    return _from_workbook(path, known) if path.suffix.lower() in WORKBOOKS else _from_csv(path, known)


def _from_frame(frame: pd.DataFrame) -> Table:
    levels = [name for name in frame.index.names if name is not None and name not in frame.columns]
    frame = frame.reset_index(levels) if levels else frame
    table = Table([Column.of(name, values) for name, values in frame.items()], frame.index.to_numpy(), "The table")
    table.keep(_has_content(table.columns, len(frame)))
    return table


def _from_csv(path: Path, known: set[str]) -> Table:
    encoding = UnicodeDammit(path.read_bytes(), user_encodings=["utf-8", "windows-1252"]).original_encoding
    openings = {separator: _opening_lines(path, encoding, separator) for separator in ",;\t|"}
    separator = max(openings, key=lambda each: _find_header(openings[each], known).matches)
    header = _checked(path, _find_header(openings[separator], known))
    if any("\n" in cell and separator in cell.partition("\n")[2] for cell in header.line.cells):
        raise ValueError(f"{path}: its header row opens a quote that runs on into the rows below. Remove the quote.")
    # A spare column shows which rows are longer than the header.
    width = max(len(line.cells) for line in openings[separator]) + 1
    return _assemble(path, header, _csv_chunks(path, encoding, separator, header.line, width))


def _opening_lines(path: Path, encoding: str | None, separator: str) -> list[_Line]:
    lines = []
    with path.open(encoding=encoding, errors="replace") as file, suppress(csv.Error):
        reader = csv.reader(file, delimiter=separator, skipinitialspace=True)
        for cells in islice(reader, _ROWS_ABOVE_HEADER):
            lines.append(_Line(reader.line_num, cells[: MAX_COLUMNS + 1]))
    return lines


def _csv_chunks(path: Path, encoding: str | None, separator: str, header: _Line, width: int) -> Iterator[_Chunk]:
    first = header.number + 1
    with path.open(encoding=encoding, errors="replace") as file:
        for _ in range(header.number):
            file.readline()
        options = {"index_col": False, "na_filter": False, "skip_blank_lines": False, "skipinitialspace": True}
        try:
            for frame in pd.read_csv(
                file, sep=separator, names=range(width), dtype=object, chunksize=_CELLS_AT_ONCE // width, **options
            ):
                columns = _columns(frame.to_numpy())
                line_breaks = np.zeros(len(frame), np.int64)
                for column in columns:
                    line_breaks += np.strings.count(column.words, "\n")[column.codes]
                numbers = first + np.arange(len(frame)) + line_breaks.cumsum() - line_breaks
                if line_breaks.any():
                    _refuse_swallowed_rows(path, columns, numbers, separator, len(header.cells))
                first += len(frame) + int(line_breaks.sum())
                yield _Chunk(numbers, columns)
        except (pd.errors.ParserError, pd.errors.ParserWarning) as error:
            raise ValueError(_parser_problem(path, str(error), header.number)) from None


def _parser_problem(path: Path, message: str, skipped: int) -> str:
    if unclosed := re.search(r"EOF inside string starting at row (\d+)", message):
        return f"{path}, row {skipped + int(unclosed[1]) + 1} opens a quote that is never closed. Remove it."
    if too_long := re.search(r"fields in line (\d+)", message):
        return _too_many_cells(path, skipped + int(too_long[1]))
    return f"{path} cannot be read: {message.strip()}."


def _too_many_cells(path: Path, row: int) -> str:
    causes = "Is a comma both separator and decimal mark, or is a quote stray?"
    return f"{path}, row {row} has more cells than the header. {causes}"


def _refuse_swallowed_rows(path: Path, columns: list[Column], numbers: Array, separator: str, width: int) -> None:
    """Two stray quotes turn the rows between them into one cell. A note of several lines has fewer separators."""
    for index, column in enumerate(columns):
        # The swallowed row has a separator for each cell before this one, though it may leave out those after it.
        fewest = min(max(index, 2), width - 1)
        swallowed = (np.strings.count(column.words, "\n") > 0) & (np.strings.count(column.words, separator) >= fewest)
        swallowed = swallowed[column.codes]
        if swallowed.any():
            raise ValueError(
                f"{path}, row {numbers[swallowed.argmax()]} opens a quote that runs on into the rows below. "
                "Remove the quote, or the line breaks in that cell."
            )


def _from_workbook(path: Path, known: set[str]) -> Table:
    require("fit", "openpyxl")
    from openpyxl import load_workbook

    try:
        with zipfile.ZipFile(path) as archive:
            if sum(part.file_size for part in archive.infolist()) > MAX_BYTES:
                raise ValueError(f"{path} unpacks to more than {MAX_BYTES // 2**20} MB. Save it as CSV.")
        book = load_workbook(path, read_only=True, data_only=True)
    except (zipfile.BadZipFile, KeyError) as error:
        raise ValueError(f"{path} is not an Excel workbook: {error}.") from None
    with closing(book):
        sheets = {sheet.title: sheet for sheet in book.worksheets}
        for sheet in sheets.values():
            sheet.reset_dimensions()  # or every row would be padded out to the farthest cell
        headers, filled = {}, []
        for title, sheet in sheets.items():
            with closing(_sheet_lines(sheet.values, MAX_COLUMNS)) as lines:
                opening = list(islice(lines, _ROWS_ABOVE_HEADER))
            headers[title] = _find_header(opening, known)
            if opening:
                filled.append(title)
        title = max(headers, key=lambda each: headers[each].matches)
        header = _checked(path, headers.pop(title))
        if header.matches > 1 and any(other.matches == header.matches for other in headers.values()):
            raise ValueError(f"{path} has several sheets of trials. Put them on one sheet, or save the one to read.")
        if others := [name for name in filled if name != title]:
            notify(f"{path}: read the sheet {title}, and not {', '.join(others)}.")
        return _assemble(path, header, _sheet_chunks(sheets[title].values, header.line), beside_is_note=True)


def _sheet_lines(rows: Iterable[Sequence[object]], width: int) -> Generator[_Line]:
    """The rows that are not blank. Whatever lies beyond `width` becomes one further cell."""
    for number, row in enumerate(rows, 1):
        if row.count(None) < len(row):
            cells = ["" if value is None else str(value) for value in row[:width]]
            if len(row) > width:
                cells.append("".join(map(str, set(row[width:]) - {None})).strip())
            while cells and not cells[-1].strip():
                cells.pop()
            if cells:
                yield _Line(number, cells)


def _sheet_chunks(rows: Iterable[Sequence[object]], header: _Line) -> Iterator[_Chunk]:
    width = len(header.cells)
    lines = (line for line in _sheet_lines(rows, width) if line.number > header.number)
    while block := list(islice(lines, _CELLS_AT_ONCE // (width + 1))):
        cells = np.full((len(block), width + 1), "", object)
        for row, line in zip(cells, block, strict=True):
            row[: len(line.cells)] = line.cells
        yield _Chunk(np.array([line.number for line in block]), _columns(cells))


def _find_header(lines: list[_Line], known: set[str]) -> _Header:
    matches = [len(set(map(simplified, line.cells)) & known) for line in lines]
    if not any(matches):
        return _Header(0, _Line(0, []), [])
    best = matches.index(max(matches))
    return _Header(matches[best], lines[best], lines[:best])


def _checked(path: Path, header: _Header) -> _Header:
    if not header.matches:
        raise ValueError(f"{path} has no header row with the columns that this command reads. See docs/data.md.")
    if len(header.line.cells) > MAX_COLUMNS:
        raise ValueError(f"{path} has more than {MAX_COLUMNS} columns.")
    more_than_a_title = [
        line for line in header.above if sum(bool(cell.strip()) for cell in line.cells) >= max(header.matches, 3)
    ]
    if more_than_a_title:
        notify(
            f"{path}: dropped {len(more_than_a_title)} row(s) above the header, which is in row {header.line.number}."
        )
    return header


def _columns(cells: Array) -> list[Column]:
    columns = []
    for values in cells.T:
        codes, distinct = pd.factorize(values)
        words = np.array(distinct, StringDType())
        columns.append(Column("", words, codes.astype(np.min_scalar_type(len(words)))))
    return columns


def _has_content(columns: Sequence[Column], rows: int) -> Array:
    found = np.zeros(rows, bool)
    for column in columns:
        found |= (column.words != "")[column.codes]
    return found


def _assemble(path: Path, header: _Header, chunks: Iterable[_Chunk], beside_is_note: bool = False) -> Table:
    """With `beside_is_note`, cells to the right of the header are ignored, since they cannot have shifted a row."""
    names = [cell.strip().lstrip("\ufeff") for cell in header.line.cells]
    parts: list[list[Column]] = [[] for _ in names]
    numbers = [np.zeros(0, np.int32)]
    for chunk in chunks:
        columns = [column._replace(words=np.strings.strip(column.words)) for column in chunk.columns]
        too_long = _has_content(columns[len(names) :], len(chunk.numbers))
        if too_long.any() and not beside_is_note:
            raise ValueError(_too_many_cells(path, chunk.numbers[too_long.argmax()]))
        is_header = np.ones(len(chunk.numbers), bool)  # files joined end to end repeat it
        for column, name in zip(columns, names, strict=False):
            is_header &= (np.strings.lstrip(column.words, "\ufeff") == name)[column.codes]
        kept = _has_content(columns, len(chunk.numbers)) & ~is_header
        numbers.append(chunk.numbers[kept].astype(np.int32))
        for part, column in zip(parts, columns, strict=False):
            part.append(column.rows(kept))
    return Table([_joined(name, parts.pop(0)) for name in names], np.concatenate(numbers), str(path))


def stacked(tables: Mapping[Path, Table], people: Mapping[Path, Array]) -> Table:
    """Several files' tables as one, with the column `participant`. A file that lacks a column has it empty."""
    by_name = [{simplified(each.name): each for each in table.columns if each.name} for table in tables.values()]
    for columns, owners in zip(by_name, people.values(), strict=True):
        columns["participant"] = Column.of("participant", owners)
    empty = [Column.of("", [""]).rows(np.zeros(len(table), np.uint8)) for table in tables.values()]
    names = {key: column.name for columns in by_name for key, column in columns.items()}
    joined = [
        _joined(name, [columns.get(key, blank) for columns, blank in zip(by_name, empty, strict=True)])
        for key, name in names.items()
    ]
    rows = [np.strings.add(table.rows.astype(StringDType()), f" of {path.name}") for path, table in tables.items()]
    whole = Table(joined, np.concatenate(rows), str(next(iter(tables)).parent))
    whole.filtered = sum(table.filtered for table in tables.values())
    return whole


def _joined(name: str, parts: list[Column]) -> Column:
    starts = np.cumsum([0, *(len(part.words) for part in parts)])
    index_type = np.min_scalar_type(starts[-1])
    codes = [part.codes.astype(index_type) + index_type.type(start) for part, start in zip(parts, starts, strict=False)]
    words = [part.words for part in parts]
    return Column(
        name, np.concatenate([np.array([], StringDType()), *words]), np.concatenate([np.zeros(0, index_type), *codes])
    )

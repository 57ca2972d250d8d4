"""What `cogzoo play` asks of a task's `window`, and the table that it keeps."""

import csv
import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import NamedTuple

from cogzoo.support.files import Output, as_text
from cogzoo.support.rows import Row


class Request(NamedTuple):
    env_id: str
    env_args: Mapping[str, object]
    name: str  # the person's
    seed: int
    trials: int | None
    agents: Sequence[str]  # to set the person's score beside
    partner: str | None
    seat: int | None
    out: Output


@contextmanager
def trial_table(out: Output) -> Iterator[Callable[[Row], None]]:
    """Yields a function that saves a row. Each is on the disk as soon as it returns."""
    with out.writing() as path, path.open("w", newline="", encoding="utf-8") as file:
        writer = csv.writer(file)

        def save(row: Row) -> None:
            if file.tell() == 0:
                writer.writerow(row)
            writer.writerow(map(as_text, row.values()))
            file.flush()
            os.fsync(file.fileno())

        yield save

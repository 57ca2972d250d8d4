"""Who gets a place in the study, in which arm, and with which order of blocks."""

import json
import random
import time
from collections import Counter
from typing import NamedTuple

from cogzoo.study.web.running import RunningStudy

HOLD_SECONDS = 600  # for which someone who has gone quiet keeps their place


class Cell(NamedTuple):
    arm: str
    block_order: str


async def has_room(running: RunningStudy, count_readers: bool) -> bool:
    """With `count_readers`, those who are reading the instructions hold a place, so that nobody reads them in vain."""
    (row,) = await running.store.rows(
        "SELECT count(*) AS taken FROM participants "
        "WHERE waiting_since IS NOT NULL OR (? AND phase = 'instructions' AND last_seen > ?)",
        count_readers,
        time.time() - HOLD_SECONDS,
    )
    return row["taken"] < running.study.max_participants or bool(running.design.rehearsal_trials)


async def choose_cell(running: RunningStudy, arms: list[str]) -> Cell:
    """The arm, and then the order, with the fewest people. Dropouts do not count, so their places are filled again."""
    design = running.design
    paired_arms = [arm for arm in arms if design.people_per_game(arm) > 1]
    single = Counter(
        Cell(person.row["arm"], person.row["block_order"])
        for person in running.people.values()
        if person.link and person.row["block_order"] and not person.row["dyad"] and not person.row["outcome"]
    )
    for cell, count in single.items():
        if cell.arm in paired_arms and count % 2:
            return cell  # somebody there needs a partner
    rows = await running.store.rows(
        "SELECT arm, block_order, count(*) AS people FROM participants WHERE block_order IS NOT NULL "
        "AND (outcome = 'completed' OR (outcome IS NULL AND last_seen > ?)) GROUP BY arm, block_order",
        time.time() - HOLD_SECONDS,
    )
    counts = Counter({Cell(row["arm"], row["block_order"]): row["people"] for row in rows})
    arm = min(arms, key=lambda arm: (sum(count for cell, count in counts.items() if cell.arm == arm), random.random()))
    cells = [Cell(arm, json.dumps(order)) for order in design.orders(arm)]
    return min(cells, key=lambda cell: (counts[cell], random.random()))

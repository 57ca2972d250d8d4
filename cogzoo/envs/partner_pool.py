"""Several kinds of partner in one batch, each of which plays only the games that drew it.

An agent plays a fixed number of participants, while a kind's share of the games keeps changing. So each kind gets a
block of slots with some to spare, and another block whenever those are full. Observations and actions are by slot.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from cogzoo.compiled import Array
from cogzoo.envs.actions import read_indices
from cogzoo.envs.partner import Partner, Transition

EMPTY = -1
_SPARE = 3  # SDs of a kind's number of games


@dataclass
class _Block:
    partner: Partner
    slots: slice


class PartnerPool:
    """`game_in_slot` holds each slot's game, or `EMPTY`."""

    def __init__(self, makers: Sequence[Callable[[], Partner]], games: int, n_actions: int) -> None:
        self.makers, self.n_actions = makers, n_actions
        share = games / len(makers)
        self.block_size = min(math.ceil(share + _SPARE * math.sqrt(share)), games)
        self.game_in_slot, self._slot_of_game = np.zeros(0, np.int32), np.full(games, EMPTY, np.int32)
        self._blocks: list[_Block] = []
        self._blocks_of_kind = [[self._new_block(kind)] for kind in range(len(makers))]
        self._in_play: list[_Block] = []

    def _new_block(self, kind: int) -> _Block:
        first = len(self.game_in_slot)
        block = _Block(self.makers[kind](), slice(first, first + self.block_size))
        block.partner.reset(np.zeros(self.block_size, np.uint64))  # every episode replaces its own slot
        self.game_in_slot = np.append(self.game_in_slot, np.full(self.block_size, EMPTY, np.int32))
        self._blocks.append(block)
        return block

    def seat(self, games: Array, kinds: Array, seeds: Array) -> None:
        """Give each of these games a fresh partner."""
        vacated = self._slot_of_game[games]
        self.game_in_slot[vacated[vacated != EMPTY]] = EMPTY
        for kind in set(kinds.tolist()):
            drawn = kinds == kind
            self._seat_kind(kind, games[drawn], seeds[drawn])
        occupied = (self.game_in_slot.reshape(-1, self.block_size) != EMPTY).any(1).tolist()
        self._in_play = [block for block, playing in zip(self._blocks, occupied, strict=True) if playing]

    def _seat_kind(self, kind: int, games: Array, seeds: Array) -> None:
        blocks = self._blocks_of_kind[kind]
        for block in blocks:
            free = (self.game_in_slot[block.slots] == EMPTY).nonzero()[0][: len(games)]
            if count := len(free):
                block.partner.replace(free, seeds[:count])
                slots = block.slots.start + free
                self.game_in_slot[slots], self._slot_of_game[games[:count]] = games[:count], slots
                games, seeds = games[count:], seeds[count:]
            if not len(games):
                return
            if block is blocks[-1]:
                blocks.append(self._new_block(kind))

    def act(self, observations: Array) -> Array:
        actions = np.zeros(len(observations), np.int64)
        for block in self._in_play:
            actions[block.slots] = _checked_actions(block.partner, observations[block.slots], self.n_actions)
        return actions

    def by_slot(self, values: Array) -> Array:
        """A copy of one value for each game, with zeros in the empty slots."""
        return values[self.game_in_slot] * (self.game_in_slot != EMPTY)

    def update(self, transition: Transition) -> None:
        for block in self._in_play:
            block.partner.update(Transition(*[part[block.slots] for part in transition]))


class OnePartner:
    """A pool of one, whose slots are the games themselves."""

    def __init__(self, partner: Partner, games: int, n_actions: int) -> None:
        self.partner, self.n_actions, self.game_in_slot = partner, n_actions, np.arange(games, dtype=np.int32)
        partner.reset(np.zeros(games, np.uint64))

    def seat(self, games: Array, kinds: Array, seeds: Array) -> None:
        self.partner.replace(games, seeds)

    def act(self, observations: Array) -> Array:
        return _checked_actions(self.partner, observations, self.n_actions)

    def by_slot(self, values: Array) -> Array:
        return values.copy()

    def update(self, transition: Transition) -> None:
        self.partner.update(transition)


def pool_of(makers: Sequence[Callable[[], Partner]], games: int, n_actions: int) -> PartnerPool | OnePartner:
    return PartnerPool(makers, games, n_actions) if len(makers) > 1 else OnePartner(makers[0](), games, n_actions)


def _checked_actions(partner: Partner, observations: Array, n_actions: int) -> Array:
    return read_indices("The partner's actions", partner.act(observations), (len(observations),), n_actions)

"""Decides which rows a shard reads, and in which order. Rows are numbered from 0 here."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

Numbers = NDArray[np.int64]

# Lance reads neighbouring rows many times as fast as scattered ones. So a shuffle moves runs of rows,
# and then mixes the rows of each window, which holds this many runs from all over the shard.
RUNS = 256
MAX_RUNS = 1 << 22


@dataclass(frozen=True)
class Order:
    rows: int
    shard: tuple[int, int]
    seed: int | None
    batch_size: int
    drop_remainder: bool
    max_window_rows: int

    def __len__(self) -> int:
        """The shard's batches."""
        if self.drop_remainder:
            return self.rows // self.shard[1] // self.batch_size
        return -(-len(self._share()) // self.batch_size)

    def unshuffled(self, batches: range) -> range:
        """The rows of these batches, without a seed."""
        return self._share()[batches.start * self.batch_size : batches.stop * self.batch_size]

    def windows(self, epoch: int, batches: range) -> Iterator[Numbers]:
        """The rows of these batches, in parts of whole batches that fit the memory."""
        if not batches:
            return
        share = self._share()
        # A short last window would mix few runs, so all are about equal.
        count = -(-len(self) // max(1, self.max_window_rows // self.batch_size))
        size = -(-len(self) // count) * self.batch_size
        if self.seed is None:
            rows = self.unshuffled(batches)
            yield from (np.arange(start, min(start + size, rows.stop)) for start in rows[::size])
            return
        first, end = batches.start * self.batch_size, batches.stop * self.batch_size

        # A shard keeps its rows in every epoch, so workers that count epochs differently still read each row once.
        in_table = _Runs(self.rows, self.rows // (RUNS * self.shard[1]), self._random(0))
        in_shard = _Runs(len(share), size // RUNS, self._random(1, self.shard[0], epoch))
        for start in range(first - first % size, min(end, len(share)), size):
            mixed = start + self._random(2, self.shard[0], epoch, start).permutation(min(size, len(share) - start))
            yield in_table.move(share.start + in_shard.move(mixed[max(first - start, 0) : end - start]))

    def _share(self) -> range:
        index, count = self.shard
        return range(self.rows * index // count, self.rows * (index + 1) // count)

    def _random(self, *purpose: int) -> np.random.RandomState:
        # Unlike a Generator's, a RandomState's numbers stay the same in every NumPy.
        return np.random.RandomState(np.random.PCG64([*purpose, (self.seed or 0) % 2**64]))


class _Runs:
    """A permutation of some numbers that keeps runs of them together."""

    def __init__(self, size: int, length: int, random: np.random.RandomState) -> None:
        self._size = size
        self._length = max(1, min(length, size), size // MAX_RUNS)
        whole = size // self._length
        self._places = np.append(random.permutation(whole), whole)
        # Turns the short last run to anywhere.
        self._turn = int(random.randint(size, dtype=np.int64))

    def move(self, numbers: Numbers) -> Numbers:
        run, within = np.divmod(numbers, self._length)
        moved: Numbers = (self._places[run] * self._length + within + self._turn) % self._size
        return moved

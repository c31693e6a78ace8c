"""A shard's batches, which are read a window at a time."""

import os
from collections import deque
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TypeVar

import numpy as np
import pyarrow as pa

from tensorlane._loader.features import Feature, FillNulls, check_names, features_of
from tensorlane._loader.matches import Matches
from tensorlane._loader.order import Numbers, Order
from tensorlane._loader.table import Table, joined

Window = TypeVar("Window")
Columns = dict[str, pa.Array]

# A small window stays in memory that is already mapped, but each of its columns has a fixed cost.
MIN_WINDOW_BYTES, COLUMN_BYTES, MAX_WINDOW_BYTES = 16 << 20, 384 << 10, 64 << 20
READ_AHEAD = 2
# A scan has less to do for each value, but larger values are read sooner by position, on several threads.
SCANNED_VALUE_BYTES = 1 << 10
SAMPLE_ROWS, SAMPLE_PARTS = 64, 16


class Batches:
    def __init__(
        self,
        path: str | os.PathLike[str],
        *,
        batch_size: int,
        columns: Sequence[str] | None,
        filter: str | None,
        version: int | str | None,
        shuffle_seed: int | None,
        shard: tuple[int, int],
        fill_nulls: FillNulls,
        drop_remainder: bool,
        storage_options: Mapping[str, str] | None,
    ) -> None:
        require_whole("batch_size", batch_size, least=1)
        index, count = shard
        if not (isinstance(index, int | np.integer) and isinstance(count, int | np.integer) and 0 <= index < count):
            raise ValueError(f"shard must be (index, count) with 0 <= index < count, not {shard}.")
        if not isinstance(shuffle_seed, int | np.integer | None):
            raise ValueError(f"shuffle_seed must be a whole number, not {shuffle_seed!r}.")
        if not isinstance(fill_nulls, bool | Mapping):
            raise ValueError(f"fill_nulls must be True, False or a dict of values by column, not {fill_nulls!r}.")

        self._table = Table(path, version, columns, storage_options)
        if version is None and count > 1:
            self._table.require_settled()
        self._fill = fill_nulls
        self._matches = None if filter is None else Matches(self._table.dataset, self._table.with_stored_names(filter))
        rows = self._table.dataset.count_rows() if self._matches is None else len(self._matches)

        sample, row_bytes = self._sample(rows)
        check_names(fill_nulls, sample)
        #: Without rows. They give the types and shapes.
        self.features = [feature.rows(0, 0) for feature in sample]
        #: About how much of a batch each takes.
        self.batch_bytes = {feature.path: feature.mean_bytes() * batch_size for feature in sample}
        window = max(MIN_WINDOW_BYTES, COLUMN_BYTES * len(sample))
        window = min(window, MAX_WINDOW_BYTES) if shuffle_seed is None else MAX_WINDOW_BYTES
        # A row's number is kept several times over while it is read.
        window_rows = window // (row_bytes + 32)
        seed = None if shuffle_seed is None else int(shuffle_seed)
        narrow = row_bytes < SCANNED_VALUE_BYTES * len(sample)
        self._scans = narrow and seed is None and filter is None and self._table.can_scan()
        self.order = Order(rows, (int(index), int(count)), seed, int(batch_size), drop_remainder, window_rows)

    @property
    def version(self) -> int:
        return self._table.version

    def starting_at(self, batch: int) -> range:
        require_whole("start_batch", batch)
        if batch > len(self.order):
            raise ValueError(
                f"start_batch is {batch}, but an epoch has {len(self.order)}. Count from the epoch's start."
            )
        return range(batch, len(self.order))

    def read(self, epoch: int, batches: range, pack: Callable[[list[Feature], list[int]], Window]) -> Iterator[Window]:
        """`pack` takes a window's features, and the rows at which its batches start and the last one ends."""

        def window(columns: Columns) -> Window:
            rows = len(next(iter(columns.values())))
            return pack(self._features(columns), [*range(0, rows, self.order.batch_size), rows])

        if self._scans:
            for part in self._scanned(batches):
                yield window(dict(zip(self._table.fields, map(joined, part.columns), strict=True)))
            return
        pending: deque[Future[Window]] = deque()
        pool = ThreadPoolExecutor(READ_AHEAD, "tensorlane")
        try:
            for numbers in self.order.windows(epoch, batches):
                pending.append(pool.submit(lambda rows: window(self._taken(rows)), numbers))
                if len(pending) > READ_AHEAD:
                    yield pending.popleft().result()
            while pending:
                yield pending.popleft().result()
        finally:
            pool.shutdown(wait=False, cancel_futures=True)

    def _sample(self, rows: int) -> tuple[list[Feature], int]:
        """Some features, and the mean size of evenly spaced rows. They are read in parts, since they may be large."""
        count = min(rows, SAMPLE_ROWS)
        numbers = np.arange(count) * rows // max(1, count)
        size = read = 0
        # A read of no rows loses the shapes of tensors.
        for part in range(max(1, min(count, SAMPLE_PARTS))):
            features = self._features(self._taken(numbers[part::SAMPLE_PARTS]))
            size += sum(array.nbytes for feature in features for array in (feature.values, *feature.offsets))
            read += len(numbers[part::SAMPLE_PARTS])
            if size > MAX_WINDOW_BYTES:
                break
        return features, size // max(1, read)

    def _scanned(self, batches: range) -> Iterator[pa.Table]:
        """Whole batches, until the last. Only one that spans two of Lance's is copied."""
        size, rows = self.order.batch_size, self.order.unshuffled(batches)
        if not rows:
            return
        rest: list[pa.RecordBatch] = []
        for part in self._table.scan(rows, max(1, self.order.max_window_rows // size) * size):
            missing = -sum(map(len, rest)) % size
            if missing:
                rest.append(part.slice(0, missing))
                if len(part) < missing:
                    continue
                yield pa.Table.from_batches(rest)
            whole = (len(part) - missing) // size * size
            if whole:
                yield pa.Table.from_batches([part.slice(missing, whole)])
            rest = [part.slice(missing + whole)] if missing + whole < len(part) else []
        if rest:
            yield pa.Table.from_batches(rest)

    def _taken(self, numbers: Numbers) -> Columns:
        places = None
        if (numbers[1:] < numbers[:-1]).any():
            numbers, places = np.unique(numbers, return_inverse=True)
        columns = self._table.take(numbers if self._matches is None else self._matches.positions(numbers))
        return columns if places is None else {name: column.take(places) for name, column in columns.items()}

    def _features(self, columns: Columns) -> list[Feature]:
        return [feature for name, column in columns.items() for feature in features_of(column, (name,), self._fill)]


def require_whole(name: str, value: object, least: int = 0) -> None:
    if not isinstance(value, int | np.integer) or int(value) < least:
        raise ValueError(f"{name} must be a whole number of {least} or more, not {value!r}.")

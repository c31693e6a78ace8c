"""A dataset of a Lance table for PyTorch, with no Spark."""

import os
from collections.abc import Iterator, Mapping, Sequence
from itertools import chain, pairwise
from multiprocessing.context import get_spawning_popen
from typing import Any, NamedTuple

import numpy as np
import torch

from tensorlane._loader.batches import Batches, require_whole
from tensorlane._loader.features import Feature, nested

__all__ = ["Dataset", "Ragged"]


class Ragged(NamedTuple):
    """List `i` is `values[offsets[i]:offsets[i + 1]]`. In a list of lists, `values` is a `Ragged` too."""

    values: "torch.Tensor | Ragged"
    offsets: torch.Tensor


class Dataset(torch.utils.data.IterableDataset[dict[str, Any]]):
    """Batches of one version of a table, as dicts. Each pass over it is the next epoch.

    Give it to a `DataLoader` with `batch_size=None`, and for workers with `multiprocessing_context="spawn"`.

    Args:
        filter: A condition in Lance's SQL.
        version: A number or a tag. By default the one that is now the latest.
        shuffle_seed: Shuffles the whole table, in another order for each epoch.
        shard: `(index, count)` of this process. By default its rank and the world's size.
        fill_nulls: True for zeros and empty strings, or values by column. Otherwise a null is an error.
        padding: Makes lists of numbers dense tensors, padded with this value, in place of `Ragged`.
        drop_remainder: Gives every shard the same number of batches, all full.
        epoch: That of the first pass.
        start_batch: Where that epoch starts, to resume a run.
        storage_options: pylance's, for an object store.
    """

    def __init__(
        self,
        path: str | os.PathLike[str],
        batch_size: int = 256,
        *,
        columns: Sequence[str] | None = None,
        filter: str | None = None,
        version: int | str | None = None,
        shuffle_seed: int | None = None,
        shard: tuple[int, int] | None = None,
        fill_nulls: bool | Mapping[str, Any] = False,
        padding: float | None = None,
        drop_remainder: bool = False,
        epoch: int = 0,
        start_batch: int = 0,
        storage_options: Mapping[str, str] | None = None,
    ) -> None:
        self.set_epoch(epoch)
        self._padding = padding
        self._process = os.getpid()
        self._batches = Batches(
            path,
            batch_size=batch_size,
            columns=columns,
            filter=filter,
            version=version,
            shuffle_seed=shuffle_seed,
            shard=shard or _rank(),
            fill_nulls=fill_nulls,
            drop_remainder=drop_remainder,
            storage_options=storage_options,
        )
        self._resume = {epoch: self._batches.starting_at(start_batch).start}
        for feature in self._batches.features:
            _check_padding(feature, padding)

    @property
    def version(self) -> int:
        """The number of the version that it reads."""
        return self._batches.version

    def set_epoch(self, epoch: int) -> None:
        """Chooses the epoch of the next pass."""
        require_whole("epoch", epoch)
        self._epoch = epoch
        self._workers_started = 0

    def __len__(self) -> int:
        return len(self._batches.order)

    def __getstate__(self) -> dict[str, Any]:
        state = dict(vars(self))
        # A worker cannot tell this process that an epoch has passed, so the copies made for workers are counted.
        self._workers_started += get_spawning_popen() is not None
        return state

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state, _process=os.getpid())

    def __iter__(self) -> Iterator[dict[str, Any]]:
        if os.getpid() != self._process:
            raise RuntimeError('Lance does not survive a fork. Give the DataLoader multiprocessing_context="spawn".')
        info = torch.utils.data.get_worker_info()
        worker, workers = (info.id, info.num_workers) if info else (0, 1)
        epoch = self._epoch + max(0, self._workers_started - worker) // workers
        self._epoch += 1

        # A DataLoader asks its workers in turn, and each reads one stretch of the shard.
        start = self._resume.get(epoch, 0)
        turn = (start + worker) % workers
        first = sum(len(range(earlier, len(self), workers)) for earlier in range(turn))
        stretch = range(first, first + len(range(turn, len(self), workers)))
        return chain.from_iterable(self._batches.read(epoch, stretch[len(range(turn, start, workers)) :], self._cut))

    def _cut(self, features: list[Feature], bounds: list[int]) -> Iterator[dict[str, Any]]:
        for start, stop in pairwise(bounds):
            yield nested((feature.path, _value(feature.rows(start, stop), self._padding)) for feature in features)


def _rank() -> tuple[int, int]:
    if torch.distributed.is_available() and torch.distributed.is_initialized():
        return torch.distributed.get_rank(), torch.distributed.get_world_size()
    # torchrun sets these before the process group exists.
    return int(os.environ.get("RANK", 0)), int(os.environ.get("WORLD_SIZE", 1))


def _check_padding(feature: Feature, padding: float | None) -> None:
    kind = feature.values.dtype
    if padding is not None and feature.offsets and not feature.strings and kind.kind != "f":
        with np.errstate(invalid="ignore"):
            if np.array(padding).astype(kind) != padding:
                raise ValueError(f"padding is {padding}, but {'.'.join(feature.path)!r} holds {kind}.")


def _value(feature: Feature, padding: float | None) -> Any:
    if feature.strings:
        lists = feature.string_array().to_numpy(zero_copy_only=False).tolist()
        for offsets in reversed(feature.lists):
            lists = [lists[start:end] for start, end in pairwise(offsets.tolist())]
        return lists

    # A copy, which the caller may change, and which does not keep the window in memory.
    values = feature.values.copy()
    if padding is None:
        tensor: torch.Tensor | Ragged = torch.from_numpy(values)
        for offsets in reversed(feature.offsets):
            tensor = Ragged(tensor, torch.from_numpy(offsets))
        return tensor
    for offsets in reversed(feature.offsets):
        lengths = np.diff(offsets)
        padded = np.full((len(lengths), lengths.max(initial=0), *values.shape[1:]), padding, values.dtype)
        padded[np.arange(padded.shape[1]) < lengths[:, None]] = values
        values = padded
    return torch.from_numpy(values)

"""A `tf.data.Dataset` of a Lance table."""

import itertools
import os
from collections.abc import Mapping, Sequence
from typing import Any

import tensorflow as tf

PREFETCH_BYTES = 8 << 20


def dataset(
    path: str | os.PathLike[str],
    batch_size: int = 256,
    *,
    columns: Sequence[str] | None = None,
    filter: str | None = None,
    version: int | str | None = None,
    shuffle_seed: int | None = None,
    shard: tuple[int, int] = (0, 1),
    fill_nulls: bool | Mapping[str, Any] = False,
    drop_remainder: bool = False,
    epoch: int = 0,
    start_batch: int = 0,
    storage_options: Mapping[str, str] | None = None,
) -> tf.data.Dataset:
    """Batches of one version of a table, as dicts of tensors. Each pass over it is the next epoch.

    Args:
        filter: A condition in Lance's SQL.
        version: A number or a tag. By default the one that is now the latest.
        shuffle_seed: Shuffles the whole table, in another order for each epoch.
        shard: `(index, count)` of this worker.
        fill_nulls: True for zeros and empty strings, or values by column. Otherwise a null is an error.
        drop_remainder: Gives every shard the same number of batches, all full.
        epoch: That of the first pass.
        start_batch: Makes it the rest of that epoch alone, to resume a run.
        storage_options: pylance's, for an object store.
    """
    # TFRecord's reader does without pylance.
    from tensorlane._loader.batches import Batches, require_whole
    from tensorlane.tensorflow._packing import Packing

    require_whole("epoch", epoch)
    batches = Batches(
        path,
        batch_size=batch_size,
        columns=columns,
        filter=filter,
        version=version,
        shuffle_seed=shuffle_seed,
        shard=shard,
        fill_nulls=fill_nulls,
        drop_remainder=drop_remainder,
        storage_options=storage_options,
    )
    wanted = batches.starting_at(start_batch)
    # Keras takes the first pass for the length of all, so the passes of a resumed dataset cannot grow.
    epochs = itertools.repeat(epoch) if start_batch else itertools.count(epoch)
    packing = Packing(batches.features, batches.batch_bytes)
    windows = tf.data.Dataset.from_generator(
        lambda: batches.read(next(epochs), wanted, packing.pack), output_signature=packing.signature()
    )
    rows = windows.prefetch(1).flat_map(packing.unpack)
    rows = rows.apply(tf.data.experimental.assert_cardinality(len(wanted)))
    # With little room, the threads that make and take small batches mostly wait for each other.
    return rows.prefetch(min(64, max(2, PREFETCH_BYTES // max(1, sum(batches.batch_bytes.values())))))

"""A `tf.data.Dataset` of a TFRecord export."""

import os
import re
from collections.abc import Mapping, Sequence
from typing import Any

import tensorflow as tf

from tensorlane.tensorflow._feature_spec import Survey, filler_of
from tensorlane.tensorflow._shards import Shard, records_of, schemas_in, shards_in

RAW_COLUMN = "byteArray"
SAMPLED_FILES = 32
SHUFFLE_BYTES = 64 << 20


def tfrecord_dataset(
    path: str | os.PathLike[str],
    batch_size: int = 256,
    *,
    columns: Sequence[str] | None = None,
    shuffle_seed: int | None = None,
    fill_nulls: bool | Mapping[str, Any] = False,
    ragged: Sequence[str] = (),
    inference_bytes: int | None = 32 << 20,
) -> tf.data.Dataset:
    """Batches of a folder of TFRecord files, as dicts of tensors, with a feature spec that it infers.

    Args:
        shuffle_seed: Shuffles the files and, in a buffer, the records, in another order for each pass.
        fill_nulls: True for zeros and empty strings, or values by column. Otherwise a null is an error.
        ragged: Features to read as lists of any length, even if all that it sees have one.
        inference_bytes: The size of the sample for the feature spec. None reads every record.
    """
    shards = shards_in(os.fspath(path))
    survey = _survey(shards, inference_bytes)
    if survey.unparsed and (survey.features or survey.feature_lists):
        raise ValueError(f"Some records in {path} are Examples, and some are not. Run `tensorlane verify` on it.")
    for schema in schemas_in(os.fspath(path)) if not survey.unparsed else ():
        survey.add_schema(schema)
    nested = survey.nested()
    plain = survey.features.keys() - {part for parts in nested.values() for part in parts}
    lists = {survey.column_of(name): name for name in survey.feature_lists}
    known = [*(sorted([*plain, *nested, *lists]) or [RAW_COLUMN]), *shards[0].partition]
    wanted = known if columns is None else [columns] if isinstance(columns, str) else list(columns)
    for name in [*wanted, *ragged, *(fill_nulls if isinstance(fill_nulls, Mapping) else ())]:
        if name not in known:
            raise ValueError(f"{path} has no column {name!r}. It has {known}. For a rare one, raise inference_bytes.")

    context = {name: survey.feature(name, fill_nulls, name in ragged) for name in wanted if name in plain}
    context |= {name: survey.nested_feature(nested[name]) for name in wanted if name in nested}
    sequences = {lists[name]: survey.feature_list(lists[name]) for name in wanted if name in lists}
    partitions = {name: _partition_values(name, shards, fill_nulls) for name in wanted if name in shards[0].partition}

    def parse(records: tf.Tensor, files: tf.Tensor | None = None) -> dict[str, Any]:
        if sequences:
            batch, steps, _ = tf.io.parse_sequence_example(records, context, sequences)
            batch |= {survey.column_of(name): values for name, values in steps.items()}
        else:
            batch = tf.io.parse_example(records, context) if context else {RAW_COLUMN: records}
        batch |= {name: tf.gather(values, files) for name, values in partitions.items()}
        return {name: batch[name] for name in wanted}

    def read(file: tf.Tensor, number: tf.Tensor) -> tf.data.Dataset:
        return records_of(file).map(lambda record: (record, number)) if partitions else records_of(file)

    files = tf.data.Dataset.from_tensor_slices(([shard.path for shard in shards], list(range(len(shards)))))
    if shuffle_seed is None:
        records = files.flat_map(read)
    else:
        buffered = SHUFFLE_BYTES * survey.records // max(1, survey.bytes + 64 * survey.records)
        mixed = files.shuffle(len(shards), shuffle_seed).interleave(read, cycle_length=16)
        records = mixed.shuffle(max(batch_size, buffered), shuffle_seed)
    return records.batch(batch_size).map(parse, num_parallel_calls=tf.data.AUTOTUNE).prefetch(2)


def _survey(shards: list[Shard], size: int | None) -> Survey:
    """Of the first records of evenly spaced files, and then of the other files, until it has the size."""
    survey = Survey()
    step = 1 if size is None else -(-len(shards) // SAMPLED_FILES)
    spaced = shards[::step]
    others = [shard for number, shard in enumerate(shards) if number % step]
    for number, shard in enumerate(spaced + others):
        if size is not None and number >= len(spaced) and survey.bytes > size:
            break
        for records in records_of(shard.path).batch(16).as_numpy_iterator():
            for record in records:
                survey.add(record)
            if size is not None and survey.bytes > size * min(1, (number + 1) / len(spaced)):
                break
    return survey


def _partition_values(name: str, shards: list[Shard], fill_nulls: bool | Mapping[str, Any]) -> tf.Tensor:
    """One for each file. They are numbers if all are spelled as Spark spells one."""
    texts = [shard.partition[name] for shard in shards]
    numeric = all(re.fullmatch(r"0|-?[1-9]\d{0,17}", text) for text in texts if text is not None)
    dtype = tf.int64 if numeric else tf.string
    filler = filler_of(name, dtype, fill_nulls, needed=None in texts)
    return tf.stack([filler if text is None else tf.constant(int(text) if numeric else text, dtype) for text in texts])

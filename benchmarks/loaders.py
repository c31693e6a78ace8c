"""Times an epoch of each workload in TensorFlow. Takes the folder with their tables and exports, and their names."""

import statistics
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import lance
import lance.tf.data
import pyarrow as pa
import tensorflow as tf

import tensorlane.tensorflow

BATCH = 256
ROUNDS = 5


def tuned_tfrecord(table: Path) -> tf.data.Dataset:
    spec: dict[str, Any] = {}
    for field in lance.dataset(table).schema:
        value = getattr(field.type, "value_type", field.type)
        dtype = tf.int64 if pa.types.is_integer(value) else tf.float32 if pa.types.is_floating(value) else tf.string
        if pa.types.is_fixed_size_list(field.type):
            spec[field.name] = tf.io.FixedLenFeature([field.type.list_size], dtype)
        elif pa.types.is_nested(field.type):
            spec[field.name] = tf.io.RaggedFeature(dtype)
        else:
            spec[field.name] = tf.io.FixedLenFeature([], dtype, tf.zeros([], dtype))
    files = sorted(map(str, table.with_suffix(".tfrecord").glob("*.tfrecord")))
    records = tf.data.TFRecordDataset(files, buffer_size=1 << 20).batch(BATCH)
    return records.map(lambda batch: tf.io.parse_example(batch, spec), tf.data.AUTOTUNE).prefetch(tf.data.AUTOTUNE)


LOADERS: dict[str, Callable[[Path], tf.data.Dataset]] = {
    "TFRecordDataset": tuned_tfrecord,
    "Tensorlane": lambda table: tensorlane.tensorflow.dataset(table, BATCH, fill_nulls=True),
    "Tensorlane, shuffled": lambda table: tensorlane.tensorflow.dataset(table, BATCH, fill_nulls=True, shuffle_seed=1),
    "Lance's own": lambda table: lance.tf.data.from_lance(str(table), batch_size=BATCH).prefetch(tf.data.AUTOTUNE),
}


def epoch(dataset: tf.data.Dataset, rows: int) -> tuple[float, float]:
    """Seconds until the last batch, and of CPU. The graph takes the batches, as in a training step.

    After the last, TensorFlow may wait for its sleeping autotuner for as long again, whatever the loader.
    """

    def step(state: tuple[tf.Tensor, tf.Tensor], batch: dict[str, Any]) -> tuple[tf.Tensor, tf.Tensor]:
        return state[0] + tf.size(batch["label" if "label" in batch else "id"]), tf.timestamp()

    start, cpu = time.time(), time.process_time()
    read, end = dataset.reduce((0, tf.timestamp()), step)
    if read != rows:
        raise RuntimeError(f"An epoch had {read} rows of {rows}")
    return float(end) - start, time.process_time() - cpu


def measure(name: str, table: Path) -> tuple[float, float] | None:
    """Medians, after a round that does not count."""
    rows = lance.dataset(table).count_rows()
    try:
        dataset = LOADERS[name](table)
        epoch(dataset, rows)
    except (TypeError, ValueError, tf.errors.OpError):
        if name != "Lance's own":
            raise
        return None
    clock, cpu = zip(*(epoch(dataset, rows) for _ in range(ROUNDS)), strict=True)
    return statistics.median(clock), statistics.median(cpu)


def main(folder: str, *workloads: str) -> None:
    print(f"| Seconds (of CPU) | {' | '.join(workloads)} |\n|{' --- |' * (len(workloads) + 1)}")
    for name in LOADERS:
        times = (measure(name, Path(folder, f"{workload}.lance")) for workload in workloads)
        cells = ("fails" if both is None else f"{both[0]:.2f} ({both[1]:.2f})" for both in times)
        print(f"| {name} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])

"""Lists the files of a TFRecord export, and reads their records."""

import json
import os
import re
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import suppress
from typing import IO, Any, NamedTuple
from urllib.parse import unquote

import tensorflow as tf

OF_TENSORFLOW = {".gz": "GZIP", ".deflate": "ZLIB"}
STREAM_CODECS = {".zst": "zstd", ".bz2": "bz2"}
# With the most plain bytes that Hadoop compresses in one piece, by default.
HADOOP_BLOCK_CODECS = {".snappy": ("snappy", 218_422), ".lz4": ("lz4_raw", 261_100)}
NULL_PARTITION = "__HIVE_DEFAULT_PARTITION__"
BUFFER_BYTES = 1 << 20
TFDS_SHARD = re.compile(r"[^-]+-(\D.*)\.tfrecord-\d+-of-\d+")


class Shard(NamedTuple):
    path: str
    partition: dict[str, str | None]


def shards_in(path: str) -> list[Shard]:
    if not tf.io.gfile.exists(path):
        raise FileNotFoundError(f"There is no file or folder {path}.")
    shards = list(_below(path, {})) if tf.io.gfile.isdir(path) else [Shard(path, {})]
    if not shards:
        raise ValueError(f"The folder {path} has no file with .tfrecord in its name.")
    splits = {name[1] for shard in shards if (name := TFDS_SHARD.fullmatch(os.path.basename(shard.path)))}
    if len(splits) > 1:
        raise ValueError(f"The folder {path} has the splits {sorted(splits)}. Use tfds.builder_from_directory.")
    if any(shard.partition.keys() != shards[0].partition.keys() for shard in shards):
        raise ValueError(f"The files in {path} are not all partitioned by the same columns.")
    return shards


def schemas_in(path: str) -> Iterator[Any]:
    """Those that the writes to a folder have left."""
    for name in tf.io.gfile.listdir(path) if tf.io.gfile.isdir(path) else ():
        if re.fullmatch(r"\.tensorlane-schema(-\w+)?\.json", name):
            # The records can do without a damaged one.
            with tf.io.gfile.GFile(os.path.join(path, name)) as file, suppress(ValueError):
                yield json.load(file)


def _below(folder: str, partition: dict[str, str | None]) -> Iterator[Shard]:
    for name in sorted(name.rstrip("/") for name in tf.io.gfile.listdir(folder)):
        path = os.path.join(folder, name)
        if name == "_spark_metadata":
            raise ValueError(
                f"A stream wrote {folder}, which may hold files that it never committed. Convert it first."
            )
        elif name.startswith("part-unfinished-overwrite-"):
            raise ValueError(f"An overwrite of {folder} has not finished. If its job has ended, run it again.")
        elif name.startswith(".") or (name.startswith("_") and "=" not in name):
            continue
        elif not tf.io.gfile.isdir(path):
            if ".tfrecord" in name and not name.endswith(".idx"):
                yield Shard(path, partition)
        elif "=" in name:
            column, value = map(unquote, name.split("=", 1))
            yield from _below(path, partition | {column: None if value == NULL_PARTITION else value})
        else:
            raise ValueError(f"The folder {folder} has subfolders, such as splits. Read one of them, as in {path}.")


def records_of(path: str | tf.Tensor) -> tf.data.Dataset:
    """The file's suffix tells its compression."""
    suffix = tf.strings.regex_replace(path, r"(?s).*\.", ".")

    def among(suffixes: list[str]) -> tf.Tensor:
        return tf.reduce_any(tf.equal(suffix, suffixes))

    compression = tf.strings.join([tf.where(among([known]), name, "") for known, name in OF_TENSORFLOW.items()])
    plain = tf.cond(
        among([*STREAM_CODECS, *HADOOP_BLOCK_CODECS]),
        lambda: tf.data.Dataset.from_generator(_unpacked, output_signature=tf.TensorSpec([], tf.string), args=[path]),
        lambda: tf.data.Dataset.from_tensors(path),
    )
    return plain.flat_map(lambda file: tf.data.TFRecordDataset(file, compression, BUFFER_BYTES))


def _unpacked(name: bytes) -> Iterator[str]:
    """A plain copy of a file that TensorFlow has no codec for. It lasts until TensorFlow asks for the next."""
    import pyarrow as pa

    path = name.decode()
    suffix = os.path.splitext(path)[1]
    with tempfile.TemporaryDirectory(prefix="tensorlane") as folder:
        packed, plain = os.path.join(folder, "packed"), os.path.join(folder, "plain")
        tf.io.gfile.copy(path, packed)
        with open(packed, "rb") as source, open(plain, "wb") as target:
            if suffix in STREAM_CODECS:
                shutil.copyfileobj(pa.CompressedInputStream(source, STREAM_CODECS[suffix]), target)
            else:
                target.writelines(_hadoop_blocks(source, *HADOOP_BLOCK_CODECS[suffix]))
        yield plain


def _hadoop_blocks(source: IO[bytes], codec: str, most: int) -> Iterator[bytes]:
    """A block is its plain size, and then pieces that each follow their compressed size."""
    import pyarrow as pa

    while header := source.read(4):
        size = int.from_bytes(header, "big")
        for done in range(0, size, most):
            piece = source.read(int.from_bytes(source.read(4), "big"))
            yield pa.decompress(piece, min(most, size - done), codec, asbytes=True)

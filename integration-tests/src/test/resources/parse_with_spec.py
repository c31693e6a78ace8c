"""Parses each folder of shards in one batch, with the spec that is named before it."""

import runpy
import sys
from pathlib import Path

import tensorflow as tf


def plain(values):
    return values.to_list() if isinstance(values, tf.RaggedTensor) else values.numpy().tolist()


for spec, folder in zip(sys.argv[1::2], sys.argv[2::2], strict=True):
    shards = sorted(str(shard) for shard in Path(folder).glob("*.tfrecord"))
    (parsed,) = tf.data.TFRecordDataset(shards).batch(1000).map(runpy.run_path(spec)["parse"])
    features = parsed[0] | parsed[1] if isinstance(parsed, tuple) else parsed
    print(ascii({name: plain(features[name]) for name in sorted(features)}))

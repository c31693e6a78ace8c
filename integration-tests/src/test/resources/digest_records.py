"""Prints the number and the SHA-256 of the records of each file, after its compression's name."""

import hashlib
import sys

import tensorflow as tf

for compression, file in zip(sys.argv[1::2], sys.argv[2::2], strict=True):
    records = list(tf.data.TFRecordDataset(file, compression).as_numpy_iterator())
    print(len(records), hashlib.sha256(b"".join(records)).hexdigest())

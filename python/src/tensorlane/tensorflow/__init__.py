"""Datasets for TensorFlow, with no Spark."""

from tensorlane.tensorflow._lance import dataset
from tensorlane.tensorflow._tfrecord import tfrecord_dataset

__all__ = ["dataset", "tfrecord_dataset"]

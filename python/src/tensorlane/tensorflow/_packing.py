"""Passes a window of batches from Python to the graph in one tensor for each type.

Each call into Python, and each tensor of it, costs more than the values of a batch's column.
"""

import math
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import tensorflow as tf
from numpy.typing import NDArray

from tensorlane._loader.features import Feature, nested
from tensorlane._loader.order import Numbers

# The groups beside those of NumPy's types.
# Texts are cut from one string, and binary values are mostly too large for that.
SPLITS, TEXT_STARTS, TEXT_LENGTHS, BINARY = "splits", "starts", "lengths", "object"


class Part(NamedTuple):
    """One array of a feature, and where each batch starts and ends in it."""

    array: NDArray[Any]
    starts: Numbers
    ends: Numbers


def pack(features: list[Feature], bounds: list[int]) -> dict[str, Any]:
    """Each group holds all its parts of the first batch, then those of the second, and so on."""
    groups, texts = _grouped(features, bounds)
    return {
        "text": b"".join(texts),
        "values": {group: _joined(group, parts) for group, parts in groups.items()},
        "sizes": {group: np.stack([part.ends - part.starts for part in parts], 1) for group, parts in groups.items()},
    }


def signature(features: list[Feature]) -> dict[str, Any]:
    empty = pack(features, [0, 0])
    return {
        "text": tf.TensorSpec([], tf.string),
        "values": {group: tf.TensorSpec([None], array.dtype) for group, array in empty["values"].items()},
        "sizes": {group: tf.TensorSpec([None, sizes.shape[1]], tf.int64) for group, sizes in empty["sizes"].items()},
    }


def unpack(features: list[Feature], window: dict[str, Any]) -> tf.data.Dataset:
    """The window's batches."""

    def batch(sizes: dict[str, tf.Tensor], starts: dict[str, tf.Tensor], totals: dict[str, tf.Tensor]) -> Any:
        joined = {group: tf.slice(values, starts[group], totals[group]) for group, values in window["values"].items()}
        if TEXT_STARTS in joined:
            joined[TEXT_STARTS] = tf.strings.substr(window["text"], joined[TEXT_STARTS], joined.pop(TEXT_LENGTHS))
        pieces = {group: iter(tf.split(values, sizes[group])) for group, values in joined.items()}
        return nested((feature.path, _tensor(feature, pieces)) for feature in features)

    totals = {group: tf.reduce_sum(sizes, 1, keepdims=True) for group, sizes in window["sizes"].items()}
    starts = {group: tf.cumsum(total, exclusive=True) for group, total in totals.items()}
    return tf.data.Dataset.from_tensor_slices((window["sizes"], starts, totals)).map(batch)


def _tensor(feature: Feature, pieces: dict[str, Iterator[tf.Tensor]]) -> Any:
    splits = [next(pieces[SPLITS]) for _ in feature.lists]
    values = next(pieces[_group_of(feature)])
    if feature.values.ndim > 1:
        values = tf.reshape(values, (-1, *feature.values.shape[1:]))
    else:
        values.set_shape([None])
    return tf.RaggedTensor.from_nested_row_splits(values, splits, validate=False)


def _group_of(feature: Feature) -> str:
    return {str: TEXT_STARTS, bytes: BINARY, None: feature.values.dtype.name}[feature.strings]


def _grouped(features: list[Feature], rows: list[int]) -> tuple[dict[str, list[Part]], list[Any]]:
    groups: dict[str, list[Part]] = {}
    texts: list[Any] = []
    text_bytes = 0

    def add(group: str, array: NDArray[Any], bounds: Numbers, overlap: int = 0) -> None:
        groups.setdefault(group, []).append(Part(array, bounds[:-1], bounds[1:] + overlap))

    for feature in features:
        bounds = np.array(rows)
        for offsets in feature.lists:
            add(SPLITS, offsets, bounds, overlap=1)
            bounds = offsets[bounds]
        if feature.strings is str:
            offsets = feature.offsets[-1]
            add(TEXT_STARTS, offsets + (text_bytes - offsets[0]), bounds)
            add(TEXT_LENGTHS, np.diff(offsets), bounds)
            texts.append(feature.values[offsets[0] : offsets[-1]])
            text_bytes += len(texts[-1])
        elif feature.strings is bytes:
            add(BINARY, feature.string_array().to_numpy(zero_copy_only=False), bounds)
        else:
            add(_group_of(feature), feature.values.ravel(), bounds * math.prod(feature.values.shape[1:]))
    return groups, texts


def _joined(group: str, parts: list[Part]) -> NDArray[Any]:
    if len(parts) == 1 and group != SPLITS:
        return parts[0].array[parts[0].starts[0] : parts[0].ends[-1]]
    columns = [
        [part.array[start:end] for start, end in zip(part.starts.tolist(), part.ends.tolist(), strict=True)]
        for part in parts
    ]
    pieces = [piece for batch in zip(*columns, strict=True) for piece in batch]
    if group == SPLITS:
        return np.concatenate([piece - piece[0] for piece in pieces])
    if group == BINARY:
        return np.concatenate(pieces)
    # Arrow's memory is aligned, so TensorFlow takes it without a copy.
    kind = pieces[0].dtype
    return np.concatenate(pieces, out=np.frombuffer(pa.allocate_buffer(sum(map(len, pieces)) * kind.itemsize), kind))

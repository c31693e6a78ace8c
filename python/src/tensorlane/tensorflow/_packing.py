"""Passes a window of batches from Python to the graph in few tensors.

Each call into Python, and each tensor of it, costs more than the values of a batch's small column.
"""

import math
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import tensorflow as tf
from numpy.typing import NDArray

from tensorlane._loader.features import Feature, Path, nested
from tensorlane._loader.order import Numbers

# The groups beside those of NumPy's types.
# Texts are cut from one string, and binary values are mostly too large for that.
SPLITS, TEXT_STARTS, TEXT_LENGTHS, BINARY = "splits", "starts", "lengths", "object"
# Above this size in a batch, copying a feature in and out of a group costs more than a tensor of its own.
LARGE_BYTES = 128 << 10
# TensorFlow copies an array that does not start at a multiple of this.
ALIGNMENT = 64


class Part(NamedTuple):
    """One array of a feature, and where each batch starts and ends in it."""

    array: NDArray[Any]
    starts: Numbers
    ends: Numbers


class Packing:
    def __init__(self, features: list[Feature], batch_bytes: Mapping[Path, int]) -> None:
        self._features = features
        self._groups = [
            {str: TEXT_STARTS, bytes: BINARY}[feature.strings]
            if feature.strings
            else f"large {number}"
            if batch_bytes[feature.path] > LARGE_BYTES
            else feature.values.dtype.name
            for number, feature in enumerate(features)
        ]
        self._empty = self._grouped(features, [0, 0])[0]

    def pack(self, features: list[Feature], bounds: list[int]) -> dict[str, Any]:
        """Each group holds all its parts of the first batch, then those of the second, and so on.

        A batch's row of sizes holds, for each group, where the batch starts in it, its length, and that of each part.
        """
        groups, texts = self._grouped(features, bounds)
        values, columns = {}, []
        for group, parts in groups.items():
            values[group], first = _joined(group, parts)
            sizes = [part.ends - part.starts for part in parts]
            totals = np.sum(sizes, 0)
            columns += [first + np.cumsum(totals) - totals, totals, *sizes]
        return {"text": b"".join(texts), "values": values, "sizes": np.stack(columns, 1)}

    def signature(self) -> dict[str, Any]:
        empty = self.pack(self._features, [0, 0])
        return {
            "text": tf.TensorSpec([], tf.string),
            "values": {group: tf.TensorSpec([None], array.dtype) for group, array in empty["values"].items()},
            "sizes": tf.TensorSpec([None, empty["sizes"].shape[1]], tf.int64),
        }

    def unpack(self, window: dict[str, Any]) -> tf.data.Dataset:
        """The window's batches."""

        def batch(row: tf.Tensor) -> Any:
            numbers = iter(tf.split(row, [width for parts in self._empty.values() for width in (1, 1, len(parts))]))
            joined, sizes = {}, {}
            for group in self._empty:
                joined[group] = tf.slice(window["values"][group], next(numbers), next(numbers))
                sizes[group] = next(numbers)
            if TEXT_STARTS in joined:
                joined[TEXT_STARTS] = tf.strings.substr(window["text"], joined[TEXT_STARTS], joined.pop(TEXT_LENGTHS))
            pieces = {
                group: iter(tf.split(values, sizes[group]) if len(self._empty[group]) > 1 else [values])
                for group, values in joined.items()
            }
            return nested(
                (feature.path, _tensor(feature, pieces[group], pieces.get(SPLITS, iter(()))))
                for feature, group in zip(self._features, self._groups, strict=True)
            )

        return tf.data.Dataset.from_tensor_slices(window["sizes"]).map(batch)

    def _grouped(self, features: list[Feature], rows: list[int]) -> tuple[dict[str, list[Part]], list[Any]]:
        groups: dict[str, list[Part]] = {}
        texts: list[Any] = []
        text_bytes = 0

        def add(group: str, array: NDArray[Any], bounds: Numbers, overlap: int = 0) -> None:
            groups.setdefault(group, []).append(Part(array, bounds[:-1], bounds[1:] + overlap))

        for feature, group in zip(features, self._groups, strict=True):
            bounds = np.array(rows)
            for offsets in feature.lists:
                add(SPLITS, offsets, bounds, overlap=1)
                bounds = offsets[bounds]
            if feature.strings is str:
                offsets = feature.offsets[-1]
                add(group, offsets + (text_bytes - offsets[0]), bounds)
                add(TEXT_LENGTHS, np.diff(offsets), bounds)
                texts.append(feature.values[offsets[0] : offsets[-1]])
                text_bytes += len(texts[-1])
            elif feature.strings is bytes:
                add(group, feature.string_array().to_numpy(zero_copy_only=False), bounds)
            else:
                add(group, feature.values.ravel(), bounds * math.prod(feature.values.shape[1:]))
        return groups, texts


def _tensor(feature: Feature, own_group: Iterator[tf.Tensor], all_splits: Iterator[tf.Tensor]) -> Any:
    splits = [next(all_splits) for _ in feature.lists]
    values = next(own_group)
    if feature.values.ndim > 1:
        values = tf.reshape(values, (-1, *feature.values.shape[1:]))
    else:
        values.set_shape([None])
    return tf.RaggedTensor.from_nested_row_splits(values, splits, validate=False)


def _joined(group: str, parts: list[Part]) -> tuple[NDArray[Any], int]:
    """The group's values, and where the first batch starts in them."""
    if len(parts) == 1 and group != SPLITS:
        return _aligned(parts[0].array[parts[0].starts[0] : parts[0].ends[-1]])
    columns = [
        [part.array[start:end] for start, end in zip(part.starts.tolist(), part.ends.tolist(), strict=True)]
        for part in parts
    ]
    pieces = [piece for batch in zip(*columns, strict=True) for piece in batch]
    if group == SPLITS:
        return np.concatenate([piece - piece[0] for piece in pieces]), 0
    if group == BINARY:
        return np.concatenate(pieces), 0
    # Arrow's memory is aligned.
    kind = pieces[0].dtype
    room = np.frombuffer(pa.allocate_buffer(sum(map(len, pieces)) * kind.itemsize), kind)
    return np.concatenate(pieces, out=room), 0


def _aligned(values: NDArray[Any]) -> tuple[NDArray[Any], int]:
    """A view that starts early enough to be aligned. What it gains lies in the same page, and is in no batch."""
    skew = values.ctypes.data % ALIGNMENT
    if values.nbytes < LARGE_BYTES or values.dtype.hasobject or skew % values.itemsize:
        return values, 0
    wider = pa.foreign_buffer(values.ctypes.data - skew, values.nbytes + skew, base=values)
    return np.frombuffer(wider, values.dtype), skew // values.itemsize

"""Infers from records how TensorFlow can parse them."""

import itertools
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import tensorflow as tf
from google.protobuf.message import DecodeError

TYPES = {"int64_list": tf.int64, "float_list": tf.float32, "bytes_list": tf.string}


@dataclass
class Seen:
    """What the records hold under one name."""

    records: int = 0
    kinds: set[str] = field(default_factory=set)
    lengths: set[int] = field(default_factory=set)

    def add(self, feature: tf.train.Feature) -> bool:
        """False if it has no kind, and so is null."""
        kind = feature.WhichOneof("kind")
        if kind:
            self.kinds.add(kind)
        self.lengths.add(len(getattr(feature, kind).value) if kind else 0)
        return kind is not None

    def dtype(self, name: str) -> tf.DType:
        if len(self.kinds) > 1:
            raise ValueError(
                f"The feature {name!r} holds {sorted(self.kinds)}. Convert the data, or leave it out of columns."
            )
        return TYPES[next(iter(self.kinds), "bytes_list")]

    def width(self) -> int:
        """0 unless all lists have one length."""
        return min(self.lengths) if len(self.lengths) == 1 else 0


class Survey:
    def __init__(self) -> None:
        self.records = self.bytes = self.unparsed = 0
        self.features: dict[str, Seen] = defaultdict(Seen)
        self.feature_lists: dict[str, Seen] = defaultdict(Seen)

    def add(self, record: bytes) -> None:
        self.records += 1
        self.bytes += len(record)
        try:
            # An Example is a SequenceExample without feature lists.
            example = tf.train.SequenceExample.FromString(record)
        except DecodeError:
            self.unparsed += 1
            return
        for name, feature in example.context.feature.items():
            seen = self.features[name]
            seen.records += seen.add(feature)
        for name, steps in example.feature_lists.feature_list.items():
            seen = self.feature_lists[name]
            for feature in steps.feature:
                seen.add(feature)

    def column_of(self, feature_list: str) -> str:
        return f"{feature_list}#list" if feature_list in self.features else feature_list

    def feature(self, name: str, fill_nulls: bool | Mapping[str, Any], ragged: bool) -> Any:
        seen = self.features[name]
        dtype = seen.dtype(name)
        if ragged or not seen.width():
            return tf.io.RaggedFeature(dtype, row_splits_dtype=tf.int64)
        shape = [seen.width()] if seen.width() > 1 else []
        filler = filler_of(name, dtype, fill_nulls, needed=seen.records < self.records)
        return tf.io.FixedLenFeature(shape, dtype, None if filler is None else tf.fill(shape, filler))

    def add_schema(self, schema: Mapping[str, Any]) -> None:
        """Adds what an export's schema has and the sample has not."""
        for name, stored in schema.get("features", {}).items():
            if name in self.features and stored["lists"] == 1 and self.features[name].lengths == {1}:
                # It would be taken for a scalar.
                self.features[name].lengths.add(0)
            elif name not in self.features and name.removesuffix("#list") not in self.feature_lists:
                seen = Seen(kinds={stored["kind"]}, lengths=set() if stored["lists"] else {1})
                if stored["lists"] < 2:
                    self.features[name] = seen
                else:
                    self.feature_lists[name.removesuffix("#list")] = seen

    def nested(self) -> dict[str, list[str]]:
        """The ragged features of TFDS's layout, each with its values and then its row lengths."""
        columns = {}
        for values in self.features:
            name = values.removesuffix("/ragged_flat_values")
            levels = (f"{name}/ragged_row_lengths_{level}" for level in itertools.count())
            lengths = list(itertools.takewhile(self.features.__contains__, levels))
            if lengths and name not in self.features:
                columns[name] = [values, *lengths]
        return columns

    def nested_feature(self, parts: list[str]) -> Any:
        lengths = [tf.io.RaggedFeature.RowLengths(name) for name in parts[1:]]
        return tf.io.RaggedFeature(self.features[parts[0]].dtype(parts[0]), parts[0], lengths, tf.int64)

    def feature_list(self, name: str) -> Any:
        return tf.io.RaggedFeature(self.feature_lists[name].dtype(name), row_splits_dtype=tf.int64)


def filler_of(name: str, dtype: tf.DType, fill_nulls: bool | Mapping[str, Any], needed: bool) -> tf.Tensor | None:
    value = fill_nulls.get(name) if isinstance(fill_nulls, Mapping) else tf.zeros([], dtype) if fill_nulls else None
    if value is None:
        if needed:
            raise ValueError(
                f"The column {name!r} holds a null. "
                "Set fill_nulls to True for zeros and empty strings, or to values by column."
            )
        return None
    try:
        return tf.convert_to_tensor(value.item() if isinstance(value, np.generic) else value, dtype)
    except (TypeError, ValueError):
        raise ValueError(f"fill_nulls gives {value!r} for {name!r}, which holds {dtype.name}.") from None

"""Turns Arrow columns into features: flat NumPy values, and offsets for each level of lists."""

from collections.abc import Iterable, Iterator, Mapping
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from tensorlane._loader.order import Numbers

FillNulls = bool | Mapping[str, Any]
Path = tuple[str, ...]

# A double holds every decimal of this many digits closely enough to print it again.
DOUBLE_DIGITS = 15


class Feature(NamedTuple):
    """A column, or a field of a struct. Strings have their bytes as values, and one more level of offsets."""

    path: Path
    offsets: tuple[Numbers, ...]
    values: NDArray[Any]
    strings: type[str] | type[bytes] | None = None

    @property
    def lists(self) -> tuple[Numbers, ...]:
        """The offsets of each level of lists, the outermost first."""
        return self.offsets[: -1 if self.strings else None]

    def mean_bytes(self) -> int:
        """Of a row's values."""
        return self.values.nbytes // max(1, len(self.offsets[0]) - 1 if self.offsets else len(self.values))

    def string_array(self) -> pa.Array:
        buffers = [None, pa.py_buffer(self.offsets[-1]), pa.py_buffer(self.values)]
        kind = pa.large_string() if self.strings is str else pa.large_binary()
        return pa.Array.from_buffers(kind, len(self.offsets[-1]) - 1, buffers)

    def rows(self, start: int, stop: int) -> "Feature":
        levels = []
        for offsets in self.offsets:
            level = offsets[start : stop + 1]
            start, stop = level[0], level[-1]
            levels.append(level - start)
        return Feature(self.path, tuple(levels), self.values[start:stop], self.strings)


def nested(features: Iterable[tuple[Path, Any]]) -> dict[str, Any]:
    """Puts the fields of each struct in a dict."""
    batch: dict[str, Any] = {}
    for path, value in features:
        struct = batch
        for name in path[:-1]:
            struct = struct.setdefault(name, {})
        struct[path[-1]] = value
    return batch


def features_of(array: pa.Array, path: Path, fill: FillNulls, offsets: tuple[Numbers, ...] = ()) -> Iterator[Feature]:
    kind = array.type
    if _is_dense(kind):
        yield Feature(path, offsets, _dense(array, path, fill))
    elif isinstance(kind, pa.BaseExtensionType):
        yield from features_of(array.storage, path, fill, offsets)
    elif pa.types.is_dictionary(kind):
        yield from features_of(array.dictionary_decode(), path, fill, offsets)
    elif pa.types.is_struct(kind):
        for field, values in zip(kind, array.flatten(), strict=True):
            yield from features_of(values, (*path, field.name), fill, offsets)
    elif pa.types.is_map(kind):
        yield from features_of(array.cast(pa.list_(pa.struct([kind.key_field, kind.item_field]))), path, fill, offsets)
    elif pa.types.is_nested(kind):
        yield from features_of(array.flatten(), path, fill, (*offsets, _offsets(array)))
    else:
        yield _strings(array, path, fill, offsets)


def _offsets(lists: pa.Array) -> Numbers:
    """Those of the flattened values, among which a null list has none."""
    if lists.null_count or not len(lists) or pa.types.is_fixed_size_list(lists.type):
        return np.append(0, np.cumsum(pc.list_value_length(lists).fill_null(0).to_numpy(), dtype=np.int64))
    offsets: Numbers = lists.offsets.to_numpy().astype(np.int64)
    return offsets - int(offsets[0])


def _is_bfloat16(kind: pa.DataType) -> bool:
    return getattr(kind, "extension_name", None) == "lance.bfloat16"


def _is_dense(kind: pa.DataType) -> bool:
    if isinstance(kind, pa.FixedShapeTensorType) or pa.types.is_fixed_size_list(kind):
        return _is_dense(kind.value_type)
    numeric = pa.types.is_primitive(kind) and not pa.types.is_interval(kind)
    return bool(numeric or pa.types.is_null(kind) or pa.types.is_decimal(kind) or _is_bfloat16(kind))


def _strings(array: pa.Array, path: Path, fill: FillNulls, offsets: tuple[Numbers, ...]) -> Feature:
    is_text = pa.types.is_string(array.type) or pa.types.is_large_string(array.type)
    array = _filled(array.cast(pa.large_binary()), path, fill, b"")
    _, bounds, data = array.buffers()
    starts = np.frombuffer(bounds, np.int64)[array.offset : array.offset + len(array) + 1]
    return Feature(path, (*offsets, starts), np.frombuffer(data or b"", np.uint8), str if is_text else bytes)


def _dense(array: pa.Array, path: Path, fill: FillNulls) -> NDArray[Any]:
    kind = array.type
    if isinstance(kind, pa.FixedShapeTensorType):
        tensors = _dense(array.storage, path, fill).reshape(len(array), *kind.shape)
        return tensors.transpose(0, *(axis + 1 for axis in kind.permutation)) if kind.permutation else tensors
    if pa.types.is_fixed_size_list(kind):
        present = _dense(array.flatten(), path, fill)
        vectors = present.reshape(len(array) - array.null_count, kind.list_size, *present.shape[1:])
        if not array.null_count:
            return vectors
        filler = _dense(pa.nulls(1, kind.value_type), path, fill)
        whole = np.full((len(array), *vectors.shape[1:]), filler, vectors.dtype)
        whole[array.is_valid().to_numpy(zero_copy_only=False)] = vectors
        return whole
    values: NDArray[Any] = _filled(_numbers(array, path), path, fill, 0).to_numpy(zero_copy_only=False)
    return values


def _numbers(array: pa.Array, path: Path) -> pa.Array:
    kind = array.type
    if pa.types.is_null(kind):
        return array.cast(pa.bool_())
    if _is_bfloat16(kind):
        return pc.shift_left(array.storage.view(pa.uint16()).cast(pa.uint32()), pa.scalar(16, pa.uint32())).view(
            pa.float32()
        )
    if pa.types.is_decimal(kind):
        if kind.precision > DOUBLE_DIGITS:
            raise ValueError(f"No tensor holds the {kind} of {_name(path)!r}. Cast it, or leave it out of columns.")
        # Arrow's own cast is not always the nearest double.
        return array.cast(pa.string()).cast(pa.float64())
    if pa.types.is_date(kind):
        return array.cast(pa.date32()).view(pa.int32()).cast(pa.int64())
    if pa.types.is_temporal(kind):
        ticks = array.view(pa.int64() if kind.bit_width == 64 else pa.int32()).cast(pa.int64())
        return ticks.view(pa.timestamp(kind.unit)).cast(pa.timestamp("us"), safe=False).view(pa.int64())
    return array


def _filled(array: pa.Array, path: Path, fill: FillNulls, zero: Any) -> pa.Array:
    """Checks the value for nulls even if there are none, so that a mistake shows before training starts."""
    value = zero if fill is True else None
    if isinstance(fill, Mapping):
        names = (_name(path[:depth]) for depth in range(len(path), 0, -1))
        value = next((fill[name] for name in names if name in fill), None)
    if value is None:
        if array.null_count:
            raise ValueError(
                f"The column {_name(path)!r} holds a null. Set fill_nulls to True for zeros and empty strings, or to "
                f"values as in {{{_name(path)!r}: {zero!r}}}, or leave such rows out with a filter."
            )
        return array
    try:
        filler = _filler(value, array.type)
    except (pa.ArrowException, OverflowError, TypeError):
        raise ValueError(f"fill_nulls gives {value!r} for {_name(path)!r}, which holds {array.type}.") from None
    return pc.coalesce(array, filler) if array.null_count else array


@lru_cache(typed=True)
def _filler(value: Any, kind: pa.DataType) -> pa.Scalar:
    return pa.scalar(value).cast(kind)


def check_names(fill: FillNulls, features: Iterable[Feature]) -> None:
    known = {_name(feature.path[: depth + 1]) for feature in features for depth in range(len(feature.path))}
    for name in fill if isinstance(fill, Mapping) else ():
        if name not in known:
            raise ValueError(f"fill_nulls names {name!r}, which is not read. The columns are {sorted(known)}.")


def _name(path: Path) -> str:
    return ".".join(path)

"""One version of a table, of which rows are read by position."""

import os
import re
from collections.abc import Iterator, Mapping, Sequence
from datetime import datetime, timedelta
from functools import cached_property
from operator import index
from typing import Any

import lance
import lance.arrow  # Registers bfloat16.
import numpy as np
import pyarrow as pa

from tensorlane._loader.order import Numbers

# How far apart the workers of one job may start.
START_OF_WORKERS = timedelta(minutes=10)
SCAN_BUFFER_BYTES = 64 << 20

if os.cpu_count() in (2, 3):
    # Lance keeps two cores for I/O, and would decode on one thread.
    os.environ.setdefault("LANCE_CPU_THREADS", "2")

# Text, or a name that is neither a struct's field, a function, nor the type of a literal.
TOKEN = re.compile(r"""'[^']*'|"[^"]*"|(?<![\w.])(?:`(?P<quoted>[^`]*)`|(?P<bare>[^\W\d]\w*)(?!\w|\s*[(']))""")


class Table:
    def __init__(
        self,
        path: str | os.PathLike[str],
        version: int | str | None,
        columns: Sequence[str] | None,
        storage_options: Mapping[str, str] | None,
    ) -> None:
        self._uri = _uri(os.fspath(path))
        self._options = dict(storage_options or {})
        self._version = self._number_of(version) if isinstance(version, str) else version and index(version)
        self._version = self.version = int(self.dataset.version)

        if self.dataset.data_storage_version not in ("0.1", "2.0", "2.1") and lance.__version__.startswith("0."):
            raise ValueError(
                f"The table {path} has the file format {self.dataset.data_storage_version}, which pylance "
                f"{lance.__version__} misreads. Upgrade pylance, or write the table with file_format_version=2.1."
            )
        known = {_shown_name(field): field for field in self.dataset.schema}
        names = list(known) if columns is None else [columns] if isinstance(columns, str) else list(columns)
        for name in names:
            if name not in known:
                raise ValueError(f"The table {path} has no column {name!r}. It has {list(known)}.")
            if _holds_json(known[name].type):
                raise ValueError(f"The column {name!r} has JSON inside another type. Leave it out of columns.")
        if not names:
            raise ValueError("columns is empty. Leave it out to read all columns.")
        self.fields: dict[str, pa.Field] = {name: known[name] for name in names}

    @cached_property
    def dataset(self) -> lance.LanceDataset:
        return lance.dataset(self._uri, self._version, storage_options=self._options)

    def __getstate__(self) -> dict[str, Any]:
        return {key: value for key, value in vars(self).items() if key != "dataset"}

    def require_settled(self) -> None:
        """Workers that open the latest version cannot ask each other, so they need a table that stands still."""
        if self.version == 1:
            return
        committed = next(each["timestamp"] for each in self.dataset.versions() if each["version"] == self.version)
        if datetime.now().timestamp() - committed.timestamp() < START_OF_WORKERS.total_seconds():
            raise ValueError(
                f"The table {self._uri} changed in the last ten minutes, so other shards may have opened an earlier "
                f"version. Give all of them version={self.version}, or a tag."
            )

    def with_stored_names(self, condition: str) -> str:
        """Lance would put a bare name in lower case, and knows a name with a dot by its stand-in."""
        stored = {_shown_name(field): f"`{field.name}`" for field in self.dataset.schema}
        return TOKEN.sub(lambda token: stored.get(token["quoted"] or token["bare"] or "`", token[0]), condition)

    def can_scan(self) -> bool:
        """Not with columns that `take` has to mend."""
        return not any(
            _is_blob(field) or _is_json(field) or _list_depth(field.type) > 1 for field in self.fields.values()
        )

    def scan(self, rows: range, most: int) -> Iterator[pa.RecordBatch]:
        """These live rows, at most so many at a time."""
        yield from self.dataset.to_batches(
            [field.name for field in self.fields.values()],
            offset=rows.start,
            limit=len(rows),
            batch_size=most,
            batch_readahead=1,
            fragment_readahead=1,
            io_buffer_size=SCAN_BUFFER_BYTES,
        )

    def take(self, positions: Numbers) -> dict[str, pa.Array]:
        """The columns of the live rows at these positions, which ascend."""
        stored = self._stored(positions)
        columns = {}
        for (name, field), chunks in zip(self.fields.items(), stored.columns, strict=True):
            column = joined(chunks)
            is_blob = pa.types.is_struct(column.type) and not pa.types.is_struct(field.type)
            if is_blob:
                column = self._blobs(field.name, column, positions)
            elif _is_json(field):
                # Unlike a scan, a take gives Lance's binary form.
                column = self.dataset.take(positions, {"text": f"json_extract(`{field.name}`, '$')"})[
                    0
                ].combine_chunks()
            columns[name] = column
        return columns

    def _stored(self, positions: Numbers) -> pa.Table:
        try:
            return self.dataset.take(positions, [field.name for field in self.fields.values()])
        except (OSError, ValueError, RuntimeError) as error:
            # Lance fails on a list of lists where one read spans two of its pages.
            if len(positions) < 2 or "exceeds length of values" not in str(error):
                raise
            return pa.concat_tables(self._stored(half) for half in np.array_split(positions, 2))

    def _blobs(self, name: str, places: pa.StructArray, positions: Numbers) -> pa.Array:
        if places.type.names != ["position", "size"]:
            raise ValueError(f"The blobs of format 2.2 in {name!r} cannot be read here. Leave them out of columns.")
        starts, sizes = (part.fill_null(0).to_numpy().astype(np.int64) for part in places.flatten())
        missing = places.is_null().to_numpy(zero_copy_only=False)
        if self.dataset.data_storage_version == "2.0":
            # That format has no null struct, and marks one in this way.
            missing = (sizes == 0) & (starts == 1)
        files = []
        if sizes.any():
            # Given positions, pylance loses the blobs of a table with stable row ids.
            files = self.dataset.take_blobs(
                name, ids=self.dataset.take(positions[sizes > 0], ["_rowid"])[0].to_pylist()
            )
        data = b"".join(file.readall() for file in files)
        buffers = [np.packbits(~missing, bitorder="little"), np.append(0, np.cumsum(sizes)), data]
        return pa.Array.from_buffers(pa.large_binary(), len(sizes), [pa.py_buffer(part) for part in buffers])

    def _number_of(self, tag: str) -> int:
        main = lance.dataset(self._uri, storage_options=self._options)
        tags = main.tags.list()
        if tag not in tags:
            raise ValueError(f"The table {self._uri} has no tag {tag!r}. It has {sorted(tags)}.")
        # pylance does not say which branch a tag is on, and main may have a version of the same number.
        tagged = main.checkout_version(tag)
        if tagged.version > main.version or _content(tagged) != _content(main.checkout_version(tagged.version)):
            raise ValueError(f"The tag {tag!r} is on a branch, and only main can be read.")
        return int(tagged.version)


def joined(chunks: pa.ChunkedArray) -> pa.Array:
    return chunks.chunk(0) if chunks.num_chunks == 1 else chunks.combine_chunks()


def _content(version: lance.LanceDataset) -> object:
    return version.schema, [fragment.metadata for fragment in version.get_fragments()]


def _uri(path: str) -> str:
    scheme = re.match(r"([a-z][a-z0-9+]+):/", path, re.IGNORECASE)
    if scheme is None:
        return os.path.abspath(path)
    if scheme[1].lower() in ("hdfs", "viewfs", "webhdfs", "swebhdfs"):
        raise ValueError(
            f"pylance cannot open {path}, because it is on HDFS. Export it with "
            "`tensorlane convert TABLE FOLDER.tfrecord`, and read that with tfrecord_dataset."
        )
    return re.sub(r"^s3a:", "s3:", path)


def _is_json(field: pa.Field) -> bool:
    return (field.metadata or {}).get(b"ARROW:extension:name") == b"lance.json"


def _is_blob(field: pa.Field) -> bool:
    return "blob" in f"{field.type} {field.metadata}"


def _list_depth(kind: pa.DataType) -> int:
    inner = max((_list_depth(kind.field(number).type) for number in range(kind.num_fields)), default=0)
    return inner + (pa.types.is_nested(kind) and not pa.types.is_struct(kind))


def _holds_json(kind: pa.DataType) -> bool:
    return any(_is_json(field) or _holds_json(field.type) for field in map(kind.field, range(kind.num_fields)))


def _shown_name(field: pa.Field) -> str:
    """The connector stores a name that Lance refuses, such as one with a dot, under a stand-in."""
    metadata = field.metadata or {}
    renamed = metadata.get(b"tensorlane:safe_name") == field.name.encode()
    return str(metadata[b"tensorlane:original_name"].decode() if renamed else field.name)

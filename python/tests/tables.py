"""Tables for the tests of both loaders, with the rows that each should give."""

import pytest

lance = pytest.importorskip("lance")
pa = pytest.importorskip("pyarrow")

FLOATS = pa.list_(pa.float32(), 2)
POINT = pa.struct([("x", pa.int16()), ("tags", pa.list_(pa.string()))])
SCHEMA = pa.schema(
    [
        ("id", pa.int64()),
        ("text", pa.string()),
        ("data", pa.binary()),
        ("vector", FLOATS),
        ("items", pa.list_(pa.int32())),
        ("matrix", pa.large_list(pa.list_(pa.float64()))),
        ("frames", pa.list_(FLOATS)),
        ("point", POINT),
        pa.field("blob", pa.large_binary(), metadata={"lance-encoding:blob": "true"}),
    ]
)


def stored(id):
    row = {
        "text": "é\0" * (id % 4),
        "data": bytes([id % 256, 0]) * (id % 3),
        "vector": [id, -1.5],
        "items": list(range(id, id + id % 5)),
        "matrix": [[id] * n for n in range(id % 4)],
        "frames": [[id, n] for n in range(id % 3)],
        "point": {"x": id % 99, "tags": [str(id)] * (id % 2)},
        "blob": b"b" * (id % 6),
    }
    return {"id": id} | {name: None if (id + n) % 7 == 0 else value for n, (name, value) in enumerate(row.items())}


def expected(id):
    """With fill_nulls=True."""
    zeros = {"text": "", "data": b"", "vector": [0, 0], "point": {"x": 0, "tags": []}, "blob": b""}
    return {name: zeros.get(name, []) if value is None else value for name, value in stored(id).items()}


def append(path, ids, rows_per_file=1 << 20, file_format="2.1"):
    rows = pa.Table.from_pylist([stored(id) for id in ids], SCHEMA)
    mode = "append" if path.exists() else "create"
    return lance.write_dataset(rows, path, mode=mode, max_rows_per_file=rows_per_file, data_storage_version=file_format)


def numbers(path, rows):
    lance.write_dataset(pa.table({"id": range(rows)}), path, max_rows_per_file=rows // 4 + 1)
    return path

"""Another client of a table that a test has. The first argument names a function, and the others go to it."""

import pickle
import struct
import sys
from pathlib import Path

import lance
import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from lance.optimize import Compaction


def branch(path, name):
    lance.write_dataset(pa.table({"id": [100]}), lance.dataset(path).create_branch(name), mode="append")


def ids_of_branch(path, name):
    print(sorted(lance.dataset(path).checkout_branch(name).to_table()["id"].to_pylist()))


def compact_without_commit(path, saved):
    table = lance.dataset(path)
    rewrites = [task.execute(table) for task in Compaction.plan(table, options={}).tasks]
    Path(saved).write_bytes(pickle.dumps(rewrites))


def commit_compaction(path, saved):
    Compaction.commit(lance.dataset(path), pickle.loads(Path(saved).read_bytes()))


def set_writer_flag(path, flags):
    """Adds field 10 to the latest manifest's message, where the last value wins."""
    file = max(Path(path, "_versions").glob("*.manifest"), key=lambda each: each.stat().st_mtime_ns)
    data = file.read_bytes()
    (start,) = struct.unpack_from("<Q", data, len(data) - 16)
    (length,) = struct.unpack_from("<I", data, start)
    value, field = int(flags), bytearray([10 << 3])
    while value >= 0x80:
        field.append(value & 0x7F | 0x80)
        value >>= 7
    field.append(value)
    message = data[start + 4 : start + 4 + length] + field
    file.write_bytes(data[:start] + struct.pack("<I", len(message)) + message + data[-16:])


def same_as_parquet(*paths):
    """Prints each table that has other rows, in any version, than the Parquet files beside it."""
    for path in paths:
        expected = pq.read_table(path + ".parquet").sort_by("id").to_pylist()
        for version in lance.dataset(path).versions():
            try:
                if lance.dataset(path, version=version["version"]).to_table().to_pylist() != expected:
                    print(Path(path).name, version["version"], "differs")
            except (OSError, ValueError) as error:
                print(Path(path).name, version["version"], str(error)[:200])


def write_narrow(path):
    table = pa.table(
        {
            "image": pa.FixedShapeTensorArray.from_numpy_ndarray(np.arange(244, 256, dtype=np.uint8).reshape(2, 2, 3)),
            "half": pa.array([np.float16(0.1), None], pa.float16()),
            "u64": pa.array([2**64 - 1, 0], pa.uint64()),
            "s": pa.array([{"n": 65535}, None], pa.struct([("n", pa.uint16())])),
            "large": pa.array([["a"], []], pa.large_list(pa.large_string())),
        },
        metadata={"owner": "python"},
    )
    lance.write_dataset(table, path, data_storage_version="2.1")
    describe(path)


def describe(*paths):
    for path in paths:
        table = lance.dataset(path).to_table()
        print([str(column) for column in table.schema.types], table.to_pylist(), table.schema.metadata or {})


if __name__ == "__main__":
    globals()[sys.argv[1]](*sys.argv[2:])

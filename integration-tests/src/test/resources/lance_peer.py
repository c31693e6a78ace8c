"""Python's side of the Lance tests. The first argument names a function, and the others go to it."""

import datetime
import decimal
import sys

import lance
import numpy as np
import pyarrow as pa


def rows(path):
    return lance.dataset(path).to_table().to_pylist()


def same_rows(one, other):
    print(rows(one) == rows(other))


def column(path, name):
    print(lance.dataset(path).to_table(columns=[name])[name].cast(pa.float32()).to_pylist())


def show(path):
    print(lance.dataset(path).schema.field("emb").type)
    for row in rows(path):
        print(ascii([str(v) if isinstance(v, (decimal.Decimal, datetime.datetime)) else v for v in row.values()]))


def write_wide(path, version):
    triple = pa.list_(pa.int32(), 3)
    values = {
        "u8": (255, pa.uint8()),
        "u16": (2**16 - 1, pa.uint16()),
        "u32": (2**32 - 1, pa.uint32()),
        "u64": (2**64 - 1, pa.uint64()),
        "half": (np.float16(-1.5), pa.float16()),
        "text": ("é", pa.large_string()),
        "blob": (b"ab", pa.large_binary()),
        "fixed": (b"cd", pa.binary(2)),
        "large": ([1, None], pa.large_list(pa.int32())),
        "inner": ([[1, 2, 3], [4, 5, 6]], pa.list_(triple)),
        "both": ([[1, 2, 3], [4, 5, 6]], pa.list_(triple, 2)),
        "seconds": (-1, pa.timestamp("s")),
        "millis": (1, pa.timestamp("ms", "America/New_York")),
        "nanos": (-1, pa.timestamp("ns", "UTC")),
        "day": (86_400_000, pa.date64()),
        "span": (2, pa.duration("s")),
        "wide": (decimal.Decimal("-1.25"), pa.decimal256(30, 2)),
    }
    table = pa.table({name: pa.array([value, None], kind) for name, (value, kind) in values.items()})
    lance.write_dataset(table, path, data_storage_version=version)


def write_odd(path):
    table = pa.table(
        {
            "id": [0, 1, 2],
            "kind": pa.array(["dog", None, "cat"]).dictionary_encode(),
            "doc": pa.array([None, '{"a":1}', "[]"], pa.json_()),
            "clock": pa.array([1, 2, 3], pa.time32("s")),
        }
    )
    video = pa.field("video", pa.large_binary(), metadata={"lance-encoding:blob": "true"})
    videos = pa.array([b"a", b"b", b"c"], video.type)
    lance.write_dataset(table.append_column(video, videos), path, data_storage_version="2.0")


def write_misread(path):
    structs = [[None, {"texts": None}, {"texts": [str(n) * 20_000]}][n % 3] for n in range(90)]
    vectors = pa.array([[n] for n in range(90)], pa.list_(pa.float32(), 1))
    lance.write_dataset(pa.table({"id": range(90), "v": vectors, "c": structs}), path, data_storage_version="2.1")


def write_blobs(path, version):
    video = pa.field("video", pa.large_binary(), metadata={"lance-encoding:blob": "true"})
    videos = [b"", None, b"a", b"", None, b"bc"]
    table = pa.table({"id": range(6), "video": videos}, pa.schema([("id", pa.int64()), video]))
    lance.write_dataset(table, path, max_rows_per_file=4, data_storage_version=version)


def blobs(path, name):
    table = lance.dataset(path)
    found = table.to_table(columns=["id"], with_row_id=True).sort_by("id")
    print([blob.read() for blob in table.take_blobs(name, ids=found["_rowid"].to_pylist())])


def write_unusual(path, version):
    from lance.arrow import bfloat16_array

    kinds = ["dog", None, "cat", "dog"]
    table = pa.table(
        {
            "id": range(4),
            "kind": pa.array(kinds).dictionary_encode().cast(pa.dictionary(pa.int8(), pa.string())),
            "s": pa.StructArray.from_arrays([pa.array([7, 7, 8, None]).dictionary_encode(), pa.nulls(4)], ["n", "z"]),
            "doc": pa.array([None, '{"a":1}', "[]", '"x"'], pa.json_()),
            "nothing": pa.nulls(4),
            "brain": bfloat16_array([1.5, -2, 0, 256]),
        }
    )
    lance.write_dataset(table, path, max_rows_per_file=2, data_storage_version=version)


def types(path):
    print(", ".join(f"{field.name}: {field.type}" for field in lance.dataset(path).schema))


def values(path, *names):
    table = lance.dataset(path).to_table(columns=["id", *names]).sort_by("id")
    print([table[name].to_pylist() for name in names])


def find(path, condition, words, vector):
    table = lance.dataset(path)
    nearest = {"column": "v", "q": [float(value) for value in vector.split(",")], "k": 1, "refine_factor": 50}
    for found in (
        table.to_table(filter=condition),
        table.to_table(full_text_query=words),
        table.to_table(nearest=nearest),
    ):
        print(sorted(found["id"].to_pylist()))


def sorted_rows(path):
    print(sorted(list(row.values()) for row in rows(path)))


def index_by_cosine(path):
    lance.dataset(path).create_index("v", "IVF_FLAT", metric="cosine", num_partitions=2)


if __name__ == "__main__":
    globals()[sys.argv[1]](*sys.argv[2:])

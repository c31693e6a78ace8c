"""Python's side of the index tests. The first argument names a function, and the others go to it."""

import sys

import lance
import pyarrow as pa


def index(path, *columns):
    """Each column is given as name=KIND."""
    for column in columns:
        name, kind = column.split("=")
        lance.dataset(path).create_scalar_index(name, kind)


def index_then_update_in_place(path):
    index(path, "shop=BTREE")
    moved = pa.table({"id": range(10), "shop": [9] * 10})
    lance.dataset(path).merge_insert("id").when_matched_update_all().execute(moved)
    lance.dataset(path).optimize.optimize_indices()


def delete_then_index(path, condition, column):
    lance.dataset(path).delete(condition)
    index(path, column)


def count(path, *filters):
    print([lance.dataset(path).to_table(filter=condition).num_rows for condition in filters])


if __name__ == "__main__":
    globals()[sys.argv[1]](*sys.argv[2:])

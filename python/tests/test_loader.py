"""What both loaders share."""

import random
from itertools import pairwise

import numpy as np
import pytest
import tables

from tensorlane._loader import batches as batches_module
from tensorlane._loader.batches import Batches
from tensorlane._loader.order import Order

DEFAULTS = dict(batch_size=8, columns=None, filter=None, version=None, shuffle_seed=None, shard=(0, 1))


def opened(path, **options):
    return Batches(path, **DEFAULTS | dict(fill_nulls=True, drop_remainder=False, storage_options=None) | options)


def ids(source, epoch=0, start=0):
    def cut(features, bounds):
        return [features[0].values[start:end].tolist() for start, end in pairwise(bounds)]

    return [batch for window in source.read(epoch, range(start, len(source.order)), cut) for batch in window]


@pytest.mark.parametrize("seed", range(25))
def test_shards_give_each_live_row_once(tmp_path, monkeypatch, seed):
    dice = random.Random(seed)
    monkeypatch.setattr(batches_module, "MAX_WINDOW_BYTES", dice.choice([1, 2000, 50_000]))
    path, live = tmp_path / "t", []
    for start in range(0, 3000, 1000):
        added = range(start, start + dice.choice([1, 70, 900]))
        table = tables.append(path, added, dice.choice([64, 333]))
        modulus, low = dice.randint(2, 9), dice.randint(0, start + 100)
        table.delete(f"id % {modulus} = 1 OR id BETWEEN {low} AND {low + 150}")
        live = [id for id in [*live, *added] if id % modulus != 1 and not low <= id <= low + 150]
    condition, holds = dice.choice(
        [
            (None, lambda id: True),
            ("true", lambda id: True),
            ("id % 50 > 46 OR id >= 2500", lambda id: id % 50 > 46 or id >= 2500),
            ("text <> ''", lambda id: bool(tables.stored(id)["text"])),
            ("id < 0", lambda id: False),
        ]
    )
    live = list(filter(holds, live))
    count, size, shuffle_seed = dice.randint(1, 4), dice.choice([7, 64]), dice.choice([None, -1, 5])
    options = dict(batch_size=size, columns=["id"], filter=condition, version=table.version, shuffle_seed=shuffle_seed)
    shards = [opened(path, shard=(index, count), **options) for index in range(count)]
    table.delete("id % 2 = 0")

    read = [ids(shard, epoch=dice.randrange(3)) for shard in shards]
    rows = [sum(shard, []) for shard in read]
    assert (sum(rows, []) if shuffle_seed is None else sorted(sum(rows, []))) == live
    assert max(map(len, rows)) - min(map(len, rows)) <= 1
    assert all(len(batch) == size for shard in read for batch in shard[:-1])
    start = dice.randint(0, len(read[0]))
    assert ids(shards[0], 1, start) == ids(opened(path, shard=(0, count), **options), 1)[start:]
    whole = [ids(opened(path, shard=(index, count), drop_remainder=True, **options)) for index in range(count)]
    assert [list(map(len, shard)) for shard in whole] == [[size] * (len(live) // count // size)] * count


def test_a_shuffle_mixes_a_table_of_many_windows():
    order = Order(rows=2_000_000, shard=(1, 2), seed=7, batch_size=256, drop_remainder=True, max_window_rows=30_000)
    first, second = (list(order.windows(epoch, range(len(order)))) for epoch in (0, 1))
    assert max(map(len, first)) <= 30_000
    for batch in (first[0][:256], first[-1][-256:]):
        assert len(set(batch // 200_000)) == 10
        assert len(set(batch // 1000)) > 100
    assert len(np.intersect1d(first[0], second[0])) < 3000


def test_shards_refuse_a_latest_version_that_others_may_have_missed(tmp_path):
    path = tmp_path / "t"
    table = tables.append(path, range(4))
    assert ids(opened(path, shard=(1, 2))) == [[2, 3]]
    table.tags.create("first", 1)
    tables.append(path, range(4, 8))
    with pytest.raises(ValueError, match="version=2"):
        opened(path, shard=(1, 2))
    assert ids(opened(path, shard=(1, 2), version="first")) == [[2, 3]]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (dict(columns=["ID"]), "no column 'ID'"),
        (dict(columns=[]), "empty"),
        (dict(fill_nulls=False), "'text' holds a null"),
        (dict(fill_nulls={"text": ""}, columns=["text", "point"]), "'point.x' holds a null"),
        (dict(fill_nulls={"id": 1.5}, columns=["id"]), "1.5 for 'id'"),
        (dict(fill_nulls={"di": 1}, columns=["id"]), "'di'"),
        (dict(filter="nope = 1"), "nope"),
        (dict(filter="id + 1"), "filter"),
        (dict(filter="id > 1 id < 3"), "filter"),
        (dict(filter="id > 1, id < 3"), "filter"),
        (dict(version="nope"), "no tag 'nope'"),
        (dict(shard=(2, 2)), "shard"),
        (dict(batch_size=0), "batch_size"),
    ],
)
def test_a_mistake_shows_at_once(tmp_path, options, cause):
    tables.append(tmp_path / "t", range(8))
    with pytest.raises(ValueError, match=cause):
        opened(tmp_path / "t", **options)


def test_blobs_with_stable_row_ids_and_names_with_capitals(tmp_path):
    schema = tables.pa.schema([tables.SCHEMA.field("blob"), ("userId", "int32"), ("userid", "string")])
    rows = tables.pa.table([[b"%d" % id for id in range(10)], range(10), ["userId"] * 10], schema=schema)
    tables.lance.write_dataset(rows, tmp_path, enable_stable_row_ids=True, max_rows_per_file=4).delete("`userId` = 5")
    source = opened(tmp_path, filter="userId % 2 = 1 AND userid = 'userId'", version=np.int64(2))
    assert list(source.read(0, range(1), lambda features, bounds: features[0].values.tobytes())) == [b"1379"]


def test_hdfs_is_refused_with_the_way_to_go():
    with pytest.raises(ValueError, match="HDFS.*tensorlane convert"):
        opened("hdfs:///data/t.lance")


def test_lists_of_lists_are_read_across_pages(tmp_path):
    rows = [[[float(id)] * 768] * (2 + id % 3) for id in range(2000)]
    column = tables.pa.array(rows, tables.pa.list_(tables.pa.list_(tables.pa.float32())))
    batches = tables.pa.table({"c": column}).to_batches(100)
    tables.lance.write_dataset(batches, tmp_path / "t", batches[0].schema, data_storage_version="2.1")
    source = opened(tmp_path / "t")
    windows = source.read(0, range(len(source.order)), lambda features, bounds: features[0].values)
    assert np.array_equal(np.concatenate(list(windows)), column.flatten().flatten())

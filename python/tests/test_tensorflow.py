import itertools
import random

import pytest
import tables

import tensorlane

tf = pytest.importorskip("tensorflow")


def rows_of(batch):
    if isinstance(batch, dict):
        return [dict(zip(batch, row, strict=True)) for row in zip(*map(rows_of, batch.values()), strict=True)]
    return batch.to_list() if isinstance(batch, tf.RaggedTensor) else batch.numpy().tolist()


def rows(dataset):
    return [row for batch in dataset for row in rows_of(batch)]


def ids(dataset):
    return [batch["id"].numpy().tolist() for batch in dataset]


def encoded(value):
    if isinstance(value, dict):
        return {name: encoded(inner) for name, inner in value.items()}
    return list(map(encoded, value)) if isinstance(value, list) else value.encode() if isinstance(value, str) else value


@pytest.mark.parametrize("shuffle_seed", [None, 1])
def test_each_kind_of_column(tmp_path, shuffle_seed):
    tables.append(tmp_path / "t", range(200), 64).delete("id % 11 = 0")
    dataset = tensorlane.tensorflow.dataset(tmp_path / "t", 32, fill_nulls=True, shuffle_seed=shuffle_seed)
    read = sorted(rows(dataset), key=lambda row: row["id"])
    assert read == [encoded(tables.expected(id)) for id in range(200) if id % 11]
    assert len(dataset) == 6
    assert dataset.element_spec["vector"] == tf.TensorSpec([None, 2], tf.float32)
    assert dataset.element_spec["frames"] == tf.RaggedTensorSpec([None, None, 2], tf.float32, 1)
    assert dataset.element_spec["point"]["x"] == tf.TensorSpec([None], tf.int16)


def test_each_pass_is_an_epoch_and_a_run_resumes(tmp_path):
    def dataset(**options):
        return tensorlane.tensorflow.dataset(tmp_path, 10, shuffle_seed=3, **options)

    tables.numbers(tmp_path, 95)
    whole = ids(dataset().repeat(3))
    assert whole[:10] != whole[10:20]
    rest = dataset(epoch=1, start_batch=4)
    next(iter(rest))
    assert (len(rest), ids(rest.concatenate(dataset(epoch=2)))) == (6, whole[14:])
    with pytest.raises(ValueError, match="an epoch has 10"):
        dataset(start_batch=11)


@pytest.mark.parametrize("shuffle_seed", [None, 3])
def test_large_columns_across_fragments(tmp_path, shuffle_seed):
    import lance
    import numpy as np
    import pyarrow as pa

    values = np.arange(700 * 1001, dtype=np.int32).reshape(700, 1001)
    lists = [values[id, : 900 + id % 100] for id in range(700)]
    small = {f"c{number}": range(700) for number in range(9)}
    table = pa.table(
        {"id": range(700), **small, "v": pa.FixedSizeListArray.from_arrays(values.ravel(), 1001), "l": lists}
    )
    lance.write_dataset(table, tmp_path / "t", max_rows_per_file=230).delete("id % 9 = 0")
    read = rows(tensorlane.tensorflow.dataset(tmp_path / "t", 51, shuffle_seed=shuffle_seed))
    assert sorted(read, key=lambda row: row["id"]) == [row for row in table.to_pylist() if row["id"] % 9]


def test_a_late_null_names_its_column(tmp_path):
    tables.lance.write_dataset(tables.pa.table({"label": [1, None] + [1] * 200}), tmp_path)
    with pytest.raises(tf.errors.InvalidArgumentError, match="'label' holds a null"):
        list(tensorlane.tensorflow.dataset(tmp_path, 1))
    assert rows(tensorlane.tensorflow.dataset(tmp_path, fill_nulls={"label": -1}))[1] == {"label": -1}


@pytest.mark.parametrize("file_format", ["2.0", "2.1"])
def test_the_types_that_spark_writes(spark, tmp_path, file_format):
    columns = {
        "a.b": ("true", True, False),
        "half": ("array(0.5F, 2F)", [0.5, 2], [0, 0]),
        "brain": ("array(0.5F, 2F)", [0.5, 2], [0, 0]),
        "image": ("array(1, 2, 3, 255)", [[1, 2], [3, 255]], [[0, 0], [0, 0]]),
        "day": ("DATE '1970-01-03'", 2, 0),
        "time": ("TIMESTAMP '1970-01-01 00:00:01'", 1_000_000, 0),
        "price": ("12.34BD", 12.34, 0),
        "pairs": ("map('k', 1)", {"key": [b"k"], "value": [1]}, {"key": [], "value": []}),
        "nothing": ("null", False, False),
        "video": ("binary('frames')", b"frames", b"?"),
    }
    selected = [f"if(id = 0, {sql}, null) AS `{name}`" for name, (sql, _, _) in columns.items()]
    vectors = "half:2:float16,brain:2:bfloat16,image:2x2:uint8"
    writer = spark.range(0, 2, 1, 1).selectExpr(*selected).write.format("lance")
    writer.options(vectorColumns=vectors, blobColumns="video", file_format_version=file_format).save(str(tmp_path))

    fill = dict.fromkeys(columns, 0) | {"pairs.key": "", "video": b"?"}
    dataset = tensorlane.tensorflow.dataset(tmp_path, fill_nulls=fill)
    assert rows(dataset) == [{name: column[row] for name, column in columns.items()} for row in (1, 2)]
    assert len(rows(tensorlane.tensorflow.dataset(tmp_path, columns=["a.b"], filter="`a.b`"))) == 1
    assert [dataset.element_spec[name].dtype for name in ("half", "brain", "image")] == [tf.half, tf.float32, tf.uint8]


def test_what_pylance_would_misread_is_refused(spark, tmp_path):
    spark.range(2).write.format("lance").option("file_format_version", "2.2").save(str(tmp_path / "new"))
    with pytest.raises(ValueError, match="file_format_version=2.1"):
        tensorlane.tensorflow.dataset(tmp_path / "new")

    spark.range(2).write.format("lance").save(str(tmp_path / "t"))
    spark.range(2).write.format("lance").mode("append").save(str(tmp_path / "t"))
    table = tensorlane.LanceTable.for_path(spark, tmp_path / "t")
    table.create_branch("dev", 1)
    spark.range(7, 8).write.format("lance").option("branch", "dev").mode("append").save(str(tmp_path / "t"))
    table.branch("dev").create_tag("tip")
    with pytest.raises(ValueError, match="on a branch"):
        tensorlane.tensorflow.dataset(tmp_path / "t", version="tip")


def test_json_and_dictionaries_are_text(tmp_path):
    pa = tables.pa
    table = pa.table(
        {"json": pa.array(['{"a":1}', None], pa.json_()), "kind": pa.array(["x", "y"]).dictionary_encode()}
    )
    tables.lance.write_dataset(table, tmp_path)
    read = rows(tensorlane.tensorflow.dataset(tmp_path, fill_nulls=True))
    assert read == [{"json": b'{"a":1}', "kind": b"x"}, {"json": b"", "kind": b"y"}]


@pytest.mark.parametrize("compression", ["none", "gzip", "zlib", "zstd", "bzip2", "snappy", "lz4"])
def test_an_export_of_any_compression(spark, tmp_path, compression):
    columns = [
        "id",
        "array_repeat(id, int(id)) AS items",
        "array(1F, id) AS v",
        "if(id = 1, null, repeat(id, 300000)) AS s",
    ]
    export = spark.range(0, 4, 1, 2).selectExpr(*columns).write.format("tfrecord").option("compression", compression)
    export.save(str(tmp_path / "t"))
    dataset = tensorlane.tensorflow.tfrecord_dataset(tmp_path / "t", 3, fill_nulls=True)
    expected = [{"id": id, "items": [id] * id, "v": [1, id], "s": b"%d" % id * (id != 1) * 300000} for id in range(4)]
    assert rows(dataset) == expected
    assert dataset.element_spec["v"] == tf.TensorSpec([None, 2], tf.float32)


def test_an_export_of_any_record_type(spark, tmp_path):
    def export(record_type, *columns):
        path = str(tmp_path / record_type)
        spark.range(2).selectExpr(*columns).write.format("tfrecord").option("recordType", record_type).save(path)
        return rows(tensorlane.tensorflow.tfrecord_dataset(path))

    steps = export("SequenceExample", "id AS a", "if(id = 0, null, array(array(id), array(2, 3))) AS `a#list`")
    assert steps == [{"a": 0, "a#list": []}, {"a": 1, "a#list": [[1], [2, 3]]}]
    assert export("ByteArray", "binary(concat('raw', id))") == [{"byteArray": b"raw0"}, {"byteArray": b"raw1"}]


def test_an_exports_nested_and_rare_features(spark, tmp_path):
    columns = ["array(array(id), array()) boxes", "map('k', array(id)) m", "if(id = 99, 'x', null) rare"]
    spark.range(0, 100, 1, 1).selectExpr(*columns).write.format("tfrecord").save(str(tmp_path / "t"))
    read = rows(tensorlane.tensorflow.tfrecord_dataset(tmp_path / "t", fill_nulls=True, inference_bytes=1))
    assert read[99] == {"boxes": [[99], []], "m/key": [b"k"], "m/value": [[99]], "rare": b"x"}


def test_a_small_export_is_surveyed_whole(spark, tmp_path):
    odd = spark.range(0, 34, 1, 1).selectExpr("id", "if(id % 2 = 1, array(id), null) AS odd")
    odd.write.format("tfrecord").option("maxRecordsPerFile", 1).save(str(tmp_path / "t"))
    read = rows(tensorlane.tensorflow.tfrecord_dataset(tmp_path / "t", ragged=["odd"]))
    assert read == [{"id": id, "odd": [id] * (id % 2)} for id in range(34)]


def test_the_folders_of_an_export(spark, tmp_path):
    read = tensorlane.tensorflow.tfrecord_dataset
    days = spark.range(40).selectExpr("id", "id % 2 AS day", "if(id = 0, null, 'a/b') AS site")
    days.write.format("tfrecord").partitionBy("day", "site").save(str(tmp_path / "train"))
    shuffled = read(tmp_path / "train", shuffle_seed=1, fill_nulls={"site": "?"})
    expected = [{"id": id, "day": id % 2, "site": b"a/b" if id else b"?"} for id in range(40)]
    assert sorted(rows(shuffled), key=lambda row: row["id"]) == expected
    assert ids(shuffled) != ids(shuffled)

    with pytest.raises(ValueError, match="'site' holds a null"):
        read(tmp_path / "train")
    with pytest.raises(ValueError, match="no column 'label'"):
        read(tmp_path / "train", columns=["label"])
    with pytest.raises(ValueError, match="such as splits"):
        read(tmp_path)


@pytest.mark.parametrize("count", [2, 3000])
def test_random_lists_that_spark_writes(spark, tmp_path, count):
    dice = random.Random(count)

    def value(depth, nulls, empties):
        if dice.random() < nulls:
            return None
        if depth == 0:
            return dice.randrange(99)
        return [value(depth - 1, nulls, empties) for _ in range(dice.randint(1, 3) * (dice.random() > empties))]

    def filled(value, depth):
        return [filled(item, depth - 1) for item in value or []] if depth else value or 0

    shapes = list(itertools.product((1, 2, 3), (0, 0.3, 0.9), (0, 0.9)))
    written = [[id, *(value(*shape) for shape in shapes)] for id in range(count)]
    types = [f"c{n} {'ARRAY<' * depth}INT{'>' * depth}" for n, (depth, _, _) in enumerate(shapes)]
    spark.createDataFrame(written, ", ".join(["id INT", *types])).write.format("lance").save(str(tmp_path))

    read = rows(tensorlane.tensorflow.dataset(tmp_path, 1000, filter="id % 5 > 0", shuffle_seed=1, fill_nulls=True))
    depths = [0, *(depth for depth, _, _ in shapes)]
    assert sorted(list(row.values()) for row in read) == [
        list(map(filled, row, depths)) for row in written if row[0] % 5
    ]

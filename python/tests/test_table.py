from datetime import datetime, timezone

import numpy as np
import pytest

from tensorlane import LanceTable


def values(rows, column):
    return [row[0] for row in rows.select(column).collect()]


def items(spark, start, end):
    caption = "if(id = 3, \"it's a {dog}\", 'a cat') AS caption"
    return spark.range(start, end, 1, 1).selectExpr("id", caption, "array(float(id), 1F) AS embedding")


@pytest.fixture
def table(spark, tmp_path):
    path = tmp_path / "it's {my} `table` :p1 ${x}"
    items(spark, 0, 10).write.format("lance").option("vectorColumns", "embedding:2").save(str(path))
    items(spark, 10, 20).write.format("lance").mode("append").save(str(path))
    return LanceTable.for_path(spark, path)


def test_versions_and_maintenance(table):
    table.create_tag("first", 1)
    assert (
        table.optimize(sort_by=["caption", "id"], target_rows_per_fragment=np.int64(100)).first().fragments_added == 1
    )
    assert values(table.to_df(), "id")[-1] == 3
    assert table.restore("first").first().restored_version == 1
    assert values(table.history(2), "operation") == ["RESTORE", "OPTIMIZE"]
    assert (table.version(), table.to_df().count()) == (4, 10)
    assert table.restore(timestamp=datetime.now(timezone.utc)).first().restored_version == 4

    assert values(table.tags(), "name") == ["first"]
    assert table.vacuum(0, dry_run=True).first().versions_removed == table.vacuum(0).first().versions_removed > 0
    table.delete_tag("first")
    assert table.tags().count() == 0


def test_columns_on_a_branch(spark, table):
    table.create_branch("dev")
    dev = table.branch("dev")
    labels = dev.to_df().selectExpr("_rowaddr", "id % 2 AS label", "array(1F, 2F) AS extra")
    dev.add_columns(labels, vectorColumns="extra:2")
    fixes = spark.sql("SELECT 0L AS id, 7L AS label, 'unused' AS caption").cache()
    dev.update_columns(fixes, key="id", columns=["label"])

    assert [tuple(row) for row in dev.to_df().select("label", "caption").head(2)] == [(7, "a cat"), (1, "a cat")]
    assert table.to_df().columns == ["id", "caption", "embedding"]
    assert LanceTable.for_path(spark, dev.detail().first().location).to_df().columns == dev.to_df().columns
    assert fixes.storageLevel.useMemory
    assert spark.sql("SHOW VIEWS").count() == 0
    assert values(table.branches(), "name") == ["dev"]
    table.drop_branch("dev")
    with pytest.raises(Exception, match="no branch 'dev'"):
        table.branch("dev")


def test_indexes_and_searches(spark, table):
    table.create_index("embedding", "IVF_FLAT", name="near", num_partitions=1)
    table.create_index("caption", "INVERTED", stem=False)
    assert table.refresh_index("near").first().fragments_indexed == 0

    query = np.array([7.2, 1], np.float32)
    assert values(table.vector_search(query, 2), "id") == [7, 8]
    found = table.vector_search([7.2, 1], k=1, filter='caption = "it\'s a {dog}"', columns=("id",))
    assert (found.columns, values(found, "id")) == (["id", "_distance"], [3])
    assert values(table.search("dog') --", search_columns=["caption"]), "id") == [3]
    assert values(table.hybrid_search(query, "dog", 1), "id") == [3]

    queries = spark.sql("SELECT 1 AS id, array(4.1F, 1F) AS `my.{v}`")
    pairs = table.nearest_join(queries, "my.{v}", 2, columns=["id"], filter="id <> 5")
    assert pairs.columns == ["id", "my.{v}", "neighbor", "_distance"]
    assert sorted(tuple(row.neighbor) for row in pairs.collect()) == [(3,), (4,)]

    table.drop_index("near")
    assert values(table.indexes(), "index_type") == ["INVERTED"]


def test_a_name_stays_its_table_and_a_bare_path_is_a_path(spark):
    for namespace, end in (("a", 1), ("b", 2)):
        spark.sql(f"CREATE TABLE ml.default.{namespace} AS SELECT id, id AS day FROM range({end})")
    spark.range(3).write.format("lance").partitionBy("id").save("a")
    spark.sql("CREATE TABLE listed USING lance AS SELECT id FROM range(4)")
    listed = LanceTable.for_name(spark, "listed")
    spark.sql("USE ml.default")
    try:
        named = LanceTable.for_name(spark, "a")
        assert listed.detail().first().numRows == listed.to_df().count() == 4
        assert LanceTable.for_path(spark, "a").partitions().count() == 3
    finally:
        spark.sql("USE spark_catalog.default")
    assert named.to_df().count() == named.detail().first().numRows == 1


def test_a_mistake_is_named(spark, table, tmp_path):
    with pytest.raises(Exception, match="absent"):
        LanceTable.for_path(spark, tmp_path / "absent")
    with pytest.raises(Exception, match="retain_hour"):
        table.vacuum(retain_hour=0)
    with pytest.raises(TypeError, match="no option"):
        table.optimize(**{"a` => 1) --": 1})
    with pytest.raises(TypeError, match="nearest_join"):
        table.vector_search(np.zeros((2, 2)))
    assert table.version() == 2

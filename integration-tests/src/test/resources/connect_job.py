"""A job over Spark Connect, on a server of its own. Takes the jar and a folder."""

import os
import sys

from pyspark.sql import SparkSession

jar, folder = sys.argv[1:]
os.chdir(folder)
spark = (
    SparkSession.builder.remote("local[2]")
    .config("spark.connect.grpc.binding.address", "127.0.0.1")
    .config("spark.ui.enabled", "false")
    .config("spark.jars", jar)
    .config("spark.sql.shuffle.partitions", "2")
    .config("spark.sql.extensions", "io.tensorlane.connector.lance.LanceExtension")
    .config("spark.sql.catalog.ml", "io.tensorlane.connector.lance.LanceCatalog")
    .config("spark.sql.catalog.ml.root", os.path.join(folder, "root"))
    .getOrCreate()
)


def column(statement, name):
    return [row[name] for row in spark.sql(statement).collect()]


def days(start, end):
    return spark.range(start, end, 1, 1).selectExpr("id", "id % 2 AS day")


spark.sql("CREATE NAMESPACE ml.db")
days(0, 4).write.format("lance").partitionBy("day").saveAsTable("ml.db.events")
spark.conf.set("spark.sql.sources.partitionOverwriteMode", "dynamic")
days(5, 6).write.mode("overwrite").saveAsTable("ml.db.events")
days(6, 9).selectExpr("*", "1 AS label").write.mode("append").option("mergeSchema", True).saveAsTable("ml.db.events")
days(0, 0).selectExpr("*", "1 AS late").writeTo("ml.db.events").option("mergeSchema", "true").append()
print("tables", [table.name for table in spark.catalog.listTables("ml.db")])
print("partitions", column("SHOW PARTITIONS ml.db.events", "partition"))

spark.sql("DELETE FROM ml.db.events WHERE id = 0")
report = spark.sql("OPTIMIZE ml.db.events")
print("optimized", report.first().fragments_removed, report.first().fragments_removed)
print("history", column("DESCRIBE HISTORY ml.db.events", "operation"))
print("columns", spark.table("ml.db.events").columns)

spark.sql("ALTER TABLE ml.db.events CREATE BRANCH dev")
spark.sql("DELETE FROM ml.db.events.branch_dev WHERE id = 2")
print("branch", spark.table("ml.db.events.branch_dev").count(), "main", spark.table("ml.db.events").count())
spark.sql("CALL ml.system.create_tag(:table, :tag, 1)", args={"table": "db.events", "tag": "first"}).collect()
print("tags", column("SHOW TAGS FROM ml.db.events", "name"))
spark.stop()

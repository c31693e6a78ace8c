"""Reads TFRecord shards, computes a feature in Python, and stores the rows as a Lance table.

spark-submit --jars tensorlane-spark4_2.13-0.1.0.jar add_feature.py SHARDS TABLE
"""

import math
import sys

from pyspark.sql import SparkSession
from pyspark.sql import functions as F


def norm(vector: list[float]) -> float:
    return math.hypot(*vector)


def main(shards: str, table: str) -> None:
    spark = SparkSession.builder.appName("add_feature").getOrCreate()
    try:
        rows = spark.read.format("tfrecord").load(shards)
        rows = rows.withColumn("norm", F.udf(norm, "double")("embedding"))
        rows.write.format("lance").option("vectorColumns", "embedding:8").save(table)

        stored = spark.read.format("lance").load(table)
        stored.select("id", F.udf(math.sqrt, "double")("norm").alias("root")).show(3)
        print("positive rows:", stored.where("label = 1").count())
    finally:
        spark.stop()


if __name__ == "__main__":
    main(*sys.argv[1:])

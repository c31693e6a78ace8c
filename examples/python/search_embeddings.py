"""Indexes a table of embeddings, searches it, and finds the neighbours of many rows at once.

With the package tensorlane installed: spark-submit search_embeddings.py SHARDS TABLE
"""

import sys

from pyspark.sql import SparkSession

import tensorlane


def main(shards: str, path: str) -> None:
    spark = tensorlane.configure(SparkSession.builder.appName("search_embeddings")).getOrCreate()
    try:
        rows = spark.read.format("tfrecord").load(shards)
        rows.write.format("lance").option("vectorColumns", "embedding:8").save(path)

        table = tensorlane.LanceTable.for_path(spark, path)
        table.create_index("embedding", "IVF_FLAT", distance_type="cosine")

        items = table.to_df().select("id", "embedding")
        example = items.where("id = 7").collect()[0].embedding
        table.vector_search(example, 3, filter="label = 1", columns=["id", "label"]).show()

        pairs = table.nearest_join(items, "embedding", 2, columns=["id"])
        print("rows with another as a neighbour:", pairs.where("id != neighbor.id").count())
    finally:
        spark.stop()


if __name__ == "__main__":
    main(*sys.argv[1:])

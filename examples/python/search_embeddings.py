"""Indexes a table of embeddings, searches it in SQL, and finds the neighbours of many rows at once.

spark-submit --jars tensorlane-spark4_2.13-0.1.0.jar search_embeddings.py SHARDS TABLE
"""

import sys
from typing import Any

from pyspark.sql import DataFrame, SparkSession

SIMILAR_POSITIVES = """
SELECT id, label, _distance FROM vector_search(
  table => :table, vector_column => 'embedding', num_results => 3, filter => 'label = 1',
  query_vector => (SELECT embedding FROM items WHERE id = :id))
"""


def main(shards: str, path: str) -> None:
    spark = SparkSession.builder.appName("search_embeddings").getOrCreate()
    try:
        rows = spark.read.format("tfrecord").load(shards)
        rows.write.format("lance").option("vectorColumns", "embedding:8").save(path)

        jvm: Any = spark._jvm
        table = jvm.io.tensorlane.api.LanceTable.forPath(spark._jsparkSession, path)
        table.createIndex("embedding", "IVF_FLAT", {"distance_type": "cosine"})

        items = spark.read.format("lance").load(path)
        items.createOrReplaceTempView("items")
        spark.sql(SIMILAR_POSITIVES, {"table": path, "id": 7}).show()

        search = table.vectorSearch("embedding").numResults(2).select(["id"])
        pairs = DataFrame(search.nearestJoin(items.select("id", "embedding")._jdf, "embedding"), spark)
        print("rows with another as a neighbour:", pairs.where("id != neighbor.id").count())
    finally:
        spark.stop()


if __name__ == "__main__":
    main(*sys.argv[1:])

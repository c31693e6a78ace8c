package example

import org.apache.spark.sql.SparkSession
import org.apache.spark.sql.functions.col

/** Writes the positive rows of a Lance table's first version as gzipped TFRecord shards. */
object ExportPositives {

  /** Takes the table and the folder to write. */
  def main(args: Array[String]): Unit = {
    val table: String = args(0)
    val shards: String = args(1)
    val spark: SparkSession = SparkSession.builder().appName("ExportPositives").getOrCreate()
    try {
      spark.read
        .format("lance")
        .option("version", 1L)
        .load(table)
        .where(col("label") === 1)
        .select("id", "clicked_items", "embedding")
        .write
        .format("tfrecord")
        .option("compression", "gzip")
        .save(shards)
      println(s"rows exported: ${spark.read.format("tfrecord").load(shards).count()}")
    } finally {
      spark.stop()
    }
  }
}

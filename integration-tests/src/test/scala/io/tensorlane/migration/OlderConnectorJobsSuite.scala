package io.tensorlane.migration

import java.io.File
import java.nio.file.Files

import org.apache.hadoop.fs.FileUtil
import org.apache.spark.ml.linalg.{SQLDataTypes, Vectors}
import org.apache.spark.sql.{DataFrame, Row, SaveMode, SparkSession}
import org.apache.spark.sql.types._
import org.scalatest.BeforeAndAfterAll
import org.scalatest.funsuite.AnyFunSuite

/** Jobs in the style of spark-tfrecord ("tfrecord") and spark-tensorflow-connector ("tfrecords"). */
class OlderConnectorJobsSuite extends AnyFunSuite with BeforeAndAfterAll {
  private val root = Files.createTempDirectory("older-jobs")
  private lazy val spark = SparkSession
    .builder()
    .master("local[2]")
    .config("spark.ui.enabled", "false")
    .config("spark.sql.shuffle.partitions", "2")
    .getOrCreate()

  private val ratingSchema = StructType.fromDDL(
    "user int, item bigint, stars float, weight double, price decimal(10,2), title string, " +
      "genres array<string>, history array<int>, scores array<double>")
  private val ratings = Seq(
    Row(1, 10L, 4.5f, 0.25, new java.math.BigDecimal("9.99"), "Metropolis", Seq("silent"), Seq(3, 4), Seq(0.5, 1.0)),
    Row(2, 1L << 40, 1.0f, 2.0, new java.math.BigDecimal("0.10"), "羅生門", Seq(), Seq(5), Seq(2.0)),
    Row(3, null, null, null, null, null, null, null, null))

  override def afterAll(): Unit = {
    spark.stop()
    assert(FileUtil.fullyDelete(root.toFile))
  }

  private def newPath(): String = Files.createTempDirectory(root, "job").resolve("out").toString

  private def frame(schema: StructType, rows: Seq[Row]): DataFrame =
    spark.createDataFrame(spark.sparkContext.parallelize(rows, 2), schema)

  private def dataFiles(path: String): Seq[String] = new File(path).list().toSeq.filter(_.startsWith("part-"))

  for (format <- Seq("tfrecord", "tfrecords")) {
    test(s"$format: Examples round-trip with a schema") {
      val path = newPath()
      frame(ratingSchema, ratings).write.format(format).option("recordType", "Example").save(path)

      val read = spark.read.format(format).option("recordType", "Example").schema(ratingSchema).load(path)
      assert(read.sort("user").collect().toSeq === ratings)
    }

    test(s"$format: a schema is inferred, and columns are selected by name") {
      val path = newPath()
      frame(ratingSchema, ratings).write.format(format).save(path)

      val read = spark.read.format(format).option("storedSchema", false).load(path + "/part-*").select("user", "stars", "history")
      assert(read.schema.map(_.dataType) === Seq(LongType, FloatType, ArrayType(LongType)))
      assert(read.where("user = 1").collect().toSeq === Seq(Row(1L, 4.5f, Seq(3L, 4L))))
    }

    test(s"$format: SequenceExamples round-trip") {
      val path = newPath()
      val schema = StructType.fromDDL("frames array<array<float>>, video bigint, words array<array<string>>")
      val videos = Seq(Row(Seq(Seq(1f, 2f), Seq(3f)), 7L, Seq(Seq("a", "b"), Seq("c"))))
      frame(schema, videos).write.format(format).option("recordType", "SequenceExample").save(path)

      assert(spark.read.format(format).option("recordType", "SequenceExample").load(path).collect().toSeq === videos)
    }

    test(s"$format: a Hadoop codec class compresses, and the read needs no option") {
      val path = newPath()
      frame(ratingSchema, ratings).write
        .format(format)
        .option("codec", "org.apache.hadoop.io.compress.GzipCodec")
        .save(path)

      assert(dataFiles(path).nonEmpty && dataFiles(path).forall(_.endsWith(".tfrecord.gz")))
      assert(spark.read.format(format).schema(ratingSchema).load(path).sort("user").collect().toSeq === ratings)
    }

    test(s"$format: save modes") {
      val path = newPath()
      def countAfter(mode: SaveMode): Long = {
        frame(ratingSchema, ratings).write.format(format).option("codec", "").mode(mode).save(path)
        spark.read.format(format).load(path).count()
      }

      val modes = Seq(SaveMode.ErrorIfExists, SaveMode.Append, SaveMode.Ignore, SaveMode.Overwrite)
      assert(modes.map(countAfter) === Seq(3L, 6L, 6L, 3L))
    }
  }

  test("tfrecord: partitionBy makes folders that read back as a column") {
    val path = newPath()
    frame(ratingSchema, ratings).write.partitionBy("user").format("tfrecord").save(path)

    assert(dataFiles(path + "/user=2").size === 1)
    assert(spark.read.format("tfrecord").load(path).where("user = 2").select("title").first() === Row("羅生門"))
  }

  test("tfrecord: ByteArray records are the column byteArray") {
    import spark.implicits._
    val path = newPath()
    val payload = Array[Byte](-1, 0, 42)
    Seq(payload).toDF("serialized").write.format("tfrecord").option("recordType", "ByteArray").save(path)

    val read = spark.read.format("tfrecord").option("recordType", "ByteArray").load(path)
    assert(read.first().getAs[Array[Byte]]("byteArray") === payload)
  }

  test("tfrecord: an unknown recordType is an IllegalArgumentException") {
    val path = newPath()
    frame(ratingSchema, ratings).write.format("tfrecord").save(path)

    assertThrows[IllegalArgumentException](spark.read.format("tfrecord").option("recordType", "Ex").load(path))
  }

  test("tfrecords: vectors and booleans round-trip with writeLocality=distributed") {
    val path = newPath()
    val schema = new StructType().add("clicked", BooleanType).add("features", SQLDataTypes.VectorType)
    val samples = Seq(Row(true, Vectors.dense(1.0, 0.5)))
    frame(schema, samples).write.format("tfrecords").option("writeLocality", "distributed").save(path)

    assert(spark.read.format("tfrecords").schema(schema).load(path).collect().toSeq === samples)
  }

  test("tfrecords: writeLocality=local is refused with a reason") {
    val refusal = intercept[IllegalArgumentException] {
      frame(ratingSchema, ratings).write.format("tfrecords").option("writeLocality", "local").save(newPath())
    }
    assert(refusal.getMessage.contains("shared file system"))
  }
}

package io.tensorlane.connector.interop;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileStatus;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.execution.datasources.FileFormat;
import org.apache.spark.sql.execution.datasources.PartitionedFile;
import org.apache.spark.sql.sources.Filter;
import org.apache.spark.sql.types.StructType;
import scala.Function1;
import scala.Option;

/** {@link FileFormat} in Java's types. */
@SuppressWarnings("MissingOverride")
public abstract class JavaFileFormat implements FileFormat {
  protected JavaFileFormat() {}

  protected abstract Optional<StructType> infer(
      SparkSession session, Map<String, String> options, List<FileStatus> files);

  /** Its rows must be {@code UnsafeRow}s. */
  protected abstract Function1<PartitionedFile, scala.collection.Iterator<InternalRow>> reader(
      SparkSession session,
      StructType dataSchema,
      StructType requiredSchema,
      Map<String, String> options,
      Configuration hadoop);

  public final Option<StructType> inferSchema(
      SparkSession session,
      scala.collection.immutable.Map<String, String> options,
      scala.collection.Seq<FileStatus> files) {
    return ScalaCollections.toOption(
        infer(session, ScalaCollections.toJavaMap(options), ScalaCollections.toList(files)));
  }

  public final Option<StructType> inferSchema(
      SparkSession session,
      scala.collection.immutable.Map<String, String> options,
      scala.collection.immutable.Seq<FileStatus> files) {
    return inferSchema(session, options, (scala.collection.Seq<FileStatus>) files);
  }

  public final Function1<PartitionedFile, scala.collection.Iterator<InternalRow>> buildReader(
      SparkSession session,
      StructType dataSchema,
      StructType partitionSchema,
      StructType requiredSchema,
      scala.collection.Seq<Filter> filters,
      scala.collection.immutable.Map<String, String> options,
      Configuration hadoop) {
    return reader(session, dataSchema, requiredSchema, ScalaCollections.toJavaMap(options), hadoop);
  }

  public final Function1<PartitionedFile, scala.collection.Iterator<InternalRow>> buildReader(
      SparkSession session,
      StructType dataSchema,
      StructType partitionSchema,
      StructType requiredSchema,
      scala.collection.immutable.Seq<Filter> filters,
      scala.collection.immutable.Map<String, String> options,
      Configuration hadoop) {
    return reader(session, dataSchema, requiredSchema, ScalaCollections.toJavaMap(options), hadoop);
  }

  /** Spark's own copies each row field by field, even if it has no partition values to add. */
  public final Function1<PartitionedFile, scala.collection.Iterator<InternalRow>>
      buildReaderWithPartitionValues(
          SparkSession session,
          StructType dataSchema,
          StructType partitionSchema,
          StructType requiredSchema,
          scala.collection.Seq<Filter> filters,
          scala.collection.immutable.Map<String, String> options,
          Configuration hadoop) {
    return partitionSchema.isEmpty()
        ? reader(session, dataSchema, requiredSchema, ScalaCollections.toJavaMap(options), hadoop)
        : FileFormat.super.buildReaderWithPartitionValues(
            session,
            dataSchema,
            partitionSchema,
            requiredSchema,
            filters.toList(),
            options,
            hadoop);
  }

  public final Function1<PartitionedFile, scala.collection.Iterator<InternalRow>>
      buildReaderWithPartitionValues(
          SparkSession session,
          StructType dataSchema,
          StructType partitionSchema,
          StructType requiredSchema,
          scala.collection.immutable.Seq<Filter> filters,
          scala.collection.immutable.Map<String, String> options,
          Configuration hadoop) {
    return buildReaderWithPartitionValues(
        session,
        dataSchema,
        partitionSchema,
        requiredSchema,
        (scala.collection.Seq<Filter>) filters,
        options,
        hadoop);
  }
}

package io.tensorlane.connector.interop;

import java.util.List;
import java.util.Optional;
import org.apache.hadoop.fs.FileStatus;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.execution.datasources.v2.FileTable;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.util.CaseInsensitiveStringMap;
import scala.Option;

/** {@link FileTable} in Java's types. */
@SuppressWarnings("MissingOverride")
public abstract class JavaFileTable extends FileTable {
  protected JavaFileTable(
      SparkSession session,
      CaseInsensitiveStringMap options,
      List<String> paths,
      Optional<StructType> schema) {
    super(session, options, ScalaCollections.toSeq(paths), ScalaCollections.toOption(schema));
  }

  protected abstract Optional<StructType> infer(List<FileStatus> files);

  public final Option<StructType> inferSchema(scala.collection.Seq<FileStatus> files) {
    return ScalaCollections.toOption(infer(ScalaCollections.toList(files)));
  }

  public final Option<StructType> inferSchema(scala.collection.immutable.Seq<FileStatus> files) {
    return inferSchema((scala.collection.Seq<FileStatus>) files);
  }
}

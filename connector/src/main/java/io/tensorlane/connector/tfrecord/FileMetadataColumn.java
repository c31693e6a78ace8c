package io.tensorlane.connector.tfrecord;

import java.net.URI;
import java.util.concurrent.TimeUnit;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.connector.catalog.MetadataColumn;
import org.apache.spark.sql.execution.datasources.PartitionedFile;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.unsafe.types.UTF8String;

/** The hidden column {@code _metadata}, with the fields and values of Spark's own file sources. */
final class FileMetadataColumn implements MetadataColumn {
  static final String NAME = "_metadata";
  static final StructType TYPE =
      new StructType()
          .add("file_path", DataTypes.StringType, false)
          .add("file_name", DataTypes.StringType, false)
          .add("file_size", DataTypes.LongType, false)
          .add("file_block_start", DataTypes.LongType, false)
          .add("file_block_length", DataTypes.LongType, false)
          .add("file_modification_time", DataTypes.TimestampType, false);

  static InternalRow valueFor(PartitionedFile file) {
    // Going through the path's text spells a local file as file:/..., not file:///...
    URI uri = new Path(file.toPath().toString()).toUri();
    String path = uri.getRawPath();
    return new GenericInternalRow(
        new Object[] {
          UTF8String.fromString(uri.toString()),
          UTF8String.fromString(path.substring(path.lastIndexOf('/') + 1)),
          file.fileSize(),
          file.start(),
          file.length(),
          TimeUnit.MILLISECONDS.toMicros(file.modificationTime())
        });
  }

  @Override
  public String name() {
    return NAME;
  }

  @Override
  public DataType dataType() {
    return TYPE;
  }

  @Override
  public boolean isNullable() {
    return false;
  }
}

package io.tensorlane.connector.tfrecord;

import io.tensorlane.serializer.example.RecordSerializer;
import io.tensorlane.serializer.framing.RecordWriter;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.mapreduce.TaskAttemptContext;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.execution.datasources.OutputWriter;
import org.apache.spark.sql.execution.datasources.OutputWriterFactory;
import org.apache.spark.sql.types.StructType;

/** Writes one file. Spark's committer decides where it lies and when it counts. */
final class TfRecordOutputWriter extends OutputWriter {
  private final String path;
  private final RecordSerializer serializer;
  private final RecordWriter records;

  static final class Factory extends OutputWriterFactory {
    private static final long serialVersionUID = 1L;

    private final WriteOptions options;

    Factory(WriteOptions options) {
      this.options = options;
    }

    @Override
    public String getFileExtension(TaskAttemptContext context) {
      return ".tfrecord" + options.codec().suffix();
    }

    @Override
    public OutputWriter newInstance(
        String path, StructType dataSchema, TaskAttemptContext context) {
      try {
        return new TfRecordOutputWriter(
            path, options.newSerializer(dataSchema), options.codec(), context.getConfiguration());
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }
  }

  private TfRecordOutputWriter(
      String path, RecordSerializer serializer, OutputCodec codec, Configuration hadoop)
      throws IOException {
    this.path = path;
    this.serializer = serializer;
    Path target = new Path(path);
    OutputStream file =
        QuickLocalFileSystem.replacing(HadoopFile.fileSystem(target, hadoop))
            .create(target, /* overwrite= */ false);
    try {
      records = new RecordWriter(codec.compress(file, hadoop));
    } catch (IOException | RuntimeException e) {
      try (file) {
        throw e;
      }
    }
  }

  @Override
  public void write(InternalRow row) {
    try {
      serializer.write(row, records);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Override
  public void close() {
    try {
      records.close();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Override
  public String path() {
    return path;
  }
}

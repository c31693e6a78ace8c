package io.tensorlane.connector.tfrecord;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tensorlane.serializer.example.RecordSerializer;
import io.tensorlane.serializer.framing.RecordWriter;
import java.io.BufferedWriter;
import java.io.IOException;
import java.io.OutputStream;
import java.io.OutputStreamWriter;
import java.io.UncheckedIOException;
import java.io.Writer;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.mapreduce.TaskAttemptContext;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.execution.datasources.OutputWriter;
import org.apache.spark.sql.execution.datasources.OutputWriterFactory;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/** Writes one file. Spark's committer decides where it lies and when it counts. */
final class TfRecordOutputWriter extends OutputWriter {
  static final String INDEX_SUFFIX = ".idx";

  private final String path;
  private final RecordSerializer serializer;
  private final RecordWriter records;

  /** DALI's: a line for each record, with the offset and the size of its frame. */
  private final @Nullable Writer index;

  static final class Factory extends OutputWriterFactory {
    private static final long serialVersionUID = 1L;

    private final WriteOptions options;

    private final String mark;

    /** The mark ties each file to the schema that the job leaves. */
    Factory(WriteOptions options, String mark) {
      this.options = options;
      this.mark = mark;
    }

    @Override
    public String getFileExtension(TaskAttemptContext context) {
      return mark + ".tfrecord" + options.codec().suffix();
    }

    @Override
    public OutputWriter newInstance(
        String path, StructType dataSchema, TaskAttemptContext context) {
      try {
        return new TfRecordOutputWriter(
            path, options.newSerializer(dataSchema), options, context.getConfiguration());
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }
  }

  TfRecordOutputWriter(
      String path, RecordSerializer serializer, WriteOptions options, Configuration hadoop)
      throws IOException {
    this.path = path;
    this.serializer = serializer;
    Path target = new Path(path);
    FileSystem files = QuickLocalFileSystem.replacing(HadoopFile.fileSystem(target, hadoop));
    OutputStream file = files.create(target, /* overwrite= */ false);
    try {
      records = new RecordWriter(options.codec().compress(file, hadoop));
      index =
          options.daliIndex()
              ? new BufferedWriter(
                  new OutputStreamWriter(files.create(target.suffix(INDEX_SUFFIX)), UTF_8))
              : null;
    } catch (IOException | RuntimeException e) {
      try (file) {
        throw e;
      }
    }
  }

  @Override
  public void write(InternalRow row) {
    try {
      long start = records.position();
      serializer.write(row, records);
      if (index != null) {
        index.write(start + " " + (records.position() - start) + "\n");
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Override
  public void close() {
    try (index) {
      records.close();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Of all frames so far, before compression. */
  long bytes() {
    return records.position();
  }

  @Override
  public String path() {
    return path;
  }
}

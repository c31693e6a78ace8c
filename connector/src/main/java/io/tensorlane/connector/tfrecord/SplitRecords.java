package io.tensorlane.connector.tfrecord;

import io.tensorlane.deserializer.example.RecordSelector;
import io.tensorlane.deserializer.framing.DropListener;
import io.tensorlane.deserializer.framing.RecordFiles;
import io.tensorlane.deserializer.framing.RecordReader;
import io.tensorlane.deserializer.wire.RecordValidator;
import io.tensorlane.format.DataException;
import io.tensorlane.format.MalformedDataException;
import io.tensorlane.format.tfrecord.RecordType;
import java.io.Closeable;
import java.io.IOException;
import org.apache.hadoop.conf.Configuration;
import org.apache.spark.TaskContext;
import org.apache.spark.sql.catalyst.InternalRow;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The well-formed records of one split. Scans, streams and inference all read through this. */
final class SplitRecords implements Closeable {
  private static final Logger LOG = LoggerFactory.getLogger(SplitRecords.class);

  private final HadoopFile file;
  private final RecordReader reader;
  private final DropListener listener;
  private final @Nullable TaskContext task = TaskContext.get();
  private final @Nullable RecordValidator validator;

  SplitRecords(FileSplit split, ReadOptions options, Configuration hadoop, DropListener listener)
      throws IOException {
    this.listener = listener;
    boolean validates =
        options.framing().dropMalformed() && options.recordType() != RecordType.BYTE_ARRAY;
    validator = validates ? new RecordValidator(options.recordType()) : null;
    file = new HadoopFile(split.path(), split.fileLength(), hadoop);
    try {
      reader = new RecordFiles(options.framing(), listener).open(file, split.start(), split.end());
    } catch (IOException | RuntimeException e) {
      try (file) {
        throw e;
      }
    }
  }

  /** A listener for one split, which counts every drop and warns of the first. */
  static DropListener warnOnceAnd(Runnable count) {
    return new DropListener() {
      private boolean warned;

      @Override
      public void dropped(DataException fault) {
        count.run();
        if (!warned) {
          warned = true;
          LOG.warn(
              "Dropping malformed records (mode=DROPMALFORMED). The first is in {}",
              fault.getMessage());
        }
      }
    };
  }

  boolean next() throws IOException {
    while (reader.next()) {
      if (task != null) {
        // Spark looks for a cancellation only between rows, and many records may give none.
        task.killTaskIfInterrupted();
      }
      if (isWellFormed()) {
        return true;
      }
    }
    return false;
  }

  /** The reader, standing on the current record. */
  RecordReader current() {
    return reader;
  }

  @Nullable InternalRow decode(RecordSelector deserializer) {
    try {
      return deserializer.deserialize(reader.bytes(), reader.offset(), reader.length());
    } catch (DataException e) {
      throw reader.locate(e);
    }
  }

  /**
   * For a query that wants no more rows of this split. It may still take some from the next, so a
   * task that is about to succeed has to check where that one starts.
   */
  void leaveEarly() throws IOException {
    if (task != null && !task.isFailed() && !task.isInterrupted()) {
      reader.checkNextSplit();
    }
  }

  @Override
  public void close() throws IOException {
    try (file) {
      reader.close();
    }
  }

  private boolean isWellFormed() {
    if (validator != null) {
      try {
        validator.check(reader.bytes(), reader.offset(), reader.length());
      } catch (MalformedDataException e) {
        listener.dropped(reader.locate(e));
        return false;
      }
    }
    return true;
  }
}

package io.tensorlane.connector.tfrecord;

import java.io.Serializable;
import java.net.URI;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.execution.datasources.PartitionedFile;

/** A byte range of a file. It is a class because Spark's Kryo cannot serialize a record. */
final class FileSplit implements Serializable {
  private static final long serialVersionUID = 1L;

  private final String uri;
  private final long start;
  private final long end;
  private final long fileLength;

  FileSplit(Path path, long start, long end, long fileLength) {
    this.uri = path.toUri().toString();
    this.start = start;
    this.end = end;
    this.fileLength = fileLength;
  }

  /** The size is optional in Spark's class, and taking an unset one for real would give no rows. */
  static FileSplit of(PartitionedFile file) {
    long end = file.start() + file.length();
    return new FileSplit(file.toPath(), file.start(), end, Math.max(end, file.fileSize()));
  }

  Path path() {
    return new Path(URI.create(uri));
  }

  long start() {
    return start;
  }

  long end() {
    return end;
  }

  long fileLength() {
    return fileLength;
  }
}

package io.tensorlane.connector.tfrecord;

import java.io.FileNotFoundException;
import org.apache.hadoop.security.AccessControlException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Spark's {@code ignoreMissingFiles} and {@code ignoreCorruptFiles}, as its own readers apply them.
 */
final class IgnoredFiles {
  private static final Logger LOG = LoggerFactory.getLogger(IgnoredFiles.class);

  private IgnoredFiles() {}

  /** Whether the rest of the file is to be skipped after this failure. If so, it is logged. */
  static boolean skips(Exception failure, FileSplit split, ReadOptions options) {
    boolean notTheFilesFault =
        failure instanceof AccessControlException
            || failure.getClass().getSimpleName().equals("BlockMissingException");
    boolean skipped =
        failure instanceof FileNotFoundException
            ? options.ignoreMissingFiles()
            : options.ignoreCorruptFiles() && !notTheFilesFault;
    if (skipped) {
      LOG.warn("Skipping the rest of {}: {}", split.path(), failure.toString());
    }
    return skipped;
  }
}

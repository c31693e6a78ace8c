package io.tensorlane.connector.lance.sdk;

import io.tensorlane.connector.lance.store.TableLocation;
import io.tensorlane.format.UsageException;
import org.lance.Dataset;

/** The SDK's commit ignores the writer flags that it does not know, and then clears them. */
final class WriterFeatures {
  /**
   * Deletion files, stable row ids, the old mark of format 2, table configuration, base paths, and
   * commits without a transaction file.
   */
  private static final long KNOWN = 0b11_1111;

  private WriterFeatures() {}

  static void requireKnown(TableLocation table, Dataset version) {
    long unknown =
        ManifestFile.read(table, version.version()).map(ManifestFile::writerFlags).orElse(0L)
            & ~KNOWN;
    if (unknown != 0) {
      throw new UsageException(
          "Version %d of the Lance table %s uses a feature of a later Lance (writer flags %s), which a change could damage. It can only be read."
              .formatted(version.version(), table, Long.toUnsignedString(unknown)));
    }
  }
}

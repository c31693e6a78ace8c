package io.tensorlane.lance.datafile;

import io.tensorlane.lance.OpenVersion;
import io.tensorlane.lance.datafile.FileMessages.Manifest;
import io.tensorlane.lance.storage.StoredFile;
import io.tensorlane.lance.storage.TableFolder;
import java.io.IOException;
import java.time.Instant;
import java.util.List;
import java.util.Optional;

/** Reads what a version's manifest holds and the SDK does not tell. */
public final class ManifestFile {
  private static final int FOOTER_BYTES = 16;

  private ManifestFile() {}

  public static Manifest read(OpenVersion version, TableFolder folder) {
    return find(version, folder).orElseThrow(version.version()::gone);
  }

  /** Empty if the version was cleaned up, or the table replaced, since it was opened. */
  public static Optional<Manifest> find(OpenVersion version, TableFolder folder) {
    return version.cached(
        Manifest.class,
        () ->
            version
                .table()
                .call(
                    "read the manifest of version %d of".formatted(version.number()),
                    () -> parse(version.number(), folder))
                .filter(manifest -> timeOf(manifest).equals(version.version().committedAt())));
  }

  private static Optional<Manifest> parse(long number, TableFolder folder) throws IOException {
    // The newer names count down from 2^64 - 1.
    for (String name : List.of(Long.toUnsignedString(-1 - number), Long.toString(number))) {
      String path = "_versions/" + name + ".manifest";
      if (folder.kindOf(path) == TableFolder.Kind.FILE) {
        try (StoredFile file = folder.open(path)) {
          long start = new Extent(file.size() - FOOTER_BYTES, Long.BYTES).read(file).getLong();
          int length = new Extent(start, Integer.BYTES).read(file).getInt();
          return Optional.of(
              Manifest.parseFrom(new Extent(start + Integer.BYTES, length).read(file)));
        }
      }
    }
    return Optional.empty();
  }

  private static Instant timeOf(Manifest manifest) {
    return Instant.ofEpochSecond(
        manifest.getCommittedAt().getSeconds(), manifest.getCommittedAt().getNanos());
  }
}

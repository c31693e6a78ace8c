package io.tensorlane.lance.datafile;

import io.tensorlane.format.MalformedDataException;
import io.tensorlane.lance.TableHandle;
import io.tensorlane.lance.storage.StoredFile;
import java.io.FileNotFoundException;
import java.nio.file.NoSuchFileException;
import java.util.Optional;
import org.lance.FragmentMetadata;

/**
 * Keeps a {@link Checksum} for each data and deletion file that the connector writes, in a folder
 * that no other client looks at. It is written after its file and before the commit.
 */
public final class Checksums {
  public static final String FOLDER = "_checksums";
  private static final String SUFFIX = ".crc32c";

  private Checksums() {}

  /** Reads the file back, since only Lance has seen its bytes. */
  public static void record(TableHandle table, String path, long metadataStart) {
    table
        .folder()
        .ifPresent(
            folder ->
                table.run(
                    "record the checksum of " + path + " in",
                    () -> {
                      try (StoredFile file = folder.open(path)) {
                        folder.write(pathFor(path), Checksum.of(file, metadataStart).toBytes());
                      }
                    }));
  }

  /** For a fragment whose deletion file was just written. */
  public static void recordDeletions(TableHandle table, FragmentMetadata fragment) {
    FragmentFiles.deletionsOf(fragment).ifPresent(path -> record(table, path, 0));
  }

  /** Reads all of a file and throws if it has changed. Gives false if it has no checksum. */
  public static boolean verify(TableHandle table, String path) {
    return find(table, path)
        .map(
            checksum ->
                FragmentFiles.read(
                    table,
                    path,
                    file -> {
                      checksum.verify(file);
                      return true;
                    }))
        .orElse(false);
  }

  /** Empty for another writer's file. */
  static Optional<Checksum> find(TableHandle table, String path) {
    return table
        .folder()
        .flatMap(
            folder ->
                table.call(
                    "read " + pathFor(path) + " of",
                    () -> {
                      try (StoredFile file = folder.open(pathFor(path))) {
                        return Optional.of(
                            Checksum.parse(file.from(0).readNBytes(Checksum.BYTES + 1)));
                      } catch (FileNotFoundException | NoSuchFileException absent) {
                        return Optional.empty();
                      } catch (MalformedDataException e) {
                        throw e.within(table + "/" + pathFor(path));
                      }
                    }));
  }

  /** Lance gives each file a random name. */
  static String pathFor(String path) {
    return FOLDER + "/" + path.substring(path.lastIndexOf('/') + 1) + SUFFIX;
  }
}

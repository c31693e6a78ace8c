package io.tensorlane.connector.lance.sdk;

import io.tensorlane.connector.lance.store.StoredFile;
import io.tensorlane.connector.lance.store.TableFolder;
import io.tensorlane.connector.lance.store.TableLocation;
import io.tensorlane.format.MalformedDataException;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.nio.file.NoSuchFileException;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.lance.FragmentMetadata;

/**
 * Keeps a {@link Checksum} for each data and deletion file that the connector writes, in a folder
 * that no other client looks at. It is written after its file and before the commit.
 */
final class Checksums {
  private static final String FOLDER = "_checksums";
  private static final String SUFFIX = ".crc32c";

  private Checksums() {}

  /** Reads the file back, since only Lance has seen its bytes. */
  static void record(TableLocation table, String path, long metadataStart) {
    TableFolder folder = table.folder().orElse(null);
    if (folder != null) {
      try (StoredFile file = folder.open(path)) {
        folder.write(pathFor(path), Checksum.of(file, metadataStart).toBytes());
      } catch (IOException e) {
        throw LanceException.of("record the checksum of " + path + " in", table, e);
      }
    }
  }

  /** For a fragment whose deletion file was just written. */
  static void recordDeletions(TableLocation table, FragmentMetadata fragment) {
    TableFiles.deletionsOf(fragment).ifPresent(path -> record(table, path, 0));
  }

  /** Empty for another writer's file. */
  static Optional<Checksum> find(TableLocation table, TableFolder folder, String path) {
    try (StoredFile file = folder.open(pathFor(path))) {
      return Optional.of(Checksum.parse(file.from(0).readNBytes(Checksum.BYTES + 1)));
    } catch (FileNotFoundException | NoSuchFileException absent) {
      return Optional.empty();
    } catch (MalformedDataException e) {
      throw e.within(table + "/" + pathFor(path));
    } catch (IOException e) {
      throw LanceException.of("read " + pathFor(path) + " of", table, e);
    }
  }

  /** Reads all of a file and throws if it has changed. Gives false if it has no checksum. */
  static boolean verify(TableLocation table, String path) {
    TableFolder folder = table.folder().orElse(null);
    Checksum checksum = folder == null ? null : find(table, folder, path).orElse(null);
    return folder != null
        && checksum != null
        && TableFiles.read(
            table,
            folder,
            path,
            file -> {
              checksum.verify(file);
              return true;
            });
  }

  static void delete(TableFolder folder, String path) throws IOException {
    folder.deleteIfExists(pathFor(path));
  }

  /** Removes those whose files are gone, whichever client removed them. */
  static void sweep(TableLocation table) {
    TableFolder folder = table.folder().orElse(null);
    if (folder == null) {
      return;
    }
    try {
      // In this order, so that the file of a running write is seen if its checksum is.
      List<String> recorded = folder.list(FOLDER);
      Set<String> files = new HashSet<>(folder.list(TableFiles.DATA));
      files.addAll(folder.list(TableFiles.DELETIONS));
      for (String name : recorded) {
        if (name.endsWith(SUFFIX)
            && !files.contains(name.substring(0, name.length() - SUFFIX.length()))) {
          folder.deleteIfExists(FOLDER + "/" + name);
        }
      }
    } catch (IOException e) {
      throw LanceException.of("remove old checksums of", table, e);
    }
  }

  /** Lance gives each file a random name. */
  private static String pathFor(String path) {
    return FOLDER + "/" + path.substring(path.lastIndexOf('/') + 1) + SUFFIX;
  }
}

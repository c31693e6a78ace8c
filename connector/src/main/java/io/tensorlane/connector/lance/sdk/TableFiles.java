package io.tensorlane.connector.lance.sdk;

import io.tensorlane.connector.lance.store.StoredFile;
import io.tensorlane.connector.lance.store.TableFolder;
import io.tensorlane.connector.lance.store.TableFolder.Kind;
import io.tensorlane.connector.lance.store.TableLocation;
import io.tensorlane.format.MalformedDataException;
import io.tensorlane.format.UsageException;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.lance.FragmentMetadata;
import org.lance.fragment.DataFile;
import org.lance.fragment.DeletionFileType;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** What is seen and done in a table's folder beside the SDK, where that is possible. */
final class TableFiles {
  private static final Logger LOG = LoggerFactory.getLogger(TableFiles.class);
  static final String DATA = "data";
  static final String DELETIONS = "_deletions";

  interface Reading<T> {
    T from(StoredFile file) throws IOException;
  }

  private TableFiles() {}

  /** Whether it is known, without asking Lance, that there is no table. */
  static boolean lacksFolder(TableLocation table) {
    return kindOf(table, "").filter(kind -> kind != Kind.FOLDER).isPresent();
  }

  /** Why no table was found. */
  static UsageException noTable(TableLocation table) {
    if (kindOf(table, "").equals(Optional.of(Kind.ABSENT))) {
      return new UsageException(
          "There is no Lance table at %s: the path does not exist.".formatted(table));
    }
    return new UsageException(
        "%s is not a Lance table: it holds no manifest under _versions. Give the table's own folder."
            .formatted(table));
  }

  /** Refuses to start a table among other data. What a failed or racing write has left is fine. */
  static void requireVacant(TableLocation table) {
    Kind kind = kindOf(table, "").orElse(Kind.ABSENT);
    if (kind == Kind.ABSENT) {
      return;
    } else if (kind == Kind.FILE) {
      throw new UsageException("%s is a file, so it cannot become a Lance table.".formatted(table));
    }
    try {
      Optional<String> foreign =
          table.folder().orElseThrow().list().stream()
              .filter(name -> !name.matches(DATA + "|[._].*"))
              .findAny();
      if (foreign.isPresent()) {
        throw new UsageException(
            "%s is not a Lance table, and holds other files such as '%s'. Write to a new or empty folder."
                .formatted(table, foreign.get()));
      }
    } catch (IOException e) {
      throw LanceException.of("list", table, e);
    }
  }

  /**
   * The folder that holds a data file. A file with a base belongs to the table that this one was
   * cloned from.
   */
  static Optional<TableFolder> folderOf(TableLocation table, DataFile file) {
    return table.folder().filter(folder -> file.getBaseId().isEmpty());
  }

  static String pathOf(DataFile file) {
    return DATA + "/" + file.getPath();
  }

  /** Empty if the fragment has no deletion file in the table's own folder. */
  static Optional<String> deletionsOf(FragmentMetadata fragment) {
    return Optional.ofNullable(fragment.getDeletionFile())
        .filter(file -> file.getBaseId().isEmpty())
        .map(
            file ->
                "%s/%s-%s-%s.%s"
                    .formatted(
                        DELETIONS,
                        Integer.toUnsignedString(fragment.getId()),
                        Long.toUnsignedString(file.getReadVersion()),
                        Long.toUnsignedString(file.getId()),
                        file.getFileType() == DeletionFileType.ARRAY ? "arrow" : "bin"));
  }

  /** The fragment's data and deletion files in the table's own folder. */
  static List<String> pathsOf(FragmentMetadata fragment) {
    return Stream.concat(
            fragment.getFiles().stream()
                .filter(file -> file.getBaseId().isEmpty())
                .map(TableFiles::pathOf),
            deletionsOf(fragment).stream())
        .toList();
  }

  /** Each failure names the file. */
  static <T> T read(TableLocation table, TableFolder folder, String path, Reading<T> reading) {
    try (StoredFile file = folder.open(path)) {
      return reading.from(file);
    } catch (MalformedDataException e) {
      throw e.within(table + "/" + path);
    } catch (IOException e) {
      if (kindOf(table, path).equals(Optional.of(Kind.ABSENT))) {
        throw new MalformedDataException("this file of the table is missing")
            .within(table + "/" + path);
      }
      throw LanceException.of("read " + path + " of", table, e);
    }
  }

  static boolean isKnownMissing(TableLocation table, DataFile file) {
    return kindOf(table, pathOf(file)).equals(Optional.of(Kind.ABSENT));
  }

  /** Never throws, since it runs while another failure is on its way up. */
  static void delete(TableLocation table, DataFile file) {
    try {
      Optional<TableFolder> folder = folderOf(table, file);
      if (folder.isPresent()) {
        folder.get().deleteIfExists(pathOf(file));
        Checksums.delete(folder.get(), pathOf(file));
      }
    } catch (IOException e) {
      LOG.warn("The unused file {} of {} could not be removed", file.getPath(), table, e);
    }
  }

  private static Optional<Kind> kindOf(TableLocation table, String path) {
    try {
      Optional<TableFolder> folder = table.folder();
      return folder.isPresent() ? Optional.of(folder.get().kindOf(path)) : Optional.empty();
    } catch (IOException e) {
      throw LanceException.of("reach", table, e);
    }
  }
}

package io.tensorlane.lance.datafile;

import io.tensorlane.format.MalformedDataException;
import io.tensorlane.lance.LanceException;
import io.tensorlane.lance.OpenVersion;
import io.tensorlane.lance.TableHandle;
import io.tensorlane.lance.TableVersion;
import io.tensorlane.lance.storage.StoredFile;
import io.tensorlane.lance.storage.TableFolder;
import java.io.IOException;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.lance.FragmentMetadata;
import org.lance.fragment.DataFile;
import org.lance.fragment.DeletionFileType;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The data and deletion files of a table's fragments, as they lie in its folder. */
public final class FragmentFiles {
  static final String DATA = "data";
  static final String DELETIONS = "_deletions";

  private static final Logger LOG = LoggerFactory.getLogger(FragmentFiles.class);

  public interface Reading<T> {
    T from(StoredFile file) throws IOException;
  }

  private FragmentFiles() {}

  /**
   * A file with a base belongs to a parent branch, or to the table that this one was cloned from.
   */
  public static boolean isOwn(DataFile file) {
    return file.getBaseId().isEmpty();
  }

  public static String pathOf(DataFile file) {
    return DATA + "/" + file.getPath();
  }

  /** The oldest manifests have no sizes. */
  public static long bytes(Collection<DataFile> files) {
    return files.stream()
        .mapToLong(file -> Objects.requireNonNullElse(file.getFileSizeBytes(), 0L))
        .sum();
  }

  /** The branch in whose folder the file lies. Empty if it is another table's. */
  public static Optional<TableHandle> holderOf(TableHandle table, DataFile file) {
    return isOwn(file) ? Optional.of(table) : table.holderOf(pathOf(file));
  }

  /** Empty if the fragment has no deletion file in the table's own folder. */
  public static Optional<String> deletionsOf(FragmentMetadata fragment) {
    return anyDeletionsOf(fragment).filter(any -> fragment.getDeletionFile().getBaseId().isEmpty());
  }

  /** Also of one that a branch has inherited. */
  public static Optional<String> anyDeletionsOf(FragmentMetadata fragment) {
    return Optional.ofNullable(fragment.getDeletionFile())
        .map(
            file ->
                deletionsName(
                        Integer.toUnsignedLong(fragment.getId()),
                        file.getReadVersion(),
                        file.getId())
                    + (file.getFileType() == DeletionFileType.ARRAY ? ".arrow" : ".bin"));
  }

  /** A deletion file's path, without its suffix. */
  public static String deletionsName(long fragment, long readVersion, long id) {
    return "%s/%s-%s-%s"
        .formatted(
            DELETIONS, fragment, Long.toUnsignedString(readVersion), Long.toUnsignedString(id));
  }

  /**
   * Empties these folders of what they say about files that are gone, whichever client removed
   * those. An entry's name is its file's, a dot and more.
   */
  public static void sweep(TableHandle table, String... sideFolders) throws IOException {
    TableFolder folder = table.folder().orElseThrow();
    Map<String, String> described = new HashMap<>();
    for (String side : sideFolders) {
      folder.list(side).stream()
          .filter(name -> name.lastIndexOf('.') > 0)
          .forEach(
              name -> described.put(side + "/" + name, name.substring(0, name.lastIndexOf('.'))));
    }
    // In this order, so that the file of a running write is seen if its entry is.
    Set<String> files = new HashSet<>(folder.list(DATA));
    files.addAll(folder.list(DELETIONS));
    described.values().removeAll(files);
    for (String path : described.keySet()) {
      folder.deleteIfExists(path);
    }
  }

  /** The path of each file of a version, which is empty for one of another table. */
  public static List<Optional<String>> of(TableVersion version) {
    try (OpenVersion open = version.open()) {
      return !open.listsFragments()
          ? List.of()
          : Stream.concat(
                  open.dataFiles()
                      .map(
                          file ->
                              Optional.of(file)
                                  .filter(FragmentFiles::isOwn)
                                  .map(FragmentFiles::pathOf)),
                  open.fragments().values().stream()
                      .filter(fragment -> fragment.getDeletionFile() != null)
                      .map(FragmentFiles::deletionsOf))
              .toList();
    }
  }

  /** For a table with a folder. Each failure names the file. */
  public static <T> T read(TableHandle table, String path, Reading<T> reading) {
    try (StoredFile file = table.folder().orElseThrow().open(path)) {
      return reading.from(file);
    } catch (MalformedDataException e) {
      throw e.within(table + "/" + path);
    } catch (IOException e) {
      if (table.has(path, TableFolder.Kind.ABSENT)) {
        throw new MalformedDataException("this file of the table is missing")
            .within(table + "/" + path);
      }
      throw LanceException.of("read " + path + " of", table, e);
    }
  }

  public static MalformedDataException damaged(String fault) {
    return new MalformedDataException(
        "the file is damaged: " + fault + ". Restore it, or read an earlier version of the table.");
  }

  public static boolean isKnownMissing(TableHandle table, DataFile file) {
    return table.has(pathOf(file), TableFolder.Kind.ABSENT);
  }

  /** Never throws, since it runs while another failure is on its way up. */
  public static void delete(TableHandle table, DataFile file) {
    try {
      if (table.folder().isPresent() && isOwn(file)) {
        table.folder().get().deleteIfExists(pathOf(file));
        // Format 2.2 keeps larger blobs in a folder of the file's name.
        table.folder().get().deleteTree(pathOf(file).replaceFirst("\\.lance$", ""));
        table.folder().get().deleteIfExists(Checksums.pathFor(pathOf(file)));
      }
    } catch (IOException | RuntimeException e) {
      LOG.warn("The unused file {} of {} could not be removed", file.getPath(), table, e);
    }
  }
}

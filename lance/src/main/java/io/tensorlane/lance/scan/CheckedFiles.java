package io.tensorlane.lance.scan;

import com.google.protobuf.InvalidProtocolBufferException;
import io.tensorlane.lance.OpenVersion;
import io.tensorlane.lance.TableHandle;
import io.tensorlane.lance.datafile.CheckedFile;
import io.tensorlane.lance.datafile.Checksums;
import io.tensorlane.lance.datafile.ColumnSize;
import io.tensorlane.lance.datafile.FragmentFiles;
import io.tensorlane.lance.snapshot.FragmentSize;
import io.tensorlane.lance.workaround.MisreadPages;
import io.tensorlane.lance.workaround.SchemaExport;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.IntPredicate;
import java.util.stream.Collectors;
import org.lance.FragmentMetadata;
import org.lance.fragment.DataFile;

/** The files of one open version. Each is checked once, before the first scan that may read it. */
final class CheckedFiles {
  private static final int FEW_FRAGMENTS = 100;

  private final OpenVersion version;
  private final Map<String, CheckedFile> dataFiles = new ConcurrentHashMap<>();
  private final Map<String, Boolean> deletionFiles = new ConcurrentHashMap<>();
  private final Map<Integer, FragmentMetadata> fragments = new ConcurrentHashMap<>();

  private CheckedFiles(OpenVersion version) {
    this.version = version;
  }

  static CheckedFiles of(OpenVersion version) {
    return version.cached(CheckedFiles.class, () -> new CheckedFiles(version));
  }

  /** How messages name the rows of these fragments, or with none those of the whole table. */
  String place(List<Integer> ids) {
    if (ids.size() == 1) {
      return "fragment %d (%s)"
          .formatted(
              ids.get(0),
              of(ids.get(0)).stream().map(DataFile::getPath).collect(Collectors.joining(", ")));
    }
    return ids.isEmpty()
        ? "the rows"
        : "fragments %d to %d".formatted(ids.get(0), ids.get(ids.size() - 1));
  }

  List<DataFile> of(int fragment) {
    return fragment(fragment).map(FragmentMetadata::getFiles).orElse(List.of());
  }

  /** For a scan of these columns in these fragments, or with none in the whole table. */
  void check(List<Integer> ids, Set<String> columns, boolean filtered) {
    for (int id : ids.isEmpty() ? fragmentsAtRisk(columns) : ids) {
      fragment(id).ifPresent(this::checkDeletions);
      // Row addresses and counts come from the manifest.
      for (DataFile file : filtered || !columns.isEmpty() ? of(id) : List.<DataFile>of()) {
        if (!checked(file).misread().isEmpty()) {
          checked(file)
              .requireReadable(
                  SchemaExport.withIds(version).stream()
                      .filter(column -> columns.contains(column.getName()))
                      .toList());
        }
      }
    }
  }

  /** Of the fields with these ids. Empty if only Lance can read the files' metadata. */
  Optional<ColumnSize> sizeOf(int fragment, IntPredicate fields)
      throws InvalidProtocolBufferException {
    ColumnSize size = ColumnSize.NONE;
    for (DataFile file : of(fragment)) {
      if (checked(file).metadata().isEmpty()) {
        return Optional.empty();
      }
      size = size.plus(checked(file).sizeOf(file, fields));
    }
    return Optional.of(size);
  }

  /** A search by index may read any file. Of many, it reads too few for checking all to pay. */
  private Collection<Integer> fragmentsAtRisk(Set<String> columns) {
    return version.cached(
        List.of(CheckedFiles.class, columns),
        () -> {
          boolean atRisk =
              version.listsFragments()
                  && (FragmentSize.count(version) <= FEW_FRAGMENTS
                      || version.schema().getFields().stream()
                          .anyMatch(
                              column ->
                                  columns.contains(column.getName())
                                      && MisreadPages.threatens(column)));
          if (atRisk) {
            fragments.putAll(version.fragments());
          }
          return atRisk ? version.fragments().keySet() : Set.of();
        });
  }

  private void checkDeletions(FragmentMetadata fragment) {
    TableHandle table = version.table();
    FragmentFiles.anyDeletionsOf(fragment)
        .ifPresent(
            deletions ->
                deletionFiles.computeIfAbsent(
                    deletions,
                    path ->
                        (FragmentFiles.deletionsOf(fragment).isPresent()
                                ? Optional.of(table)
                                : table.holderOf(path))
                            .filter(holder -> Checksums.verify(holder, path))
                            .isPresent()));
  }

  private CheckedFile checked(DataFile file) {
    return dataFiles.computeIfAbsent(file.getPath(), path -> CheckedFile.of(version.table(), file));
  }

  /** One by one, since listing 20,000 fragments takes ten times as long as opening the table. */
  Optional<FragmentMetadata> fragment(int id) {
    return version.listsFragments()
        ? Optional.of(
            fragments.computeIfAbsent(id, absent -> version.dataset().getFragment(id).metadata()))
        : Optional.empty();
  }
}

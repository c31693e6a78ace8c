package io.tensorlane.connector.lance.sdk;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.apache.arrow.vector.types.pojo.Field;
import org.jspecify.annotations.Nullable;
import org.lance.Dataset;
import org.lance.FragmentMetadata;
import org.lance.fragment.DataFile;
import org.lance.ipc.LanceScanner;
import org.lance.ipc.ScanOptions;

/** One version's handle, opened by the first task that needs it. Nothing may change it. */
final class SharedTable {
  private static final int FEW_FRAGMENTS = 100;

  /** Guarded by {@link OpenTables}. */
  int users;

  private final TableVersion version;
  private final Map<String, CheckedFile> checkedFiles = new ConcurrentHashMap<>();
  private final Map<String, Boolean> checkedDeletions = new ConcurrentHashMap<>();
  private final Map<Integer, FragmentMetadata> fragments = new HashMap<>();
  private final Map<Object, Object> facts = new ConcurrentHashMap<>();
  private @Nullable Dataset dataset;
  private boolean listable;
  private boolean fewFragments;
  private List<Integer> allFragments = List.of();
  private List<String> misreadable = List.of();

  SharedTable(TableVersion version) {
    this.version = version;
  }

  TableVersion version() {
    return version;
  }

  /** Gives true if it was this call that opened the table. */
  synchronized boolean open() {
    if (dataset != null) {
      return false;
    }
    Dataset opened = Datasets.open(version);
    try {
      listable = Snapshot.canListFragments(opened);
      fewFragments = opened.getVersion().getManifestSummary().getTotalFragments() <= FEW_FRAGMENTS;
      misreadable =
          CData.schemaOf(opened).getFields().stream()
              .filter(MisreadPages::threatens)
              .map(Field::getName)
              .toList();
      dataset = opened;
      return true;
    } catch (IOException e) {
      throw LanceException.of("read", version.location(), e);
    } finally {
      if (dataset == null) {
        opened.close();
      }
    }
  }

  /** Null columns mean all. */
  LanceScanner newScan(ScanOptions options, @Nullable List<String> columns) {
    List<Integer> ids = options.getFragmentIds().orElseGet(() -> fragmentsAtRisk(columns));
    checkDeletions(ids);
    // Row addresses and counts come from the manifest.
    if (columns == null || !columns.isEmpty() || options.getFilter().isPresent()) {
      checkFiles(ids, columns);
    }
    return dataset().newScan(options);
  }

  /** What a row of the largest of these columns takes, where the fragments' rows are largest. */
  double densestRowBytes(List<Integer> ids, @Nullable List<String> columns) {
    List<DataFile> files = ids.stream().flatMap(id -> filesOf(id).stream()).toList();
    if (files.isEmpty()) {
      return 0;
    }
    // Where the SDK cannot give the ids, all columns count.
    Set<String> wanted = columns == null ? null : Set.copyOf(columns);
    Set<Integer> unwanted =
        fact(ColumnPaths.class, ColumnPaths::columns).stream()
            .filter(column -> wanted != null && !wanted.contains(column.getName()))
            .flatMap(ColumnPaths::ids)
            .collect(Collectors.toSet());
    return files.stream()
        .mapToDouble(file -> check(file).densestRowBytes(file, unwanted))
        .max()
        .orElse(0);
  }

  /** A search by index may read any file. Of many, it reads too few for checking all to pay. */
  private synchronized List<Integer> fragmentsAtRisk(@Nullable List<String> columns) {
    boolean atRisk =
        listable
            && (fewFragments
                || misreadable.stream()
                    .anyMatch(name -> columns == null || columns.contains(name)));
    if (atRisk && allFragments.isEmpty()) {
      dataset().getFragments().forEach(each -> fragments.put(each.getId(), each.metadata()));
      allFragments = List.copyOf(fragments.keySet());
    }
    return atRisk ? allFragments : List.of();
  }

  private void checkFiles(List<Integer> ids, @Nullable List<String> columns) {
    for (int fragment : ids) {
      for (DataFile file : filesOf(fragment)) {
        CheckedFile checked = check(file);
        if (!checked.misread().isEmpty()) {
          checked.requireReadable(fields(columns));
        }
      }
    }
  }

  private void checkDeletions(List<Integer> ids) {
    for (int id : ids) {
      fragment(id)
          .flatMap(TableFiles::deletionsOf)
          .ifPresent(
              deletions ->
                  checkedDeletions.computeIfAbsent(
                      deletions, path -> Checksums.verify(version.location(), path)));
    }
  }

  private CheckedFile check(DataFile file) {
    return checkedFiles.computeIfAbsent(
        file.getPath(), path -> DataFileCheck.run(version.location(), file));
  }

  /** With their ids. */
  private List<Field> fields(@Nullable List<String> columns) {
    return TableLayout.of(version.location(), dataset()).schema().getFields().stream()
        .filter(field -> columns == null || columns.contains(field.getName()))
        .toList();
  }

  /** Something that holds for this version, which is looked up once for each key. */
  @SuppressWarnings("unchecked") // A key stands for one question.
  <T> T fact(Object key, Function<Dataset, T> lookUp) {
    return (T) facts.computeIfAbsent(key, absent -> lookUp.apply(dataset()));
  }

  List<DataFile> filesOf(int fragment) {
    return fragment(fragment).map(FragmentMetadata::getFiles).orElse(List.of());
  }

  /** One by one, since listing 20,000 fragments takes ten times as long as opening the table. */
  private synchronized Optional<FragmentMetadata> fragment(int id) {
    return listable
        ? Optional.of(fragments.computeIfAbsent(id, absent -> dataset().getFragment(id).metadata()))
        : Optional.empty();
  }

  synchronized void close() {
    if (dataset != null) {
      dataset.close();
    }
  }

  private synchronized Dataset dataset() {
    return requireNonNull(dataset);
  }
}

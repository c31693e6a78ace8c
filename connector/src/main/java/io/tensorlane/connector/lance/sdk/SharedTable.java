package io.tensorlane.connector.lance.sdk;

import static java.util.Objects.requireNonNull;

import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;
import org.apache.arrow.vector.types.pojo.Field;
import org.jspecify.annotations.Nullable;
import org.lance.Dataset;
import org.lance.Fragment;
import org.lance.fragment.DataFile;
import org.lance.ipc.LanceScanner;
import org.lance.ipc.ScanOptions;

/** One version's handle, opened by the first task that needs it. Only scans may use it. */
final class SharedTable {
  /** Guarded by {@link OpenTables}. */
  int users;

  private final TableVersion version;
  private final Map<String, MisreadFields> checkedFiles = new ConcurrentHashMap<>();
  private @Nullable Dataset dataset;
  private Map<Integer, List<DataFile>> files = Map.of();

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
    Dataset opened = Datasets.open(version.location(), version.number()).orElseThrow(this::gone);
    try {
      if (!Datasets.committedAt(opened).equals(version.committedAt())) {
        throw gone();
      } else if (Snapshot.canListFragments(opened)) {
        files =
            opened.getFragments().stream()
                .collect(
                    Collectors.toMap(Fragment::getId, fragment -> fragment.metadata().getFiles()));
      }
      dataset = opened;
      return true;
    } finally {
      if (dataset == null) {
        opened.close();
      }
    }
  }

  /** Null columns mean all. */
  LanceScanner newScan(ScanOptions options, @Nullable List<String> columns) {
    for (int fragment : options.getFragmentIds().orElse(List.of())) {
      for (DataFile file : filesOf(fragment)) {
        MisreadFields misread =
            checkedFiles.computeIfAbsent(
                file.getPath(), path -> DataFileCheck.run(version.location(), file));
        if (!misread.ids().isEmpty()) {
          List<Field> fields = TableLayout.of(version.location(), dataset()).schema().getFields();
          misread.requireReadable(
              fields.stream()
                  .filter(field -> columns == null || columns.contains(field.getName()))
                  .toList());
        }
      }
    }
    return dataset().newScan(options);
  }

  synchronized List<DataFile> filesOf(int fragment) {
    return files.getOrDefault(fragment, List.of());
  }

  synchronized void close() {
    if (dataset != null) {
      dataset.close();
    }
  }

  private synchronized Dataset dataset() {
    return requireNonNull(dataset);
  }

  private LanceException gone() {
    return new LanceException(
        "The Lance table %s no longer exists: the table was dropped or replaced, or that version was cleaned up, since it was loaded. Load it again."
            .formatted(version));
  }
}

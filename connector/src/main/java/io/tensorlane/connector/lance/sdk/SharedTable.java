package io.tensorlane.connector.lance.sdk;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import org.apache.arrow.vector.types.pojo.Field;
import org.jspecify.annotations.Nullable;
import org.lance.Dataset;
import org.lance.Fragment;
import org.lance.fragment.DataFile;
import org.lance.ipc.LanceScanner;
import org.lance.ipc.ScanOptions;

/** One version's handle, opened by the first task that needs it. Nothing may change it. */
final class SharedTable {
  /** Guarded by {@link OpenTables}. */
  int users;

  private final TableVersion version;
  private final Map<String, MisreadFields> checkedFiles = new ConcurrentHashMap<>();
  private final Map<Integer, List<DataFile>> files = new HashMap<>();
  private final Map<Object, Object> facts = new ConcurrentHashMap<>();
  private @Nullable Dataset dataset;
  private boolean listable;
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
    // Row addresses and counts come from the manifest.
    if (columns == null || !columns.isEmpty() || options.getFilter().isPresent()) {
      checkFiles(options.getFragmentIds().orElseGet(() -> fragmentsAtRisk(columns)), columns);
    }
    return dataset().newScan(options);
  }

  /** A search by index may read any file. Checking all pays only where Lance can misread. */
  private synchronized List<Integer> fragmentsAtRisk(@Nullable List<String> columns) {
    boolean atRisk =
        listable
            && misreadable.stream().anyMatch(name -> columns == null || columns.contains(name));
    if (atRisk && allFragments.isEmpty()) {
      allFragments = dataset().getFragments().stream().map(Fragment::getId).toList();
    }
    return atRisk ? allFragments : List.of();
  }

  private void checkFiles(List<Integer> fragments, @Nullable List<String> columns) {
    for (int fragment : fragments) {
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
  }

  /** Something that holds for this version, which is looked up once for each key. */
  @SuppressWarnings("unchecked") // A key stands for one question.
  <T> T fact(Object key, Function<Dataset, T> lookUp) {
    return (T) facts.computeIfAbsent(key, absent -> lookUp.apply(dataset()));
  }

  /** One by one, since listing 20,000 fragments takes ten times as long as opening the table. */
  synchronized List<DataFile> filesOf(int fragment) {
    return listable
        ? files.computeIfAbsent(fragment, id -> dataset().getFragment(id).metadata().getFiles())
        : List.of();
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

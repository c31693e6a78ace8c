package io.tensorlane.lance;

import static java.util.Objects.requireNonNull;

import io.tensorlane.lance.jni.MemoryBudget;
import io.tensorlane.lance.snapshot.FragmentSize;
import io.tensorlane.lance.storage.TableLocation;
import io.tensorlane.lance.workaround.SchemaExport;
import io.tensorlane.lance.workaround.UncountedFragments;
import java.util.Collections;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.Schema;
import org.jspecify.annotations.Nullable;
import org.lance.Dataset;
import org.lance.Fragment;
import org.lance.FragmentMetadata;
import org.lance.Session;
import org.lance.fragment.DataFile;

/** One version of a table, open in the SDK, with what has been read of it. Threads may share it. */
public final class OpenVersion implements AutoCloseable {
  private final TableVersion version;
  private final Dataset dataset;
  private final Map<Object, Object> cache = new ConcurrentHashMap<>();

  /** Keeps the bridge serving. */
  private final TableLocation.Address address;

  /** Holds the caches and the connections that all views share. */
  private volatile @Nullable Dataset firstView;

  OpenVersion(TableHandle table, TableLocation.Address address, Dataset dataset) {
    this.address = address;
    this.dataset = dataset;
    this.version =
        new TableVersion(table, dataset.version(), dataset.getVersion().getDataTime().toInstant());
  }

  public TableHandle table() {
    return version.table();
  }

  public TableVersion version() {
    return version;
  }

  public long number() {
    return version.number();
  }

  /** A call that commits moves it to another version, after which only closing is left to do. */
  public Dataset dataset() {
    return dataset;
  }

  public Map<String, String> storageOptions() {
    return address.storageOptions();
  }

  public Schema schema() {
    return cached(
        Schema.class,
        () -> StoredNames.shown(table().call("read", () -> SchemaExport.of(dataset))));
  }

  /** What the SDK calls a column. Any other text stays as it is. */
  public String storedName(String column) {
    return cached(
            StoredNames.class,
            () ->
                schema().getFields().stream()
                    .collect(
                        Collectors.toMap(Field::getName, StoredNames::of, (one, other) -> one)))
        .getOrDefault(column, column);
  }

  /** False for the oldest tables, which can only be scanned whole. */
  public boolean listsFragments() {
    return cached(
        UncountedFragments.class,
        () -> table().call("read", () -> UncountedFragments.canList(dataset)));
  }

  /** By their ids. */
  public SortedMap<Integer, FragmentMetadata> fragments() {
    if (!listsFragments()) {
      throw UncountedFragments.refusal(table());
    }
    return cached(
        Fragment.class,
        () -> {
          SortedMap<Integer, FragmentMetadata> byId = new TreeMap<>();
          table()
              .call("read", dataset::getFragments)
              .forEach(each -> byId.put(each.getId(), each.metadata()));
          return Collections.unmodifiableSortedMap(byId);
        });
  }

  public Stream<DataFile> dataFiles() {
    return fragments().values().stream().flatMap(fragment -> fragment.getFiles().stream());
  }

  /** Reads this or an earlier version. Empty if there is none of that number. */
  public <T> Optional<T> at(long number, Function<OpenVersion, T> read) {
    if (number < 1 || number > number()) {
      return Optional.empty();
    }
    try (OpenVersion earlier = checkOut(() -> dataset.checkoutVersion(number)).orElse(null)) {
      return Optional.ofNullable(earlier).map(read);
    }
  }

  /** Opens what a checkout from this version gives. Empty if that is gone. */
  public Optional<OpenVersion> checkOut(Supplier<Dataset> checkout) {
    return table().open(address, checkout);
  }

  /**
   * Opens an edited copy of the manifest, which the caller closes. Lance caches indexes and stable
   * row ids by the version's number, so views have neither, and caches apart from the version's.
   */
  public Dataset view(byte[] manifest) {
    return table().open(address, manifest, viewCacheBytes(), Optional.of(viewCaches(manifest)));
  }

  /** Like a view, but with caches of its own, so that it may keep the stable row ids. */
  public Dataset edited(byte[] manifest) {
    return table().open(address, manifest, viewCacheBytes(), Optional.empty());
  }

  /** Sized for the largest fragment, which was not known when the version's own cache was made. */
  public long viewCacheBytes() {
    return cached(
        MemoryBudget.class,
        () ->
            MemoryBudget.metadataCacheBytes(
                fragments().values().stream()
                    .mapToLong(fragment -> FragmentSize.of(fragment).bytes())
                    .max()
                    .orElse(0)));
  }

  private synchronized Session viewCaches(byte[] manifest) {
    Dataset first =
        Objects.requireNonNullElseGet(
            firstView, () -> table().open(address, manifest, viewCacheBytes(), Optional.empty()));
    firstView = first;
    return first.session();
  }

  /** What the SDK's caches hold for it. */
  public long cachedBytes() {
    return Stream.concat(Stream.of(dataset), Stream.ofNullable(firstView))
        .mapToLong(open -> open.session().sizeBytes())
        .sum();
  }

  /** Something that holds for this version. A key stands for one question. */
  @SuppressWarnings("unchecked")
  public <T> T cached(Object key, Supplier<T> lookUp) {
    // Not computeIfAbsent, since one look-up may need another.
    if (!cache.containsKey(key)) {
      cache.putIfAbsent(key, lookUp.get());
    }
    return (T) requireNonNull(cache.get(key));
  }

  @Override
  public void close() {
    Optional.ofNullable(firstView).ifPresent(Dataset::close);
    dataset.close();
  }
}

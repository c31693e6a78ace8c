package io.tensorlane.connector.lance.sdk;

import io.tensorlane.connector.lance.store.HadoopLocation;
import io.tensorlane.connector.lance.store.LocalLocation;
import io.tensorlane.connector.lance.store.TableLocation;
import java.time.Instant;
import java.util.Collections;
import java.util.Map;
import java.util.Optional;
import java.util.WeakHashMap;
import java.util.function.Supplier;
import org.lance.Dataset;
import org.lance.ReadOptions;

/** Opens the SDK's handles. The caller closes them. */
final class Datasets {
  /** The SDK's defaults, 6 GiB and 1 GiB for each handle, would outgrow an executor. */
  private static final long INDEX_CACHE_BYTES = 512L << 20;

  private static final long METADATA_CACHE_BYTES = 128L << 20;

  /** Keeps the bridge serving each handle that may still be used. */
  private static final Map<Dataset, Object> SERVERS =
      Collections.synchronizedMap(new WeakHashMap<>());

  static {
    NativeLibrary.load();
  }

  private Datasets() {}

  /** Empty if there is no table. */
  static Optional<Dataset> openLatest(TableLocation table) {
    // On an object store, asking first would cost one more request and tell nothing new.
    boolean onFileSystem = table instanceof LocalLocation || table instanceof HadoopLocation;
    if (onFileSystem && TableFiles.lacksFolder(table)) {
      return Optional.empty();
    }
    return unlessAbsent(table, () -> open(table, new ReadOptions.Builder()));
  }

  static Dataset requireLatest(TableLocation table) {
    return openLatest(table).orElseThrow(() -> TableFiles.noTable(table));
  }

  /** Throws if that very version is gone. */
  static Dataset open(TableVersion version) {
    TableLocation table = version.location();
    Dataset opened =
        unlessAbsent(
                table, () -> open(table, new ReadOptions.Builder().setVersion(version.number())))
            .orElse(null);
    if (opened != null && committedAt(opened).equals(version.committedAt())) {
      return opened;
    } else if (opened != null) {
      opened.close();
    }
    throw new LanceException(
        "The Lance table %s no longer exists: the table was dropped or replaced, or that version was cleaned up, since it was loaded. Load it again."
            .formatted(version));
  }

  /** Empty if there is no such version. */
  static Optional<Dataset> checkOut(TableLocation table, Dataset any, long version) {
    return unlessAbsent(table, () -> any.checkoutVersion(version));
  }

  static Instant committedAt(Dataset dataset) {
    return dataset.getVersion().getDataTime().toInstant();
  }

  private static Dataset open(TableLocation table, ReadOptions.Builder options) {
    TableLocation.Address address = table.address();
    options
        .setStorageOptions(address.storageOptions())
        .setIndexCacheSizeBytes(INDEX_CACHE_BYTES)
        .setMetadataCacheSizeBytes(METADATA_CACHE_BYTES);
    Dataset opened =
        Dataset.open()
            .allocator(ArrowMemory.root())
            .uri(address.uri())
            .readOptions(options.build())
            .build();
    if (address.server() != null) {
      SERVERS.put(opened, address.server());
    }
    return opened;
  }

  private static Optional<Dataset> unlessAbsent(TableLocation table, Supplier<Dataset> open) {
    try {
      return Optional.of(open.get());
    } catch (Exception e) {
      // The native code throws checked exceptions too, and has no type for absence.
      if (e instanceof IllegalArgumentException
          && String.valueOf(e.getMessage()).contains(" was not found: Not found")) {
        return Optional.empty();
      }
      throw LanceException.of("open", table, e);
    }
  }
}

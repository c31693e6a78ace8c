package io.tensorlane.connector.lance.sdk;

import io.tensorlane.connector.lance.store.TableLocation;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import org.lance.Dataset;
import org.lance.index.DistanceType;
import org.lance.index.Index;
import org.lance.index.IndexDescription;
import org.lance.index.IndexOptions;
import org.lance.index.IndexParams;
import org.lance.index.IndexType;
import org.lance.index.scalar.ScalarIndexParams;
import org.lance.index.vector.VectorIndexParams;

/** Builds an index from all rows. Without a name, it takes that of the column's earlier index. */
record IndexBuild(String column, Optional<String> name, IndexType type, IndexParams parameters) {
  private static final int PQ_BITS = 8;
  private static final int PQ_ITERATIONS = 50;

  /** Each lost attempt means that another job has changed the column. */
  private static final int MAX_ATTEMPTS = 3;

  static IndexBuild of(IndexSpec spec) {
    IndexParams.Builder parameters = IndexParams.builder();
    DistanceType metric = spec.metric().inSdk();
    return new IndexBuild(
        spec.column(),
        Optional.empty(),
        IndexType.valueOf(spec.kind().name()),
        (switch (spec.kind()) {
              case IVF_FLAT ->
                  parameters.setVectorIndexParams(
                      VectorIndexParams.ivfFlat(spec.partitions(), metric));
              case IVF_PQ ->
                  parameters.setVectorIndexParams(
                      VectorIndexParams.ivfPq(
                          spec.partitions(), PQ_BITS, spec.subVectors(), metric, PQ_ITERATIONS));
              case BTREE, BITMAP ->
                  parameters.setScalarIndexParams(
                      ScalarIndexParams.create(spec.kind().name().toLowerCase(Locale.ROOT)));
            })
            .build());
  }

  IndexBuild named(String index) {
    return new IndexBuild(column, Optional.of(index), type, parameters);
  }

  /**
   * Builds from the handle's version, and moves the handle to the new one. Lance commits the index
   * even if the column has been updated in place or dropped meanwhile. The connector would not use
   * it then, but other clients would.
   */
  void commit(TableLocation table, Dataset dataset) {
    try {
      for (int attempt = 1; ; attempt++) {
        long source = dataset.version();
        Index built = dataset.createIndex(options(dataset));
        if (dataset.version() == source + 1) {
          return;
        }
        Map<Integer, String> paths = ColumnPaths.of(dataset);
        boolean dropped = !paths.isEmpty() && !paths.keySet().containsAll(built.fields());
        if (!dropped && IndexAudit.of(table, dataset, List.of(built)) != IndexAudit.Verdict.STALE) {
          return;
        } else if (dropped || attempt == MAX_ATTEMPTS) {
          dataset.dropIndex(built.name());
          throw new IllegalStateException(
              "another job changed the column meanwhile, so it has no index now. Run it again.");
        }
      }
    } catch (Exception e) {
      throw LanceException.of("index the column '%s' of".formatted(column), table, e);
    }
  }

  private IndexOptions options(Dataset dataset) {
    IndexOptions.Builder options = IndexOptions.builder(List.of(column), type, parameters);
    name.or(() -> Indexes.on(dataset, column).stream().map(IndexDescription::getName).findFirst())
        .ifPresent(options::withIndexName);
    if (Snapshot.canListFragments(dataset)) {
      ColumnPaths.of(dataset)
          .forEach(
              (field, path) -> {
                if (path.equals(column)) {
                  options.withIndexUUID(IndexAudit.newId(dataset, field).toString());
                }
              });
    }
    return options.replace(true).build();
  }
}

package io.tensorlane.lance.commit;

import io.tensorlane.lance.OpenVersion;
import io.tensorlane.lance.TableHandle;
import io.tensorlane.lance.index.IndexSpec;
import io.tensorlane.lance.index.VectorModel;
import io.tensorlane.lance.workaround.IndexAudit;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import org.jspecify.annotations.Nullable;
import org.lance.index.IndexOptions;
import org.lance.operation.Operation;

/**
 * Builds an index from all rows in one call of the SDK, in place of any of the same name. It is for
 * the kinds that {@link AddSegments} cannot commit.
 */
public final class CreateIndex implements Change {
  /** Each attempt is a whole build. */
  public static final int MAX_BUILDS = 3;

  private final IndexSpec spec;
  private final @Nullable VectorModel model;
  private long source;
  private UUID id = UUID.randomUUID();

  /** A vector index trains what the model lacks. */
  public CreateIndex(IndexSpec spec, @Nullable VectorModel model) {
    this.spec = spec;
    this.model = model;
  }

  @Override
  public Optional<Operation> plan(OpenVersion latest) {
    source = latest.number();
    id =
        IndexAudit.newId(
            latest,
            spec.column(),
            latest.listsFragments() ? latest.fragments().keySet() : Set.of());
    IndexOptions options =
        spec.on(latest.storedName(spec.column()))
            .options(model)
            .withIndexUUID(id.toString())
            .build();
    return Optional.of(
        new SdkCommit(
            () ->
                latest
                    .table()
                    .run(
                        "index the column '%s' of".formatted(spec.column()),
                        () -> latest.dataset().createIndex(options))));
  }

  @Override
  public boolean isIn(OpenVersion version) {
    return version.dataset().getIndexes().stream().anyMatch(index -> index.uuid().equals(id));
  }

  @Override
  public int maxAttempts() {
    return MAX_BUILDS;
  }

  @Override
  public void finish(TableHandle table) {
    DropIndex.ifStale(table, spec, source, Set.of(id));
  }
}

package io.tensorlane.lance.commit;

import io.tensorlane.lance.OpenVersion;
import io.tensorlane.lance.index.TableIndex;
import io.tensorlane.lance.workaround.IndexRebuild;
import java.util.List;
import java.util.Optional;
import org.lance.index.OptimizeOptions;
import org.lance.operation.Operation;

/** Lets the SDK add the rows that a vector index lacks, where nothing else can. */
public record ExtendIndex(String name) implements Change {
  @Override
  public Optional<Operation> plan(OpenVersion latest) {
    if (!(TableIndex.named(latest, name).flatMap(IndexRebuild::stepFor).orElse(null)
        instanceof IndexRebuild.Extend extend)) {
      return Optional.empty();
    }
    OptimizeOptions options =
        OptimizeOptions.builder()
            .indexNames(List.of(name))
            .numIndicesToMerge(extend.segmentsToMerge())
            .build();
    return Optional.of(
        new SdkCommit(
            () ->
                latest
                    .table()
                    .run(
                        "update the index '%s' of".formatted(name),
                        () -> latest.dataset().optimizeIndices(options))));
  }

  /** After an extension that has landed, the next plan finds nothing to do. */
  @Override
  public boolean isIn(OpenVersion version) {
    return false;
  }

  @Override
  public int maxAttempts() {
    return CreateIndex.MAX_BUILDS;
  }
}

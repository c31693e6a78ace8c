package io.tensorlane.lance.search;

import static java.util.Objects.requireNonNull;

import io.tensorlane.lance.FieldPath;
import io.tensorlane.lance.OpenVersion;
import io.tensorlane.lance.TableHandle;
import io.tensorlane.lance.TableVersion;
import io.tensorlane.lance.index.IndexFiles;
import io.tensorlane.lance.index.IndexSpec;
import io.tensorlane.lance.index.Segment;
import io.tensorlane.lance.index.TableIndex;
import io.tensorlane.lance.index.VectorModel;
import io.tensorlane.lance.jni.ArrowMemory;
import io.tensorlane.lance.scan.RowSelection;
import io.tensorlane.lance.scan.TaskScan;
import io.tensorlane.lance.snapshot.Branches;
import io.tensorlane.lance.snapshot.SharedVersions;
import io.tensorlane.lance.storage.Subfolder;
import io.tensorlane.lance.storage.TableFolder;
import io.tensorlane.lance.workaround.CapitalVectorColumn;
import io.tensorlane.lance.workaround.IndexAudit;
import java.io.IOException;
import java.io.Serializable;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.function.BiFunction;
import java.util.function.UnaryOperator;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.apache.arrow.vector.util.VectorBatchAppender;
import org.jspecify.annotations.Nullable;
import org.lance.Dataset;
import org.lance.index.Index;
import org.lance.index.vector.VectorTrainer;

/** The steps of building an index, each of which one task takes. None commits. */
public record SegmentWriter(TableVersion version, IndexSpec spec) implements Serializable {
  private static final String UNLISTED_NAME = "tensorlane_segment";

  /** From a sample of all rows. */
  public VectorModel train() {
    return spelled(
        (dataset, own) -> {
          float[] centroids =
              VectorTrainer.trainIvfCentroids(
                  dataset, own.column(), own.partitioning().build(), own.metric().inSdk());
          VectorModel partitions = new VectorModel(centroids, null);
          return own.kind().hasCodebook()
              ? withCodebook(dataset, own, partitions)
                  .orElseGet(
                      () ->
                          new VectorModel(
                              centroids,
                              VectorTrainer.trainPqCodebook(
                                  dataset,
                                  own.column(),
                                  own.quantizer().build(),
                                  own.metric().inSdk())))
              : partitions;
        });
  }

  /** The id for a segment of these fragments. */
  public UUID newId(List<Integer> fragments) {
    try (SharedVersions.Lease lease = SharedVersions.lease(version)) {
      return IndexAudit.newId(lease.version, spec.column(), fragments);
    }
  }

  /** Writes a segment, or a part of the one with this id. */
  public Segment write(UUID id, List<Integer> fragments, @Nullable VectorModel model) {
    try (TaskScan scan = new TaskScan(version, new RowSelection.Fragments(fragments))) {
      scan.checkFiles(Set.of(spec.column()));
    }
    // The SDK builds a part of a BITMAP from one fragment.
    List<List<Integer>> calls =
        spec.kind() == IndexSpec.Kind.BITMAP
            ? fragments.stream().map(List::of).toList()
            : List.of(fragments);
    return spelled(
        (dataset, own) -> {
          Index written = null;
          for (List<Integer> some : calls) {
            written =
                dataset.createIndex(
                    own.options(model)
                        .withIndexName(UNLISTED_NAME)
                        .withIndexUUID(id.toString())
                        .withFragmentIds(some)
                        .build());
          }
          return new Segment(requireNonNull(written), fragments);
        });
  }

  /**
   * Writes a segment of all rows, for the kinds that the SDK only builds and commits in one call.
   * It commits to a temporary clone, so that no client can see an index that has gone stale
   * meanwhile.
   */
  public Segment writeWhole(List<Integer> fragments) {
    UUID id = newId(fragments);
    TableHandle table = version.table();
    TableFolder folder = table.folder().orElseThrow();
    // Here a vacuum finds what a killed task leaves.
    String clone = IndexFiles.folderOf(UUID.randomUUID());
    try (OpenVersion open = version.open()) {
      return table.call(
          "index the column '%s' of".formatted(spec.column()),
          () -> {
            String uri = table.address().uri() + "/" + clone;
            Map<String, String> storage = open.storageOptions();
            try (Dataset copy =
                storage.isEmpty()
                    ? open.dataset().shallowClone(uri, Branches.inSdk(version))
                    : open.dataset().shallowClone(uri, Branches.inSdk(version), storage)) {
              Index built =
                  copy.createIndex(
                      spec.on(open.storedName(spec.column()))
                          .options(null)
                          .withIndexUUID(id.toString())
                          .build());
              IndexFiles.copy(
                  new Subfolder(folder, clone), id, folder, id, UnaryOperator.identity());
              return new Segment(built, fragments);
            } finally {
              folder.deleteTree(clone);
            }
          });
    }
  }

  /** Copies a full-text segment in as one more part of the one with this id. */
  public UUID absorb(UUID id, UUID segment) throws IOException {
    IndexFiles.copy(
        IndexFiles.holderOf(version.table(), segment).folder().orElseThrow(),
        segment,
        version.table().folder().orElseThrow(),
        id,
        name -> name.equals("metadata.lance") ? "part_0_" + name : name);
    return id;
  }

  /**
   * It renames and deletes the parts, so it cannot be tried again. Empty for text without a single
   * token, of which the SDK writes no part.
   */
  public Optional<Segment> merge(Segment whole) {
    return spelled(
        (dataset, own) -> {
          try {
            dataset.mergeIndexMetadata(whole.id.toString(), own.kind().inSdk(), Optional.empty());
          } catch (IllegalArgumentException e) {
            if (String.valueOf(e.getMessage()).contains("No partition metadata files found")) {
              return Optional.empty();
            }
            throw e;
          }
          return Optional.of(whole);
        });
  }

  /**
   * The SDK's trainer fits a codebook to the vectors, and the index then applies it to their
   * distances from the centroids. A whole build of a sample fits it to those. Empty if the sample
   * has too few vectors.
   */
  private Optional<VectorModel> withCodebook(
      Dataset dataset, IndexSpec own, VectorModel partitions) {
    int codes = 1 << own.quantizer().build().getNumBits();
    long rows = (long) codes * own.quantizer().build().getSampleRate();
    try (ScratchTable scratch = new ScratchTable();
        ArrowReader sample = dataset.sample(rows, List.of(FieldPath.of(own.column()).quoted()));
        FieldVector vectors =
            sample.getVectorSchemaRoot().getVector(0).getField().createVector(ArrowMemory.root())) {
      vectors.allocateNew();
      while (sample.loadNextBatch()) {
        VectorBatchAppender.batchAppend(vectors, sample.getVectorSchemaRoot().getVector(0));
      }
      if (vectors.getValueCount() - vectors.getNullCount()
          < Math.max(own.leastRows(), vectors.getValueCount() / 2)) {
        return Optional.empty();
      }
      scratch.fill(vectors);
      scratch.index(own, partitions);
      try (OpenVersion built = scratch.table.openLatest()) {
        return VectorModel.of(TableIndex.all(built).get(0), own.kind());
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** On a handle of its own, since the SDK may change one that builds. */
  private <T> T spelled(BiFunction<Dataset, IndexSpec, T> work) {
    try (OpenVersion open = version.open()) {
      return version
          .table()
          .call(
              "index the column '%s' of".formatted(spec.column()),
              () -> CapitalVectorColumn.spelled(open, spec, work));
    }
  }
}

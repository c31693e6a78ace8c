package io.tensorlane.lance;

import io.tensorlane.lance.jni.ArrowMemory;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.FieldType;
import org.apache.arrow.vector.types.pojo.Schema;
import org.apache.spark.sql.DataFrameWriter;
import org.apache.spark.sql.Row;
import org.lance.CommitBuilder;
import org.lance.Dataset;
import org.lance.FragmentMetadata;
import org.lance.Transaction;
import org.lance.WriteParams;
import org.lance.compaction.CompactionOptions;
import org.lance.index.DistanceType;
import org.lance.index.Index;
import org.lance.index.IndexOptions;
import org.lance.index.IndexParams;
import org.lance.index.IndexType;
import org.lance.index.OptimizeOptions;
import org.lance.index.scalar.InvertedIndexParams;
import org.lance.index.scalar.ScalarIndexParams;
import org.lance.index.vector.IvfBuildParams;
import org.lance.index.vector.VectorIndexParams;
import org.lance.index.vector.VectorTrainer;
import org.lance.ipc.ScanOptions;
import org.lance.operation.Merge;
import org.lance.operation.Operation;
import org.lance.operation.Update;

/** What other programs do to a local table and its indexes, through the bare SDK. */
public record OtherClient(String path) {
  public <T> T get(Function<Dataset, T> question) {
    try (Dataset table = Dataset.open(path)) {
      return question.apply(table);
    }
  }

  void run(Consumer<Dataset> change) {
    try (Dataset table = Dataset.open(path)) {
      change.accept(table);
    }
  }

  /** An empty table with stable row ids, and the columns of another. */
  void createWithStableRowIds(String like) {
    new OtherClient(like)
        .run(
            model ->
                Dataset.create(
                        model.allocator(),
                        path,
                        model.getSchema(),
                        new WriteParams.Builder().withEnableStableRowIds(true).build())
                    .close());
  }

  /** Each row's id, and the versions that made it and last changed it. */
  List<String> rowVersions() {
    List<String> columns =
        List.of("_rowid", "_row_created_at_version", "_row_last_updated_at_version");
    List<String> rows = new ArrayList<>();
    run(
        table -> {
          try (ArrowReader batches =
              table.newScan(new ScanOptions.Builder().columns(columns).build()).scanBatches()) {
            while (batches.loadNextBatch()) {
              batches
                  .getVectorSchemaRoot()
                  .contentToTSVString()
                  .lines()
                  .skip(1)
                  .forEach(row -> rows.add(row.replace('\t', ' ')));
            }
          } catch (IOException e) {
            throw new UncheckedIOException(e);
          }
        });
    return rows.stream().sorted().toList();
  }

  /** An empty table of format 2.2, with an id and its kind of blobs. */
  void createWithBlobStructs() {
    Field blob =
        new Field(
            "video",
            new FieldType(
                true,
                ArrowType.Struct.INSTANCE,
                null,
                Map.of("ARROW:extension:name", "lance.blob.v2")),
            List.of(
                Field.nullable("data", ArrowType.LargeBinary.INSTANCE),
                Field.nullable("uri", ArrowType.Utf8.INSTANCE)));
    Dataset.create(
            ArrowMemory.root(),
            path,
            new Schema(List.of(Field.nullable("id", new ArrowType.Int(64, true)), blob)),
            new WriteParams.Builder().withDataStorageVersion("2.2").build())
        .close();
  }

  void index(String column, String type) {
    run(table -> table.createIndex(options(column, type).replace(true).build()));
  }

  /** One segment for each fragment, as lance-spark's workers build them. */
  void indexInSegments(String column, String type) {
    run(
        table -> {
          List<Index> segments =
              table.getFragments().stream()
                  .map(fragment -> segment(table, column, type, fragment.getId()))
                  .toList();
          table.commitExistingIndexSegments(column + "_idx", column, segments);
        });
  }

  /** Adds the new rows to each index, in a segment of their own if none is to be merged. */
  void optimizeIndexes(int segmentsToMerge) {
    run(
        table ->
            table.optimizeIndices(
                OptimizeOptions.builder().numIndicesToMerge(segmentsToMerge).build()));
  }

  /** A deferred compaction leaves the indexes as they are, and adds a fragment reuse index. */
  void compact(boolean deferred) {
    run(table -> table.compact(CompactionOptions.builder().withDeferIndexRemap(deferred).build()));
  }

  /**
   * Gives a fragment the file of other rows, as many as it has, under the same addresses. An update
   * takes the fragment out of the indexes, and a merge does not.
   */
  public void updateInPlace(int fragment, DataFrameWriter<Row> rows, boolean asMerge) {
    FragmentMetadata written = fragmentOf(rows);
    run(
        table -> {
          FragmentMetadata old = table.getFragment(fragment).metadata();
          FragmentMetadata updated =
              new FragmentMetadata(
                  fragment,
                  written.getFiles(),
                  old.getPhysicalRows(),
                  old.getDeletionFile(),
                  old.getRowIdMeta());
          Operation operation =
              asMerge
                  ? Merge.builder()
                      .schema(table.getSchema())
                      .fragments(
                          table.getFragments().stream()
                              .map(each -> each.getId() == fragment ? updated : each.metadata())
                              .toList())
                      .build()
                  : Update.builder()
                      .updatedFragments(List.of(updated))
                      .fieldsModified(
                          IntStream.of(old.getFiles().get(0).getFields()).asLongStream().toArray())
                      .updateMode(Optional.of(Update.UpdateMode.RewriteColumns))
                      .build();
          try (Transaction change = new Transaction(table.version(), operation)) {
            new CommitBuilder(table).execute(change).close();
          }
        });
  }

  /** Adds the rows as one fragment. */
  void append(DataFrameWriter<Row> rows) {
    Operation append =
        org.lance.operation.Append.builder().fragments(List.of(fragmentOf(rows))).build();
    run(
        table -> {
          try (Transaction change = new Transaction(table.version(), append)) {
            new CommitBuilder(table).execute(change).close();
          }
        });
  }

  /** Puts only its data file in the table's folder. */
  private FragmentMetadata fragmentOf(DataFrameWriter<Row> rows) {
    String source = path + "-" + UUID.randomUUID();
    rows.save(source);
    FragmentMetadata written =
        new OtherClient(source).get(table -> table.getFragments().get(0).metadata());
    String file = written.getFiles().get(0).getPath();
    try {
      Files.copy(Path.of(source, "data", file), Path.of(path, "data", file));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return written;
  }

  private static Index segment(Dataset table, String column, String type, int fragment) {
    IndexOptions.Builder options = options(column, type);
    if (type.equals("IVF_FLAT")) {
      // Each segment has centroids of its own.
      IvfBuildParams.Builder cells = new IvfBuildParams.Builder().setNumPartitions(2 + fragment);
      cells.setCentroids(VectorTrainer.trainIvfCentroids(table, column, cells.build()));
      options =
          IndexOptions.builder(
              List.of(column),
              IndexType.IVF_FLAT,
              IndexParams.builder()
                  .setVectorIndexParams(new VectorIndexParams.Builder(cells.build()).build())
                  .build());
    }
    return table.createIndex(
        options.withIndexName(column + "_idx").withFragmentIds(List.of(fragment)).build());
  }

  private static IndexOptions.Builder options(String column, String type) {
    IndexParams.Builder parameters = IndexParams.builder();
    switch (type) {
      case "IVF_FLAT" ->
          parameters.setVectorIndexParams(VectorIndexParams.ivfFlat(4, DistanceType.L2));
      case "INVERTED" ->
          parameters.setScalarIndexParams(
              InvertedIndexParams.builder()
                  .baseTokenizer("whitespace")
                  .language("English")
                  .withPosition(true)
                  .build());
      default ->
          parameters.setScalarIndexParams(
              ScalarIndexParams.create(
                  type.toLowerCase(Locale.ROOT).replace("_", ""),
                  type.equals("ZONEMAP") ? "{\"rows_per_zone\": 32}" : "{}"));
    }
    return IndexOptions.builder(List.of(column), IndexType.valueOf(type), parameters.build());
  }
}

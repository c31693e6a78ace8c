package io.tensorlane.connector.tfrecord;

import io.tensorlane.connector.interop.JavaFileIndex;
import io.tensorlane.connector.interop.ScalaCollections;
import io.tensorlane.format.ColumnKeys;
import io.tensorlane.format.UsageException;
import io.tensorlane.format.tfrecord.DatasetInfo;
import io.tensorlane.format.tfrecord.Dtype;
import io.tensorlane.format.tfrecord.NameMatching;
import io.tensorlane.format.tfrecord.RecordType;
import io.tensorlane.format.tfrecord.Tensor;
import io.tensorlane.format.tfrecord.TfdsColumn;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.hadoop.fs.FileStatus;
import org.apache.parquet.example.data.Group;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.execution.datasources.PartitioningAwareFileIndex;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.unsafe.types.UTF8String;
import org.jspecify.annotations.Nullable;

/** The shards of TensorFlow Datasets folders, with their split as a partition column. */
final class TfdsIndex extends JavaFileIndex {
  private final ReadContext context;
  private final Optional<StructField> splitColumn;
  private TfdsListing listing;
  private List<Group> groups = List.of();

  /** A given schema has the column of splits only if it names it. */
  static Optional<TfdsIndex> over(
      PartitioningAwareFileIndex files, ReadContext context, Optional<StructType> given) {
    return TfdsListing.of(context, ScalaCollections.toList(files.allFiles()))
        .map(
            listing ->
                new TfdsIndex(
                    files,
                    context,
                    listing,
                    listing
                        .splitColumn(files.partitionSchema())
                        .filter(
                            split ->
                                context.options().recordType() != RecordType.BYTE_ARRAY
                                    || given.isPresent())
                        .flatMap(
                            split ->
                                given.isEmpty()
                                    ? Optional.of(split)
                                    : named(split, given.get(), context.options().matching()))));
  }

  private TfdsIndex(
      PartitioningAwareFileIndex base,
      ReadContext context,
      TfdsListing listing,
      Optional<StructField> splitColumn) {
    super(context.session(), base);
    this.context = context;
    this.listing = listing;
    this.splitColumn = splitColumn;
    regroup();
  }

  synchronized TfdsListing listing() {
    return listing;
  }

  /** Without the splits. A tensor's shape comes from its feature, since DDL cannot spell one. */
  StructType dataColumns(StructType given) {
    Map<String, TfdsColumn> features = new HashMap<>();
    listing()
        .folders()
        .get(0)
        .columns()
        .orElse(List.of())
        .forEach(column -> features.put(column.tensor().name(), column));
    return new StructType(
        Stream.of(given.fields())
            .filter(
                field -> splitColumn.filter(split -> split.name().equals(field.name())).isEmpty())
            .map(
                field ->
                    Optional.ofNullable(features.get(field.name()))
                        .filter(
                            feature ->
                                !field.metadata().contains(ColumnKeys.TFDS_FEATURE)
                                    && needsItsLayout(feature.tensor()))
                        .map(
                            feature ->
                                new StructField(
                                    field.name(),
                                    field.dataType(),
                                    true,
                                    feature.toField(List.of()).metadata()))
                        .filter(described -> TfdsColumn.of(described).isPresent())
                        .orElse(field))
            .toArray(StructField[]::new));
  }

  @Override
  public synchronized void refresh() {
    base.refresh();
    listing =
        TfdsListing.of(context, ScalaCollections.toList(base.allFiles()))
            .orElseThrow(
                () ->
                    new UsageException(
                        "%s no longer holds a TensorFlow Datasets folder. Load it again."
                            .formatted(base.rootPaths().mkString(", "))));
    regroup();
  }

  @Override
  protected StructType partitionColumns() {
    return splitColumn.map(base.partitionSchema()::add).orElseGet(base::partitionSchema);
  }

  @Override
  protected synchronized List<Group> groups() {
    return groups;
  }

  @Override
  protected void beforeReading(List<InternalRow> partitions) {
    Set<String> read =
        partitions.stream()
            .filter(values -> splitColumn.isPresent())
            .map(values -> String.valueOf(values.get(values.numFields() - 1, DataTypes.StringType)))
            .collect(Collectors.toSet());
    listing()
        .missing()
        .forEach(
            (path, shard) -> {
              if (splitColumn.isEmpty() || read.contains(shard.split())) {
                throw TfdsListing.absence(path);
              }
            });
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof TfdsIndex index
        && base.equals(index.base)
        && splitColumn.equals(index.splitColumn)
        && context.given().equals(index.context.given());
  }

  @Override
  public int hashCode() {
    return base.hashCode();
  }

  private void regroup() {
    List<Group> all = new ArrayList<>();
    for (Group folder : groupsOf(base)) {
      Map<String, List<FileStatus>> bySplit = new TreeMap<>();
      // A split whose shards are all missing must be found missing too.
      listing.missing().values().forEach(shard -> bySplit.put(shard.split(), new ArrayList<>()));
      for (FileStatus file : folder.files()) {
        DatasetInfo.Shard shard = listing.shards().get(file);
        if (shard != null) {
          bySplit.computeIfAbsent(shard.split(), any -> new ArrayList<>()).add(file);
        }
      }
      bySplit.forEach(
          (split, files) ->
              all.add(
                  new Group(valuesOf(folder.values(), split), files.stream().sorted().toList())));
    }
    groups = all;
  }

  private InternalRow valuesOf(InternalRow folder, String split) {
    List<@Nullable Object> values =
        new ArrayList<>(ScalaCollections.view(folder.toSeq(base.partitionSchema())));
    if (splitColumn.isPresent()) {
      values.add(split.isEmpty() ? null : UTF8String.fromString(split));
    }
    return new GenericInternalRow(values.toArray());
  }

  private static boolean needsItsLayout(Tensor tensor) {
    return tensor.isEncoded() || tensor.dimensions().size() > 1 || tensor.dtype() == Dtype.UINT64;
  }

  private static Optional<StructField> named(
      StructField split, StructType given, NameMatching matching) {
    return Stream.of(given.fields())
        .filter(
            field ->
                matching.fold(field.name()).equals(split.name())
                    && field.dataType().equals(split.dataType()))
        .findAny()
        .map(field -> new StructField(field.name(), split.dataType(), true, split.metadata()));
  }
}

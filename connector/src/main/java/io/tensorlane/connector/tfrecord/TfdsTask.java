package io.tensorlane.connector.tfrecord;

import io.tensorlane.format.UnfitDataException;
import io.tensorlane.format.tfrecord.RecordLayout;
import io.tensorlane.format.tfrecord.TfdsDescription;
import io.tensorlane.serializer.example.RecordSerializer;
import java.io.Closeable;
import java.io.IOException;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import org.apache.commons.io.IOUtils;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.spark.TaskContext;
import org.apache.spark.executor.OutputMetrics;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.unsafe.types.UTF8String;
import org.jspecify.annotations.Nullable;

/** Writes one partition's rows to a staging folder, in a file for each split. */
final class TfdsTask {
  private static final int MAX_SPLITS = 100;

  /** One staged file. Not a record, which Spark's Kryo cannot serialize. */
  static final class Shard implements Serializable {
    private static final long serialVersionUID = 1L;

    final String split;
    final String name;

    /** The columns that its task met a null in. */
    @SuppressWarnings("serial") // It is a HashSet.
    final Set<String> optional;

    long records;
    long bytes;

    private Shard(String split, String name, Set<String> optional) {
      this.split = split;
      this.name = name;
      this.optional = optional;
    }
  }

  private record Open(Shard shard, TfRecordOutputWriter writer) {}

  private final TfdsOptions options;
  private final Path staging;
  private final Configuration hadoop;
  private final RecordSerializer serializer;
  private final Set<String> optional = new HashSet<>();
  private final Consumer<@Nullable InternalRow> survey;
  private final UTF8String ofAllRows;
  private final Map<UTF8String, Open> open = new HashMap<>();
  private final List<Shard> shards = new ArrayList<>();

  TfdsTask(TfdsOptions options, Path staging, Configuration hadoop) {
    this.options = options;
    this.staging = staging;
    this.hadoop = hadoop;
    serializer = options.records().newSerializer(options.storedColumns());
    survey = surveyOf("", options.storedColumns());
    ofAllRows = UTF8String.fromString(options.split());
  }

  List<Shard> write(Iterator<InternalRow> rows) throws IOException {
    Closeable all =
        () ->
            IOUtils.close(
                open.values().stream()
                    .<Closeable>map(file -> file.writer::close)
                    .toArray(Closeable[]::new));
    try (all) {
      while (rows.hasNext()) {
        InternalRow row = rows.next();
        survey.accept(row);
        Open file = fileFor(options.split().isEmpty() ? splitOf(row) : ofAllRows);
        file.writer.write(row);
        file.shard.records++;
        file.shard.bytes = file.writer.bytes();
      }
    }
    OutputMetrics metrics = TaskContext.get().taskMetrics().outputMetrics();
    metrics.setRecordsWritten(shards.stream().mapToLong(shard -> shard.records).sum());
    metrics.setBytesWritten(shards.stream().mapToLong(shard -> shard.bytes).sum());
    return shards;
  }

  private UTF8String splitOf(InternalRow row) {
    if (row.isNullAt(options.splitOrdinal())) {
      throw new UnfitDataException("a row's split is null. Give it one, or filter it out.");
    }
    return row.getUTF8String(options.splitOrdinal());
  }

  private Open fileFor(UTF8String split) throws IOException {
    Open file = open.get(split);
    if (file != null && file.shard.records != options.maxRecordsPerFile()) {
      return file;
    }
    String name = split.toString();
    Optional<String> fault =
        open.size() >= MAX_SPLITS && file == null
            ? Optional.of("A dataset has 100 splits at most.")
            : TfdsOptions.faultOf(name);
    if (fault.isPresent()) {
      throw new UnfitDataException(
          "a row cannot be in the split '%s'. %s".formatted(name, fault.get()));
    } else if (file != null) {
      open.remove(split).writer.close();
    }
    // Only the attempt that Spark takes the result of has its files moved.
    Shard shard =
        new Shard(name, TaskContext.get().taskAttemptId() + "-" + shards.size(), optional);
    shards.add(shard);
    file =
        new Open(
            shard,
            new TfRecordOutputWriter(
                new Path(staging, shard.name).toString(), serializer, options.records(), hadoop));
    open.put(split.copy(), file);
    return file;
  }

  /** Notes the nulls in a struct, and checks the lengths that features.json will state. */
  private Consumer<@Nullable InternalRow> surveyOf(String prefix, StructType struct) {
    List<Consumer<@Nullable InternalRow>> fields = new ArrayList<>();
    for (int i = 0; i < struct.size(); i++) {
      int ordinal = i;
      StructField field = struct.fields()[i];
      String name = prefix + field.name();
      int size =
          TfdsDescription.fixedShape(field).stream().reduce((one, other) -> one * other).orElse(-1);
      if (RecordLayout.stored(field.dataType()) instanceof StructType inner) {
        Consumer<@Nullable InternalRow> members = surveyOf(name + "/", inner);
        fields.add(
            row ->
                members.accept(
                    row == null || row.isNullAt(ordinal)
                        ? null
                        : row.getStruct(ordinal, inner.size())));
      } else {
        fields.add(
            row -> {
              if (row == null || row.isNullAt(ordinal)) {
                optional.add(name);
              } else if (size >= 0 && row.getArray(ordinal).numElements() != size) {
                throw new UnfitDataException(
                        "an array has %d values, but the column's vectors have %d."
                            .formatted(row.getArray(ordinal).numElements(), size))
                    .inColumn(name);
              }
            });
      }
    }
    return row -> fields.forEach(field -> field.accept(row));
  }
}

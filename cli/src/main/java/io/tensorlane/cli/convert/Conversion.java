package io.tensorlane.cli.convert;

import io.tensorlane.api.DataFormat;
import io.tensorlane.cli.source.Columns;
import io.tensorlane.cli.source.DatasetCard;
import io.tensorlane.cli.source.Formulas;
import io.tensorlane.cli.source.JsonCheck;
import io.tensorlane.cli.source.ParquetFiles;
import io.tensorlane.cli.source.Providers;
import io.tensorlane.cli.source.SafeNames;
import io.tensorlane.cli.source.Source;
import io.tensorlane.cli.terminal.Console;
import io.tensorlane.format.UsageException;
import io.tensorlane.format.tfrecord.Tensor;
import io.tensorlane.format.tfrecord.TfdsColumn;
import io.tensorlane.format.tfrecord.TfdsDescription;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeoutException;
import java.util.stream.Stream;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.DataFrameWriter;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SaveMode;
import org.apache.spark.sql.execution.datasources.DataSource;
import org.apache.spark.sql.types.StructType;

/** Reads a source and writes a target. A failure leaves the target as it was. */
public final class Conversion {
  private final Source source;
  private final Target target;
  private final Sharding sharding;
  private final Assignment assignment;
  private final Console console;

  public Conversion(
      Source source, Target target, Sharding sharding, Assignment assignment, Console console) {
    this.assignment = assignment;
    this.source = source;
    this.target = target;
    this.sharding = sharding;
    this.console = console;
  }

  /** Gives what each split holds, or nothing if the mode says to leave the target alone. */
  public Map<Split, Written> run(Selection selection, Encoding given)
      throws IOException, TimeoutException {
    target.requireApartFrom(source);
    if (target.mode() == SaveMode.Ignore && target.exists()) {
      return Map.of();
    }
    target.requireWritable(given.isTfds() ? List.of(Split.WHOLE) : sharding.splits(), given);
    console.step("Inferring the schema");
    JsonCheck.run(source);
    Dataset<Row> all = source.load();
    target.requireApartFromFiles(all);
    Splitting splitting = new Splitting(source, sharding, assignment, given);
    Dataset<Row> selected = splitting.select(all, selection);
    Dataset<Row> rows = Columns.relabel(selected, SafeNames.original(selected.schema()));
    Encoding encoding =
        given.suitedTo(
            source, rows.schema(), sharding.shards().isPresent(), target.path().forSpark());
    List<String> rounded = encoding.roundedFeatures(rows.schema());
    if (!rounded.isEmpty()) {
      console.message(
          "warning: TFRecord has only 32-bit floats, so these are rounded: "
              + String.join(", ", rounded));
    }
    console.step("Numbering the rows");
    Map<Split, Dataset<Row>> parts = splitting.deal(rows, selection, all.schema());
    List<Split> splits = List.copyOf(parts.keySet());
    target.requireSameFolders(splits);
    target.requireSameTypes(
        splits,
        parts
            .values()
            .iterator()
            .next()
            .drop(encoding.partitionColumns().toArray(String[]::new))
            .schema());
    console.step("Writing");
    Map<Split, Written> written =
        target.isWrittenInPlace(splits, encoding)
            ? writeInPlace(parts, encoding)
            : writeStaged(parts, encoding);
    if (encoding.isTfds()) {
      warnOfNulls(rows.schema());
    }
    return written;
  }

  /** The writer has only Spark's log for it. */
  private void warnOfNulls(StructType columns) throws IOException {
    // With this option the schema is that of features.json.
    Dataset<Row> stored =
        source
            .spark()
            .read()
            .format(Providers.of(DataFormat.TFRECORD))
            .option("bytesAs", "string")
            .option(DataSource.GLOB_PATHS_KEY(), false)
            .load(target.path().forSpark());
    List<Tensor> tensors =
        Stream.of(stored.schema().fields())
            .flatMap(column -> TfdsColumn.of(column).stream())
            .map(TfdsColumn::tensor)
            .toList();
    Set<String> optional =
        TfdsDescription.differences(tensors, TfdsDescription.of(columns, Set.of()).tensors());
    optional.retainAll(tensors.stream().map(Tensor::name).toList());
    if (!optional.isEmpty()) {
      console.message(
          "warning: TFDS has no nulls, so it gives these as sequences, which are empty for a null: "
              + String.join(", ", optional));
    }
  }

  private Map<Split, Written> writeInPlace(Map<Split, Dataset<Row>> parts, Encoding encoding)
      throws IOException, TimeoutException {
    Map<Split, Written> written = new LinkedHashMap<>();
    for (Map.Entry<Split, Dataset<Row>> part : parts.entrySet()) {
      String folder = target.folderOf(part.getKey());
      StructType table =
          target.mode() == SaveMode.Append && target.format() == DataFormat.LANCE
              ? columnsOfTable(folder, encoding)
              : new StructType();
      written.put(
          part.getKey(), save(encoding.writer(part.getValue(), table).mode(target.mode()), folder));
    }
    if (target.format() != DataFormat.LANCE) {
      finish(target.path().qualified(), parts.keySet(), encoding);
    }
    return written;
  }

  private Map<Split, Written> writeStaged(Map<Split, Dataset<Row>> parts, Encoding encoding)
      throws IOException, TimeoutException {
    Map<Split, Written> written = new LinkedHashMap<>();
    try (Staging staging = new Staging(target.path())) {
      for (Map.Entry<Split, Dataset<Row>> part : parts.entrySet()) {
        DataFrameWriter<Row> writer =
            encoding.writer(part.getValue(), new StructType()).mode(SaveMode.Append);
        written.put(part.getKey(), save(writer, staging.folderOf(part.getKey())));
      }
      if (target.format() != DataFormat.LANCE) {
        finish(new Path(staging.folderOf(Split.WHOLE)), parts.keySet(), encoding);
      }
      if (sharding.isWanted() && !encoding.isTfds()) {
        staging.numberFiles();
      }
      staging.publish(target.mode() == SaveMode.Overwrite);
    }
    return written;
  }

  /** Leaves the folder as its later readers need it. */
  private void finish(Path folder, Set<Split> splits, Encoding encoding) throws IOException {
    FileSystem files = target.path().fileSystem();
    if (!splits.contains(Split.WHOLE)) {
      DatasetCard.describe(files, folder);
    }
    for (Split split : splits) {
      Path own = split.equals(Split.WHOLE) ? folder : new Path(folder, split.name());
      if (encoding.escapesFormulas()) {
        Formulas.markEscaped(files, own);
      } else if (encoding.format() == DataFormat.PARQUET) {
        ParquetFiles.removeEmptyFirst(files, own);
      }
    }
  }

  private Written save(DataFrameWriter<Row> writer, String folder) throws TimeoutException {
    try (WriteTally tally = WriteTally.start(source.spark().sparkContext())) {
      writer.save(folder);
      return tally.total();
    }
  }

  private StructType columnsOfTable(String folder, Encoding encoding) {
    try {
      return source
          .spark()
          .read()
          .format(Providers.of(DataFormat.LANCE))
          .options(encoding.options())
          .load(folder)
          .schema();
    } catch (UsageException noTable) {
      // If the cause is another, the write will meet it too.
      return new StructType();
    }
  }
}

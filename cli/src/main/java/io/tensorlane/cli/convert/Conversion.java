package io.tensorlane.cli.convert;

import io.tensorlane.api.DataFormat;
import io.tensorlane.cli.source.Columns;
import io.tensorlane.cli.source.JsonCheck;
import io.tensorlane.cli.source.Providers;
import io.tensorlane.cli.source.SafeNames;
import io.tensorlane.cli.source.Source;
import io.tensorlane.cli.terminal.Console;
import io.tensorlane.format.UsageException;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeoutException;
import java.util.function.UnaryOperator;
import org.apache.spark.sql.DataFrameWriter;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SaveMode;
import org.apache.spark.sql.types.StructType;

/** Reads a source and writes a target. A failure leaves the target as it was. */
public final class Conversion {
  private final Source source;
  private final Target target;
  private final Sharding sharding;
  private final Console console;

  public Conversion(Source source, Target target, Sharding sharding, Console console) {
    this.source = source;
    this.target = target;
    this.sharding = sharding;
    this.console = console;
  }

  /** Gives what each split holds, or nothing if the mode says to leave the target alone. */
  public Map<Split, Written> run(UnaryOperator<Dataset<Row>> selection, Encoding given)
      throws IOException, TimeoutException {
    target.requireApartFrom(source);
    if (target.mode() == SaveMode.Ignore && target.exists()) {
      return Map.of();
    }
    target.requireWritable(sharding.splits(), given);
    console.step("Inferring the schema");
    Dataset<Row> all = source.load();
    target.requireApartFromFiles(all);
    JsonCheck.run(source);
    Dataset<Row> selected = selection.apply(all);
    Dataset<Row> rows = Columns.relabel(selected, SafeNames.original(selected.schema()));
    Encoding encoding = given.suitedTo(source, rows.schema(), sharding.shards().isPresent());
    List<String> rounded = encoding.roundedFeatures(rows.schema());
    if (!rounded.isEmpty()) {
      console.message(
          "warning: TFRecord has only 32-bit floats, so these are rounded: "
              + String.join(", ", rounded));
    }
    target.requireSameTypes(
        sharding.splits(), rows.drop(encoding.partitionColumns().toArray(String[]::new)).schema());
    console.step("Numbering the rows");
    Map<Split, Dataset<Row>> parts = sharding.apply(rows);
    console.step("Writing");
    return target.isWrittenInPlace(sharding.splits(), encoding)
        ? writeInPlace(parts, encoding)
        : writeStaged(parts, encoding);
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
      if (sharding.isWanted()) {
        staging.numberFiles();
      }
      staging.publish(target.mode() == SaveMode.Overwrite);
    }
    return written;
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

package io.tensorlane.cli;

import io.tensorlane.api.DataFormat;
import io.tensorlane.cli.inspect.Preview;
import io.tensorlane.cli.source.JsonCheck;
import io.tensorlane.cli.source.JsonSchemas;
import io.tensorlane.cli.source.Source;
import io.tensorlane.cli.terminal.Console;
import io.tensorlane.format.UsageException;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** {@code tensorlane show}. */
@Command(
    name = "show",
    description = "Prints the schema and the first rows.",
    footer = {
      "  tensorlane show --sample",
      "  tensorlane show data/train --rows 20",
      "  tensorlane show logs/events.out --read-option recordType=ByteArray"
    })
final class ShowCommand extends InspectCommand {
  private static final long LARGE_BYTES = 32 << 20;
  private static final int SAMPLE_LINES = 10_000;
  private static final String INFERENCE_BYTES = "inferenceBytes";

  @Option(
      names = {"-n", "--rows"},
      paramLabel = "N",
      description = "How many rows to print (default: ${DEFAULT-VALUE}).")
  private int rows = 10;

  @Override
  void checkFlags() {
    super.checkFlags();
    if (rows < 0) {
      throw new UsageException("--rows cannot be " + rows + ". Use 0 or more.");
    }
  }

  @Override
  boolean inspect(Source source, Console console) throws IOException {
    Optional<Source> sampled = sampled(source);
    if (source.bytes() <= LARGE_BYTES) {
      JsonCheck.run(source);
    }
    Dataset<Row> data = sampled.orElse(source).load();
    if (sampled.isPresent()) {
      console.message(
          "The input is large, so this schema is inferred from a sample and may lack rare columns."
              + " 'tensorlane schema' reads all of it.");
    }
    List<Row> first = data.takeAsList(rows);
    console.print(
        Preview.schema(data.schema())
            + System.lineSeparator()
            + Preview.rows(data.schema(), first));
    return true;
  }

  /** Empty if the schema needs no inference, or the input is small. */
  private Optional<Source> sampled(Source source) {
    if (source.format() == DataFormat.LANCE
        || source.schema().isPresent()
        || source.holdsRawRecords()
        || source.options().containsKey(INFERENCE_BYTES)
        || source.options().containsKey("multiLine")
        || source.bytes() <= LARGE_BYTES
        || source.format() == DataFormat.CSV
        || source.format() == DataFormat.FILES
        || (source.format() == DataFormat.TFRECORD && !source.isUntypedTfRecord())) {
      return Optional.empty();
    }
    return Optional.of(
        switch (source.format()) {
          case JSON ->
              source.withSchema(JsonSchemas.ofFirstLines(source, Math.max(rows, SAMPLE_LINES)));
          case PARQUET -> source.withOption("mergeSchema", "false");
          default -> source.withOption(INFERENCE_BYTES, String.valueOf(LARGE_BYTES / 2));
        });
  }
}

package io.tensorlane.cli;

import static java.util.Objects.requireNonNull;

import io.tensorlane.format.UsageException;
import java.io.IOException;
import java.io.PrintWriter;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.ArgGroup;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

/** {@code tensorlane show}. */
@Command(
    name = "show",
    description = "Prints the schema and the first rows of TFRecord data.",
    footerHeading = "%nExamples:%n",
    footer = {
      "  tensorlane show --sample",
      "  tensorlane show data/train --rows 20",
      "  tensorlane show logs/events.out --read-option recordType=ByteArray"
    })
final class ShowCommand implements Callable<Integer> {
  @Spec private @Nullable CommandSpec spec;

  @ArgGroup(multiplicity = "1")
  private SourceArgument source = new SourceArgument();

  @Option(
      names = {"-n", "--rows"},
      paramLabel = "N",
      description = "How many rows to print (default: ${DEFAULT-VALUE}).")
  private int rows = 10;

  @Option(
      names = "--read-option",
      paramLabel = "KEY=VALUE",
      description = "An option of the TFRecord source. May be repeated.")
  private Map<String, String> readOptions = new LinkedHashMap<>();

  @Override
  public Integer call() throws IOException {
    if (rows < 0) {
      throw new UsageException("--rows cannot be " + rows + ". Use 0 or more.");
    }
    try (SparkSession spark = Sessions.start()) {
      Dataset<Row> data =
          spark.read().format("tfrecord").options(readOptions).load(source.resolve(spark));
      List<Row> first = data.takeAsList(rows);
      PrintWriter out = requireNonNull(spec).commandLine().getOut();
      out.println(Preview.schema(data.schema()));
      out.print(Preview.rows(data.schema(), first));
      out.flush();
    }
    return ExitCode.OK;
  }
}

package io.tensorlane.cli;

import io.tensorlane.cli.inspect.ColumnStatistics;
import io.tensorlane.cli.inspect.FeatureSpec;
import io.tensorlane.cli.source.JsonCheck;
import io.tensorlane.cli.source.Source;
import io.tensorlane.cli.terminal.Console;
import java.io.IOException;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** {@code tensorlane schema}. */
@Command(
    name = "schema",
    description =
        "Prints each column's type, how often it is present, and its least and greatest length.",
    footer = {
      "  tensorlane schema data/train",
      "  tensorlane schema data/train --as ddl > train.ddl",
      "  tensorlane schema train.lance --as tensorflow > features.py"
    })
final class SchemaCommand extends InspectCommand {
  enum Form {
    TABLE,
    DDL,
    JSON,
    TENSORFLOW
  }

  @Option(
      names = "--as",
      paramLabel = "FORM",
      description =
          "table (the default); ddl or json, for --schema or a job; or tensorflow, for the Python"
              + " feature spec that parses the data or its export.")
  private Form form = Form.TABLE;

  @Override
  boolean inspect(Source source, Console console) throws IOException {
    JsonCheck.run(source);
    console.print(
        switch (form) {
          case TABLE -> ColumnStatistics.describe(source.load());
          case DDL -> source.stored(source.load().schema()).toDDL() + System.lineSeparator();
          case JSON -> source.stored(source.load().schema()).prettyJson() + System.lineSeparator();
          case TENSORFLOW -> FeatureSpec.of(source, console::message);
        });
    return true;
  }
}

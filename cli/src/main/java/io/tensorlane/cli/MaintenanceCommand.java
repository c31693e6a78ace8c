package io.tensorlane.cli;

import io.tensorlane.api.DataFormat;
import io.tensorlane.cli.source.DataPath;
import io.tensorlane.cli.terminal.Console;
import io.tensorlane.cli.terminal.Text;
import io.tensorlane.connector.lance.maintenance.Action;
import java.io.IOException;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.ArgSpec;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;
import picocli.CommandLine.Model.PositionalParamSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** The command for one of a Lance table's maintenance actions. */
@Command
final class MaintenanceCommand extends SparkCommand {
  @Parameters(index = "0", paramLabel = "TABLE", description = "A Lance table's folder.")
  private String path = "";

  @Option(
      names = "--option",
      paramLabel = "KEY=VALUE",
      order = 99,
      description = "A storage option. May be repeated.")
  private Map<String, String> storage = new LinkedHashMap<>();

  private final Action action;
  private final Map<String, ArgSpec> arguments = new LinkedHashMap<>();

  private MaintenanceCommand(Action action) {
    this.action = action;
  }

  static CommandSpec of(Action action) {
    MaintenanceCommand command = new MaintenanceCommand(action);
    String name = action.toString().replace('_', '-');
    CommandSpec spec = CommandSpec.forAnnotatedObject(command).name(name);
    if (name.contains("-")) {
      spec.aliases(action.toString());
    }
    spec.usageMessage()
        .description(action.description)
        .footer("  tensorlane %s items.lance %s".formatted(name, action.example).stripTrailing());
    for (Action.Argument argument : action.arguments) {
      ArgSpec parsed = specOf(argument, spec.positionalParameters().size());
      spec.add(parsed);
      command.arguments.put(argument.option().key(), parsed);
    }
    return spec;
  }

  @Override
  void checkFlags() {
    action.check(given());
  }

  @Override
  boolean expectsLance() {
    return true;
  }

  @Override
  boolean run(SparkSession spark, Console console) throws IOException {
    String folder = new DataPath(spark, path).recovered(Optional.of(DataFormat.LANCE)).forSpark();
    console.step("Running " + action);
    Map<String, String> given = given();
    Dataset<Row> report = action.run(spark, folder, storage, given);
    switch (action) {
      case RESTORE ->
          console.message(
              "Restored %s as version %s."
                  .formatted(
                      given.getOrDefault("version", given.get("timestamp")),
                      report.first().getAs("version")));
      case CREATE_TAG ->
          console.message(
              "Tagged version %s as %s."
                  .formatted(report.first().getAs("version"), given.get("tag")));
      case DELETE_TAG -> console.message("Deleted the tag %s.".formatted(given.get("tag")));
      case CREATE_INDEX ->
          console.message(
              "Indexed %s in version %s."
                  .formatted(given.get("column"), report.first().getAs("version")));
      default -> print(report, console);
    }
    return true;
  }

  private static ArgSpec specOf(Action.Argument argument, int position) {
    String key = argument.option().key();
    if (argument.kind() != Action.Argument.Kind.NAMED) {
      boolean required = argument.kind() == Action.Argument.Kind.REQUIRED;
      return PositionalParamSpec.builder()
          .index(Integer.toString(position))
          .arity(required ? "1" : "0..1")
          .required(required)
          .paramLabel(key.toUpperCase(Locale.ROOT))
          .type(String.class)
          .description(argument.help())
          .build();
    }
    boolean onByDefault = argument.option().byDefault().filter(Boolean.TRUE::equals).isPresent();
    String flag = "--" + key.replaceAll("_|(?=[A-Z])", "-").toLowerCase(Locale.ROOT);
    OptionSpec.Builder option =
        key.equals("limit") ? OptionSpec.builder("-n", flag) : OptionSpec.builder(flag);
    return argument.sqlType().equals("BOOLEAN")
        ? option
            .type(Boolean.class)
            .arity(onByDefault ? "1" : "0")
            .paramLabel("true|false")
            .description(argument.help())
            .build()
        : option
            .type(String.class)
            .paramLabel(argument.sqlType().equals("STRING") ? "NAME" : "N")
            .description(
                argument.help()
                    + argument
                        .option()
                        .byDefault()
                        .filter(value -> !(value instanceof List))
                        .map(value -> " By default " + value + ".")
                        .orElse(""))
            .build();
  }

  private Map<String, String> given() {
    Map<String, String> given = new HashMap<>();
    arguments.forEach(
        (key, spec) ->
            Optional.ofNullable(spec.<Object>getValue())
                .ifPresent(value -> given.put(key, value.toString())));
    return given;
  }

  private static void print(Dataset<Row> report, Console console) {
    List<List<String>> cells =
        report
            .selectExpr(
                Stream.of(report.columns())
                    .map(name -> "string(`" + name + "`)")
                    .toArray(String[]::new))
            .collectAsList()
            .stream()
            .map(row -> IntStream.range(0, row.size()).mapToObj(row::getString).toList())
            .toList();
    console.print(Text.table(List.of(report.columns()), cells));
  }
}

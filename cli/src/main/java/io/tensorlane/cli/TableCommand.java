package io.tensorlane.cli;

import io.tensorlane.api.DataFormat;
import io.tensorlane.api.LanceTable;
import io.tensorlane.cli.source.DataPath;
import io.tensorlane.cli.terminal.Console;
import io.tensorlane.cli.terminal.Text;
import java.io.IOException;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** A command that looks after one Lance table. */
abstract class TableCommand extends SparkCommand {
  @Parameters(index = "0", paramLabel = "TABLE", description = "A Lance table's folder.")
  private String path = "";

  @Option(
      names = "--option",
      paramLabel = "KEY=VALUE",
      order = 99,
      description = "A storage option. May be repeated.")
  private Map<String, String> storage = new LinkedHashMap<>();

  abstract void apply(LanceTable table, Console console);

  @Override
  final boolean run(SparkSession spark, Console console) throws IOException {
    DataPath table = new DataPath(spark, path).recovered(Optional.of(DataFormat.LANCE));
    apply(LanceTable.forPath(spark, table.forSpark(), storage), console);
    return true;
  }

  static void print(Dataset<Row> report, Console console) {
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

  /** Keys and values in turn, without those whose flag was not given. */
  static Map<String, Object> given(@Nullable Object... entries) {
    Map<String, Object> options = new HashMap<>();
    for (int key = 0; key < entries.length; key += 2) {
      Object value = entries[key + 1];
      if (value != null) {
        options.put(String.valueOf(entries[key]), value);
      }
    }
    return options;
  }
}

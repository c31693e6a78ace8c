package io.tensorlane.cli;

import io.tensorlane.api.LanceTable;
import io.tensorlane.cli.terminal.Console;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** {@code tensorlane optimize}. */
@Command(
    name = "optimize",
    description =
        "Compacts a Lance table's small fragments and deleted rows, and updates its indexes.",
    footer = "  tensorlane optimize items.lance")
final class OptimizeCommand extends TableCommand {
  @Option(
      names = "--target-rows-per-fragment",
      paramLabel = "N",
      description = "By default the table's max_rows_per_file, or 1,048,576.")
  private @Nullable Integer targetRows;

  @Option(
      names = "--deletion-threshold",
      paramLabel = "SHARE",
      description = "Rewrite a fragment of which more than this is deleted. By default 0.1.")
  private @Nullable Double deletionThreshold;

  @Override
  void apply(LanceTable table, Console console) {
    console.step("Compacting");
    print(
        table.optimize(
            given("target_rows_per_fragment", targetRows, "deletion_threshold", deletionThreshold)),
        console);
  }
}

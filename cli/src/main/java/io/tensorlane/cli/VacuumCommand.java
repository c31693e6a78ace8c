package io.tensorlane.cli;

import io.tensorlane.api.LanceTable;
import io.tensorlane.cli.terminal.Console;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** {@code tensorlane vacuum}. */
@Command(
    name = "vacuum",
    description = "Removes a Lance table's old untagged versions, and their files.",
    footer = "  tensorlane vacuum items.lance --retain-hours 24 --dry-run")
final class VacuumCommand extends TableCommand {
  @Option(
      names = "--retain-hours",
      paramLabel = "N",
      description = "Keep the versions that were current within this time. By default 168: 7 days.")
  private @Nullable Integer hours;

  @Option(names = "--dry-run", description = "Only count what would be removed.")
  private boolean dryRun;

  @Override
  void apply(LanceTable table, Console console) {
    print(table.vacuum(given("retain_hours", hours, "dry_run", dryRun)), console);
  }
}

package io.tensorlane.cli;

import io.tensorlane.api.LanceTable;
import io.tensorlane.cli.terminal.Console;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

/** {@code tensorlane create-tag}. */
@Command(
    name = "create-tag",
    aliases = "create_tag",
    description = "Names a version of a Lance table, which a vacuum then keeps.",
    footer = "  tensorlane create-tag items.lance train-v1 12")
final class CreateTagCommand extends TableCommand {
  @Parameters(index = "1", paramLabel = "TAG", description = "The name.")
  private String tag = "";

  @Parameters(
      index = "2",
      arity = "0..1",
      paramLabel = "VERSION",
      description = "By default the latest.")
  private @Nullable Long version;

  @Override
  void apply(LanceTable table, Console console) {
    long number = version == null ? table.version() : version;
    table.createTag(tag, number);
    console.message("Tagged version %d as %s.".formatted(number, tag));
  }
}

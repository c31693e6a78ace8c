package io.tensorlane.cli;

import io.tensorlane.cli.inspect.ContentComparison;
import io.tensorlane.cli.inspect.Verification;
import io.tensorlane.cli.source.Source;
import io.tensorlane.cli.terminal.Console;
import io.tensorlane.format.UsageException;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** {@code tensorlane verify}. */
@Command(
    name = "verify",
    description = "Checks every record and lists the damaged files, or compares two datasets.",
    footer = {
      "  tensorlane verify data/train",
      "  tensorlane verify train.lance --against data/train"
    })
final class VerifyCommand extends InspectCommand {
  @Option(
      names = "--against",
      paramLabel = "OTHER",
      description = "Also check this dataset, and that both hold the same rows in any order.")
  private @Nullable String against;

  @Option(
      names = "--against-option",
      paramLabel = "KEY=VALUE",
      description = "A read option for OTHER. May be repeated.")
  private Map<String, String> againstOptions = new LinkedHashMap<>();

  @Override
  void checkFlags() {
    super.checkFlags();
    if (against == null && !againstOptions.isEmpty()) {
      throw new UsageException("--against-option needs --against.");
    }
  }

  @Override
  boolean inspect(Source source, Console console) throws IOException {
    console.step("Checking");
    if (against == null) {
      return Verification.run(source, console);
    }
    Source other =
        Source.open(
            source.spark(),
            against,
            Optional.empty(),
            againstOptions,
            Optional.empty(),
            console::message);
    boolean sourceIsSound = Verification.run(source, console);
    boolean otherIsSound = Verification.run(other, console);
    console.step("Comparing");
    return sourceIsSound && otherIsSound && ContentComparison.run(source, other, console);
  }
}

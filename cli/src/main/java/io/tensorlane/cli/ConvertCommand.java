package io.tensorlane.cli;

import io.tensorlane.api.DataFormat;
import io.tensorlane.cli.convert.Conversion;
import io.tensorlane.cli.convert.Encoding;
import io.tensorlane.cli.convert.Selection;
import io.tensorlane.cli.convert.Split;
import io.tensorlane.cli.convert.Target;
import io.tensorlane.cli.convert.Written;
import io.tensorlane.cli.source.DataPath;
import io.tensorlane.cli.source.Source;
import io.tensorlane.cli.terminal.Console;
import io.tensorlane.format.UsageException;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.TimeoutException;
import org.apache.spark.sql.SaveMode;
import org.apache.spark.sql.SparkSession;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code tensorlane convert}. */
@Command(
    name = "convert",
    customSynopsis = "tensorlane convert [OPTIONS] SOURCE TARGET",
    description =
        "Converts between TFRecord, TFDS, Lance, Parquet, JSON lines and CSV, and from Hugging Face repositories and folders of images or audio.",
    footer = {
      "  tensorlane convert data/train train.lance --vector-column embedding:128",
      "  tensorlane convert events.jsonl events.parquet --select id,tags --where \"label = 1\"",
      "  tensorlane convert train.lance out.tfrecord --shards 16 --seed 7 --split"
          + " train=0.9,test=0.1"
    })
final class ConvertCommand extends SparkCommand {
  @Parameters(
      paramLabel = "SOURCE TARGET",
      hideParamSyntax = true,
      arity = "1..2",
      description = "A file, a folder, a glob or a Lance table, and then the folder to write.")
  private List<String> paths = new ArrayList<>();

  @Option(
      names = "--mode",
      paramLabel = "MODE",
      description = "If the target exists: error (the default), overwrite, append or ignore.")
  private SaveMode mode = SaveMode.ErrorIfExists;

  @Option(
      names = "--select",
      paramLabel = "COLUMNS",
      description = "Names or SQL expressions, between commas. May be repeated.")
  private List<String> select = new ArrayList<>();

  @Option(
      names = "--where",
      paramLabel = "CONDITION",
      description = "Keep the source's rows that meet this SQL condition.")
  private @Nullable String where;

  @Mixin private ReadFlags read = new ReadFlags();
  @Mixin private WriteFlags write = new WriteFlags();
  @Mixin private ShardFlags shards = new ShardFlags();

  @Override
  void checkFlags() {
    if (paths.size() != (read.isSample() ? 1 : 2)) {
      throw new UsageException("Give a source or --sample, and a target. See --help.");
    }
    write.encoding(targetPath());
    shards.sharding();
    shards.assignment();
  }

  @Override
  boolean expectsLance() {
    return read.suggestLance(sourcePath())
        || write.encoding(targetPath()).format() == DataFormat.LANCE;
  }

  @Override
  boolean run(SparkSession spark, Console console) throws IOException, TimeoutException {
    Source source = read.open(spark, sourcePath(), console);
    long start = System.nanoTime();
    Encoding encoding = write.encoding(targetPath());
    Target target =
        new Target(
            spark,
            new DataPath(spark, targetPath()).recovered(Optional.of(encoding.format())),
            encoding.format(),
            mode);
    Map<Split, Written> written =
        new Conversion(source, target, shards.sharding(), shards.assignment(), console)
            .run(new Selection(Optional.ofNullable(where), select), encoding);
    report(written, (double) (System.nanoTime() - start) / 1e9, console);
    return true;
  }

  private @Nullable String sourcePath() {
    return read.isSample() ? null : paths.get(0);
  }

  private String targetPath() {
    return paths.get(paths.size() - 1);
  }

  private void report(Map<Split, Written> written, double seconds, Console console) {
    if (written.isEmpty()) {
      console.message("%s already exists, so nothing was written.".formatted(targetPath()));
      return;
    } else if (!written.containsKey(Split.WHOLE)) {
      written.forEach((split, size) -> console.message(split.name() + ": " + size));
    }
    Written total = written.values().stream().reduce(Written.NOTHING, Written::plus);
    console.message(
        String.format(
            Locale.ROOT,
            "Wrote %s to %s in %.1f s (%s).",
            total,
            targetPath(),
            seconds,
            total.speed(seconds)));
  }
}

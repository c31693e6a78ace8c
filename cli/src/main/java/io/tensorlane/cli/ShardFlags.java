package io.tensorlane.cli;

import io.tensorlane.cli.convert.Assignment;
import io.tensorlane.cli.convert.Sharding;
import io.tensorlane.cli.convert.Split;
import io.tensorlane.format.UsageException;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalInt;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The flags that prepare data for training. */
final class ShardFlags {
  private static final int MAX_SHARDS = 99_999;

  @Option(
      names = "--shards",
      paramLabel = "N",
      description = "Write N files or fragments of equal rows, for each split.")
  private @Nullable Integer shards;

  @Option(
      names = "--shuffle",
      description = "Shuffle all the rows. The same input and seed give the same shards.")
  private boolean shuffle;

  @Option(
      names = "--seed",
      paramLabel = "S",
      description = "The shuffle's seed (default: 0). Implies --shuffle.")
  private @Nullable Long seed;

  @Option(
      names = "--split",
      paramLabel = "NAME=SHARE,...",
      description =
          "Deal the rows out to TARGET/NAME, as in train=0.9,test=0.1. Implies --shuffle.")
  private @Nullable String split;

  @Option(
      names = "--split-by",
      paramLabel = "COLUMNS",
      description = "Choose each row's split by a hash of this key, so that it never changes.")
  private List<String> keys = new ArrayList<>();

  @Option(
      names = "--stratify-by",
      paramLabel = "COLUMNS",
      description = "Give each label the shares of --split.")
  private List<String> strata = new ArrayList<>();

  Assignment assignment() {
    Assignment assignment = new Assignment(keys, strata);
    if (assignment.isWanted() && split == null) {
      throw new UsageException(
          "--split-by and --stratify-by need --split, as in --split train=0.9,test=0.1.");
    }
    return assignment;
  }

  Sharding sharding() {
    if (shards != null && (shards < 1 || shards > MAX_SHARDS)) {
      throw new UsageException("--shards cannot be %s. Use 1 to %s.".formatted(shards, MAX_SHARDS));
    }
    return new Sharding(
        split == null ? List.of(Split.WHOLE) : Split.parse(split),
        shards == null ? OptionalInt.empty() : OptionalInt.of(shards),
        shuffle || seed != null || split != null
            ? OptionalLong.of(seed == null ? 0 : seed)
            : OptionalLong.empty());
  }
}

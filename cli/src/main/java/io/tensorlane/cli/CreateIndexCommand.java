package io.tensorlane.cli;

import io.tensorlane.api.LanceTable;
import io.tensorlane.cli.terminal.Console;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code tensorlane create-index}. */
@Command(
    name = "create-index",
    aliases = "create_index",
    description = "Builds an index on a column of a Lance table.",
    footer = "  tensorlane create-index items.lance embedding IVF_PQ --distance-type cosine")
final class CreateIndexCommand extends TableCommand {
  @Parameters(index = "1", paramLabel = "COLUMN", description = "The column's name.")
  private String column = "";

  @Parameters(
      index = "2",
      paramLabel = "TYPE",
      description = "IVF_FLAT or IVF_PQ for vectors, BTREE or BITMAP for filters.")
  private String type = "";

  @Option(names = "--distance-type", paramLabel = "NAME", description = "l2, cosine or dot.")
  private @Nullable String distanceType;

  @Option(
      names = "--num-partitions",
      paramLabel = "N",
      description = "The clusters of a vector index.")
  private @Nullable Integer partitions;

  @Option(
      names = "--num-sub-vectors",
      paramLabel = "N",
      description = "The parts into which IVF_PQ cuts a vector.")
  private @Nullable Integer subVectors;

  @Override
  void apply(LanceTable table, Console console) {
    table.createIndex(
        column,
        type,
        given(
            "distance_type",
            distanceType,
            "num_partitions",
            partitions,
            "num_sub_vectors",
            subVectors));
    console.message("Indexed %s in version %d.".formatted(column, table.version()));
  }
}

package io.tensorlane.connector.lance;

import static java.util.Objects.requireNonNull;

import io.tensorlane.connector.lance.options.TimeTravel;
import io.tensorlane.connector.lance.sdk.VersionChoice;
import io.tensorlane.connector.lance.upkeep.Report;
import io.tensorlane.connector.lance.upkeep.Upkeep;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructField;

/** What {@code CALL} offers. Each takes the table first. */
enum Procedure {
  OPTIMIZE(
      "Compacts small fragments and deleted rows, and updates the indexes",
      "",
      Upkeep.TARGET_ROWS + " INT, " + Upkeep.DELETION_THRESHOLD + " DOUBLE"),
  VACUUM(
      "Removes old versions and their files",
      "",
      Upkeep.RETAIN_HOURS + " INT, " + Upkeep.DRY_RUN + " BOOLEAN"),
  HISTORY("Lists the versions, the newest first", "", "limit INT"),
  RESTORE("Makes a version, given by number or tag, the latest again", "version STRING", ""),
  CREATE_TAG("Names a version, by default the latest", "tag STRING", "version STRING"),
  DELETE_TAG("Removes a tag", "tag STRING", ""),
  CREATE_INDEX(
      "Builds an index",
      "column STRING, index_type STRING",
      "distance_type STRING, num_partitions INT, num_sub_vectors INT");

  final String description;
  private final String required;
  private final String optional;

  Procedure(String description, String required, String optional) {
    this.description = description;
    this.required = required;
    this.optional = optional;
  }

  String sqlName() {
    return name().toLowerCase(Locale.ROOT);
  }

  /** The nullable ones are optional. */
  List<StructField> parameters() {
    return Stream.concat(parse("table STRING, " + required, false), parse(optional, true)).toList();
  }

  /** The arguments are those that are not null, without the table. */
  Report run(Upkeep table, Map<String, String> arguments) {
    VersionChoice version =
        Optional.ofNullable(arguments.get("version"))
            .map(TimeTravel::numberOrTag)
            .orElse(new VersionChoice.Latest());
    return switch (this) {
      case OPTIMIZE -> table.optimize(arguments);
      case VACUUM -> table.vacuum(arguments);
      case HISTORY ->
          table.history(
              Optional.ofNullable(arguments.get("limit"))
                  .map(Integer::valueOf)
                  .orElse(Integer.MAX_VALUE));
      case RESTORE -> table.restore(version);
      case CREATE_TAG -> table.createTag(requireNonNull(arguments.get("tag")), version);
      case DELETE_TAG -> table.deleteTag(requireNonNull(arguments.get("tag")));
      case CREATE_INDEX ->
          table.createIndex(
              requireNonNull(arguments.remove("column")),
              requireNonNull(arguments.remove("index_type")),
              arguments);
    };
  }

  private static Stream<StructField> parse(String list, boolean nullable) {
    return Stream.of(list.split(", ", -1))
        .filter(entry -> !entry.isEmpty())
        .map(entry -> entry.split(" ", 2))
        .map(entry -> DataTypes.createStructField(entry[0], DataType.fromDDL(entry[1]), nullable));
  }
}

package io.tensorlane.connector.lance.maintenance;

import io.tensorlane.connector.lance.catalog.TableReferences;
import io.tensorlane.connector.lance.options.LanceOptions;
import io.tensorlane.connector.options.Option;
import io.tensorlane.connector.options.OptionSet;
import io.tensorlane.format.UsageException;
import io.tensorlane.lance.TableHandle;
import io.tensorlane.lance.TableVersion;
import io.tensorlane.lance.snapshot.Ref;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;

/**
 * The maintenance actions, which {@code CALL}, the command line and {@code LanceTable} all offer.
 */
@SuppressWarnings("ImmutableEnumChecker") // Nothing changes the functions or the lists.
public enum Action {
  OPTIMIZE(
      "Compacts a Lance table's small fragments and deleted rows, and updates its indexes.",
      "",
      Maintenance::optimize,
      Argument.named(
          Maintenance.TARGET_ROWS,
          "INT",
          "By default the table's max_rows_per_file, or 1,048,576."),
      Argument.named(
          Maintenance.DELETION_THRESHOLD,
          "DOUBLE",
          "Rewrite a fragment of which more than this share is deleted.")),
  VACUUM(
      "Removes a Lance table's old untagged versions, and their files.",
      "--retain-hours 24 --dry-run",
      Maintenance::vacuum,
      Argument.named(
          Maintenance.RETAIN_HOURS, "INT", "Keep the versions that were current within this time."),
      Argument.named(Maintenance.DRY_RUN, "BOOLEAN", "Only count what would be removed.")),
  HISTORY(
      "Lists a Lance table's versions, the newest first.",
      "-n 5",
      Maintenance::history,
      Argument.named(Maintenance.LIMIT, "INT", "List only so many.")),
  RESTORE(
      "Makes an earlier version of a Lance table the latest again.",
      "12",
      Maintenance::restore,
      Argument.required(Maintenance.VERSION, "A number or a tag.")),
  CREATE_TAG(
      "Names a version of a Lance table, which a vacuum then keeps.",
      "train-v1 12",
      Maintenance::createTag,
      Argument.required(Maintenance.TAG, "The name."),
      new Argument(
          Maintenance.VERSION, "STRING", Argument.Kind.TRAILING, "By default the latest.")),
  DELETE_TAG(
      "Removes a tag of a Lance table.",
      "train-v1",
      Maintenance::deleteTag,
      Argument.required(Maintenance.TAG, "The name.")),
  CREATE_INDEX(
      "Builds an index on a column of a Lance table.",
      "embedding IVF_PQ --distance-type cosine",
      Maintenance::createIndex,
      IndexOptions.arguments()),
  REFRESH_INDEX(
      "Adds to an index of a Lance table the fragments that it lacks.",
      "embedding_idx",
      Maintenance::refreshIndex,
      Argument.required(IndexOptions.NAME, "The index's name."),
      Argument.named(IndexOptions.SEGMENTS, "INT", "The tasks that build.")),
  DROP_INDEX(
      "Removes an index of a Lance table.",
      "embedding_idx",
      Maintenance::dropIndex,
      Argument.required(IndexOptions.NAME, "The index's name.")),
  SHOW_INDEXES(
      "Lists a Lance table's indexes, with the rows that they cover and their sizes.",
      "",
      Maintenance::showIndexes),
  ADD_COLUMNS(
      "Adds columns with values to a Lance table, and rewrites no other.",
      "'SELECT * FROM parquet.`labels`' --key id",
      Maintenance::addColumns,
      Argument.ofColumns(
          Argument.named(LanceOptions.VECTOR_COLUMNS, "STRING", "As in emb:768:float16."),
          Argument.named(
              LanceOptions.BLOB_COLUMNS, "STRING", "The binary columns to store as blobs."))),
  UPDATE_COLUMNS(
      "Gives columns of a Lance table other values, and rewrites no other.",
      "'SELECT * FROM parquet.`labels`' --key id",
      Maintenance::updateColumns,
      Argument.ofColumns());

  /** One that follows the table. */
  public record Argument(Option<?> option, String sqlType, Kind kind, String help) {
    /** On the command line, only a named one is a flag. */
    public enum Kind {
      REQUIRED,
      TRAILING,
      NAMED
    }

    static Argument required(Option<?> option, String help) {
      return new Argument(option, "STRING", Kind.REQUIRED, help);
    }

    static Argument[] ofColumns(Argument... more) {
      return Stream.concat(
              Stream.of(
                  required(Backfill.SOURCE, "A view or a query with the values."),
                  named(
                      Backfill.KEY, "STRING", "The column that matches rows. By default _rowaddr."),
                  named(
                      Backfill.COLUMNS,
                      "STRING",
                      "The columns to write, between commas. By default all.")),
              Stream.of(more))
          .toArray(Argument[]::new);
    }

    static Argument named(Option<?> option, String sqlType, String help) {
      return new Argument(option, sqlType, Kind.NAMED, help);
    }
  }

  public final String description;

  /** Its arguments on a command line. */
  public final String example;

  public final List<Argument> arguments;
  private final Function<Maintenance, Report> work;

  Action(
      String description,
      String example,
      Function<Maintenance, Report> work,
      Argument... arguments) {
    this.description = description;
    this.example = example;
    this.work = work;
    this.arguments = List.of(arguments);
  }

  public List<? extends Option<?>> namedOptions() {
    return arguments.stream()
        .filter(each -> each.kind == Argument.Kind.NAMED)
        .map(Argument::option)
        .toList();
  }

  /** Throws a {@link UsageException} for a mistake that shows without the table. */
  public void check(Map<String, String> given) {
    OptionSet.requireOnly(arguments.stream().map(Argument::option).toList(), given, toString());
    for (Argument argument : arguments) {
      argument.option.check(given);
      boolean needed =
          argument.kind == Argument.Kind.REQUIRED
              || (argument.kind == Argument.Kind.TRAILING
                  && given.get(argument.option.key()) != null);
      if (needed && argument.option.given(given).isEmpty()) {
        throw new UsageException(
            "The argument %s of %s cannot be null or blank. %s"
                .formatted(argument.option, this, argument.option.remedy())
                .strip());
      }
    }
  }

  public Report run(SparkSession spark, TableHandle table, Map<String, String> given) {
    check(given);
    return work.apply(new Maintenance(spark, table, given));
  }

  /** On the table in a folder. The options may choose the version that a tag names. */
  public Dataset<Row> run(
      SparkSession spark, String path, Map<String, String> storage, Map<String, String> given) {
    TableVersion loaded = TableReferences.path(spark, path, storage).load(Ref.LATEST).version();
    Map<String, String> defaults =
        this == CREATE_TAG
            ? Map.of(Maintenance.VERSION.key(), Long.toString(loaded.number()))
            : Map.of();
    return run(spark, loaded.table(), LanceOptions.merged(defaults, given)).toDF(spark);
  }

  /** Its name in SQL. */
  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }
}

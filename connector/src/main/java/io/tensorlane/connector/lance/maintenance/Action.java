package io.tensorlane.connector.lance.maintenance;

import io.tensorlane.connector.lance.catalog.TableReferences;
import io.tensorlane.connector.lance.options.LanceOptions;
import io.tensorlane.connector.options.Option;
import io.tensorlane.connector.options.OptionSet;
import io.tensorlane.format.UsageException;
import io.tensorlane.lance.TableHandle;
import io.tensorlane.lance.TableVersion;
import io.tensorlane.lance.catalog.Catalog;
import io.tensorlane.lance.snapshot.Ref;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.types.StructType;

/**
 * The maintenance actions, which SQL statements, {@code CALL}, the command line and {@code
 * LanceTable} all offer.
 */
@SuppressWarnings("ImmutableEnumChecker") // Nothing changes the functions or the lists.
public enum Action {
  OPTIMIZE(
      "Compacts a Lance table's small fragments and deleted rows, and updates its indexes.",
      "",
      "fragments_removed BIGINT, fragments_added BIGINT, rows_rewritten BIGINT, version BIGINT, files_removed BIGINT, files_added BIGINT",
      Maintenance::optimize,
      Compaction.options()),
  VACUUM(
      "Removes a Lance table's old untagged versions, and their files.",
      "--retain-hours 24 --dry-run",
      "versions_removed BIGINT, data_files_removed BIGINT, bytes_removed BIGINT, dry_run BOOLEAN, transaction_files_removed BIGINT, index_files_removed BIGINT, deletion_files_removed BIGINT",
      Maintenance::vacuum,
      Argument.named(
          Maintenance.RETAIN_HOURS,
          "DOUBLE",
          "Keep the versions that were current within this time. By default 168."),
      Argument.named(Maintenance.DRY_RUN, "BOOLEAN", "Only count what would be removed."),
      Argument.named(Maintenance.BEFORE_VERSION, "BIGINT", "Keep this version and the later ones."),
      Argument.named(Maintenance.BEFORE_MILLIS, "BIGINT", "Keep the versions from this time on."),
      Argument.named(
          Maintenance.DELETE_UNVERIFIED, "BOOLEAN", "Remove the files of running writes too."),
      Argument.named(Maintenance.FAIL_ON_TAGS, "BOOLEAN", "Fail if an old version has a tag.")),
  HISTORY(
      "Lists a Lance table's versions, the newest first.",
      "-n 5",
      "version BIGINT, timestamp TIMESTAMP, operation STRING, rows BIGINT, fragments BIGINT, tags ARRAY<STRING>, metrics MAP<STRING, STRING>",
      Listings::history,
      Argument.named(Listings.LIMIT, "INT", "List only so many.")),
  DETAIL(
      "Describes a Lance table: its place, size, partitions and properties.",
      "",
      "format STRING, location STRING, branch STRING, version BIGINT, lastModified TIMESTAMP, partitionColumns ARRAY<STRING>, numRows BIGINT,"
          + " numFragments BIGINT, numFiles BIGINT, sizeInBytes BIGINT, fileFormatVersion STRING, description STRING, properties MAP<STRING, STRING>",
      Listings::detail),
  SHOW_PARTITIONS(
      "Lists a Lance table's partitions.",
      "",
      "partition STRING",
      Listings::partitions,
      Argument.named(
          Compaction.WHERE, "STRING", "Only those with a row that meets this condition.")),
  RESTORE(
      "Makes an earlier version of a Lance table the latest again.",
      "12",
      "restored_version BIGINT, version BIGINT",
      Refs::restore,
      Argument.trailing(Refs.VERSION, "A number or a tag."),
      Argument.named(
          Refs.TIMESTAMP, "STRING", "In place of a version, the one that was current then.")),
  CREATE_TAG(
      "Names a version of a Lance table, which a vacuum then keeps.",
      "train-v1 12",
      "tag STRING, version BIGINT",
      Refs::createTag,
      Refs.toCreate(Refs.TAG)),
  DELETE_TAG(
      "Removes a tag of a Lance table.",
      "train-v1",
      "tag STRING, version BIGINT",
      Refs::deleteTag,
      Refs.toDrop(Refs.TAG)),
  SHOW_TAGS(
      "Lists a Lance table's tags.",
      "",
      "name STRING, branch STRING, version BIGINT, created_at BIGINT, updated_at BIGINT, manifest_size INT",
      Listings::tags),
  CREATE_BRANCH(
      "Starts a branch of a Lance table, without copying data.",
      "relabel 12",
      "branch STRING, version BIGINT",
      Refs::createBranch,
      Refs.toCreate(Refs.BRANCH)),
  DROP_BRANCH(
      "Removes a branch of a Lance table, with its own files.",
      "relabel",
      "branch STRING",
      Refs::dropBranch,
      Refs.toDrop(Refs.BRANCH)),
  SHOW_BRANCHES(
      "Lists a Lance table's branches.",
      "",
      "name STRING, parent_branch STRING, parent_version BIGINT, created_at BIGINT, manifest_size INT",
      Listings::branches),
  CREATE_INDEX(
      "Builds an index on a column of a Lance table.",
      "embedding IVF_PQ --distance-type cosine",
      "column STRING, index_type STRING, version BIGINT, index_name STRING, fragments_indexed BIGINT",
      Maintenance::createIndex,
      IndexOptions.arguments()),
  REFRESH_INDEX(
      "Adds to an index of a Lance table the fragments that it lacks.",
      "embedding_idx",
      "fragments_indexed BIGINT, segments_added BIGINT, index_name STRING, version BIGINT",
      Maintenance::refreshIndex,
      Stream.concat(
              Stream.of(
                  Argument.required(IndexOptions.NAME, "The index's name."),
                  Argument.named(IndexOptions.SEGMENTS, "INT", "The tasks that build.")),
              IndexOptions.withoutEffect())
          .toArray(Argument[]::new)),
  DROP_INDEX(
      "Removes an index of a Lance table.",
      "embedding_idx",
      "index_name STRING, status STRING, version BIGINT",
      Maintenance::dropIndex,
      Argument.required(IndexOptions.NAME, "The index's name.")),
  SHOW_INDEXES(
      "Lists a Lance table's indexes, with the rows that they cover and their sizes.",
      "",
      "name STRING, fields ARRAY<STRING>, index_type STRING, num_indexed_fragments BIGINT, num_indexed_rows BIGINT,"
          + " num_unindexed_fragments BIGINT, num_unindexed_rows BIGINT, indexed_percent DOUBLE, num_segments INT, size_bytes BIGINT",
      Listings::indexes),
  ADD_COLUMNS(
      "Adds columns with values to a Lance table, and rewrites no other.",
      "'SELECT * FROM parquet.`labels`' --key id",
      Backfill.REPORT,
      Maintenance::addColumns,
      Argument.ofColumns(
          Argument.named(LanceOptions.VECTOR_COLUMNS, "STRING", "As in emb:768:float16."),
          Argument.named(
              LanceOptions.BLOB_COLUMNS, "STRING", "The binary columns to store as blobs."))),
  UPDATE_COLUMNS(
      "Gives columns of a Lance table other values, and rewrites no other.",
      "'SELECT * FROM parquet.`labels`' --key id",
      Backfill.REPORT,
      Maintenance::updateColumns,
      Argument.ofColumns());

  /** Where a catalog has its procedures. */
  public static final String NAMESPACE = "system";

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

    static Argument trailing(Option<?> option, String help) {
      return new Argument(option, "STRING", Kind.TRAILING, help);
    }

    /** One that lance-spark's users give, and that tunes only lance-spark's way to do the work. */
    static Argument withoutEffect(Option<?> option, String sqlType) {
      return named(option, sqlType, "For lance-spark's statements. It has no effect.");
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
  private final String reported;
  private final Function<Maintenance, List<Row>> work;

  Action(
      String description,
      String example,
      String reported,
      Function<Maintenance, List<Row>> work,
      Argument... arguments) {
    this.reported = reported;
    this.description = description;
    this.example = example;
    this.work = work;
    this.arguments = List.of(arguments);
  }

  /** The one that {@code CALL} names. */
  public static Action named(List<String> namespace, String name) {
    return Stream.of(values())
        .filter(
            action ->
                String.join(".", namespace).equalsIgnoreCase(NAMESPACE)
                    && action.toString().equalsIgnoreCase(name))
        .findAny()
        .orElseThrow(
            () ->
                new UsageException(
                    "There is no procedure %s. There are %s."
                        .formatted(
                            String.join(".", Catalog.inside(namespace, name)),
                            Stream.of(values()).map(action -> NAMESPACE + "." + action).toList())));
  }

  /** Those of its report. */
  public StructType columns() {
    return StructType.fromDDL(reported);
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
    if (this == RESTORE
        && Refs.VERSION.given(given).isPresent() == Refs.TIMESTAMP.given(given).isPresent()) {
      throw new UsageException(
          "The argument version of restore cannot be null or blank, unless a timestamp is given in its place.");
    }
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
    return new Report(columns(), work.apply(new Maintenance(spark, table, given)));
  }

  /**
   * On the table in a folder. The options may choose a branch, and the version of a new tag or
   * branch.
   */
  public Dataset<Row> run(
      SparkSession spark, String path, Map<String, String> storage, Map<String, String> given) {
    TableVersion loaded = TableReferences.path(spark, path, storage).load(Ref.LATEST).version();
    Map<String, String> defaults =
        this == CREATE_TAG || this == CREATE_BRANCH
            ? Map.of(Refs.VERSION.key(), Long.toString(loaded.number()))
            : Map.of();
    return run(spark, loaded.table(), LanceOptions.merged(defaults, given)).toDF(spark);
  }

  /** Its name in SQL. */
  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }
}

package io.tensorlane.connector.lance.maintenance;

import io.tensorlane.connector.interop.ScalaCollections;
import io.tensorlane.connector.lance.read.ReadTask;
import io.tensorlane.connector.lance.read.RowMetadata;
import io.tensorlane.connector.lance.table.SparkTable;
import io.tensorlane.connector.lance.write.ColumnJob;
import io.tensorlane.connector.lance.write.LanceWriterFactory;
import io.tensorlane.connector.options.Option;
import io.tensorlane.format.UsageException;
import io.tensorlane.format.arrow.Names;
import io.tensorlane.lance.TableHandle;
import io.tensorlane.lance.TableVersion;
import io.tensorlane.lance.commit.AddColumns;
import io.tensorlane.lance.commit.Change;
import io.tensorlane.lance.commit.UpdateColumns;
import io.tensorlane.lance.snapshot.Snapshot;
import io.tensorlane.lance.write.WrittenFragments;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.parser.ParseException;
import org.apache.spark.sql.catalyst.util.QuotingUtils;
import org.apache.spark.sql.execution.datasources.v2.DataSourceV2Relation;
import org.apache.spark.sql.functions;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/**
 * Writes a DataFrame's columns to the rows that a table has, and leaves its other columns alone.
 */
public final class Backfill {
  static final Option<String> SOURCE = Option.text("source");
  static final Option<String> KEY = Option.text("key");
  static final Option<List<String>> COLUMNS = Option.names("columns");
  static final String REPORT = "rows_matched BIGINT, fragments_written BIGINT, version BIGINT";

  private static final String ADDRESS = RowMetadata._rowaddr.name();

  private final SparkSession spark;
  private final Snapshot table;

  /** The columns to write, and then the address. */
  private final Dataset<Row> values;

  private Backfill(Dataset<Row> source, TableHandle target, Map<String, String> options) {
    spark = source.sparkSession();
    Optional<String> key = KEY.find(options).filter(name -> !name.equalsIgnoreCase(ADDRESS));
    if (key.isPresent() && Names.indexOf(List.of(source.columns()), key.get(), false) < 0) {
      throw new UsageException(
          "The DataFrame has no column '%s' to match rows by.".formatted(key.get()));
    }
    table = key.isPresent() ? target.latest() : versionOf(source, target);
    List<String> others =
        Stream.of(source.columns())
            .filter(name -> key.filter(name::equalsIgnoreCase).isEmpty())
            .filter(
                name ->
                    !List.of(ADDRESS, RowMetadata._rowid.name(), RowMetadata._fragid.name())
                        .contains(name))
            .toList();
    List<String> names = COLUMNS.find(options).orElse(others);
    if (names.isEmpty()) {
      throw new UsageException("The DataFrame has no column to write.");
    }
    List<Column> selected = new ArrayList<>(names.stream().map(Backfill::column).toList());
    Dataset<Row> matched = source;
    if (key.isPresent()) {
      String joined = "tensorlane_key";
      Dataset<Row> addresses =
          SparkTable.read(spark, ref -> table)
              .select(column(ADDRESS), column(key.get()).as(joined));
      matched = source.drop(ADDRESS).withColumn(joined, column(key.get())).join(addresses, joined);
    }
    selected.add(column(ADDRESS).cast(DataTypes.LongType).as(ADDRESS));
    values = matched.select(selected.toArray(Column[]::new));
  }

  /** A view or a table by its name, or a query. */
  static Dataset<Row> source(SparkSession spark, Map<String, String> arguments) {
    String source = SOURCE.get(arguments);
    if (!source.matches("(?is)(\\(|(select|with|from)\\b).*")) {
      return spark.table(source);
    }
    try {
      // Unlike a statement, a query changes nothing.
      spark.sessionState().sqlParser().parseQuery(source);
    } catch (ParseException e) {
      throw new UsageException("The source is neither a name nor a query: " + e.getMessage(), e);
    }
    return spark.sql(source);
  }

  /** A row without a match gets nulls. */
  public static Report add(Dataset<Row> source, TableHandle target, Map<String, String> options) {
    Backfill backfill = new Backfill(source, target, options);
    TableVersion version = backfill.table.version();
    LanceWriterFactory writers =
        LanceWriterFactory.forNewColumns(version, backfill.values.drop(ADDRESS).schema(), options);
    return backfill.write(
        backfill.values, writers, null, files -> new AddColumns(version, writers.files(), files));
  }

  /** A row without a match keeps its values. */
  public static Report update(
      Dataset<Row> source, TableHandle target, Map<String, String> options) {
    Backfill backfill = new Backfill(source, target, options);
    Snapshot table = backfill.table;
    StructType all = table.columns();
    StructType columns = new StructType();
    for (String name : backfill.values.drop(ADDRESS).columns()) {
      columns =
          columns.add(
              all.fields()[
                  Names.require(
                      table.fields(),
                      name,
                      backfill.spark.sessionState().conf().caseSensitiveAnalysis(),
                      table.version().toString())]);
    }
    StructType addressed = columns.add(ADDRESS, DataTypes.LongType).asNullable();
    LanceWriterFactory writers =
        LanceWriterFactory.forColumns(table.version(), columns.asNullable());
    return backfill.write(
        Assignments.cast(backfill.values, addressed),
        writers,
        ReadTask.whole(backfill.spark, table, addressed),
        files -> new UpdateColumns(table.version(), writers.files(), files));
  }

  /** An address means a row only in the version that it was read from. */
  private static Snapshot versionOf(Dataset<Row> values, TableHandle table) {
    List<Snapshot> read =
        ScalaCollections.toList(values.queryExecution().analyzed().collectLeaves()).stream()
            // On the older route, a table does not stay at one version.
            .filter(DataSourceV2Relation.class::isInstance)
            .flatMap(leaf -> SparkTable.readBy(leaf).stream())
            .filter(snapshot -> snapshot.table().equals(table))
            .toList();
    if (!List.of(values.columns()).contains(ADDRESS)
        || read.stream().map(Snapshot::version).distinct().count() != 1) {
      throw new UsageException(
          "Writing columns needs a DataFrame that selects %s from one version of %s, or else the option %s with a column to match rows by."
              .formatted(ADDRESS, table, KEY));
    }
    return read.get(0);
  }

  private Report write(
      Dataset<Row> rows,
      LanceWriterFactory writers,
      @Nullable ReadTask stored,
      Function<Map<Integer, WrittenFragments>, Change> change) {
    ColumnJob job = ColumnJob.run(table, rows, writers, stored);
    table.table().commit(change.apply(job.files()), Map.of("numUpdatedRows", job.matchedRows()));
    return new Report(
        StructType.fromDDL(REPORT),
        Report.row(
            job.matchedRows(), (long) job.files().size(), Maintenance.latestNumber(table.table())));
  }

  private static Column column(String name) {
    return functions.col(QuotingUtils.quoteIdentifier(name));
  }
}

package io.tensorlane.connector.lance.upkeep;

import static java.util.Objects.requireNonNull;

import io.tensorlane.connector.lance.options.LanceOptions;
import io.tensorlane.connector.lance.read.ReadableTable;
import io.tensorlane.connector.lance.read.RowMetadata;
import io.tensorlane.connector.lance.read.SnapshotTable;
import io.tensorlane.connector.lance.sdk.ColumnCommit;
import io.tensorlane.connector.lance.sdk.FragmentSize;
import io.tensorlane.connector.lance.sdk.Snapshot;
import io.tensorlane.connector.lance.sdk.VersionChoice;
import io.tensorlane.connector.lance.sdk.WrittenFragments;
import io.tensorlane.connector.lance.store.TableLocation;
import io.tensorlane.connector.lance.write.LanceWriterFactory;
import io.tensorlane.connector.options.Options;
import io.tensorlane.format.UsageException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.util.QuotingUtils;
import org.apache.spark.sql.functions;
import org.apache.spark.sql.types.DataTypes;
import scala.Tuple2;

/** Adds a DataFrame's columns to the rows that a table has. */
public final class Backfill {
  private static final String KEY = "key";
  private static final String ADDRESS = RowMetadata._rowaddr.name();

  private Backfill() {}

  public static void run(Dataset<Row> values, TableLocation table, Map<String, String> given) {
    Optional<String> key =
        Options.only(List.of(KEY, LanceOptions.VECTOR_COLUMNS), given, "addColumns").text(KEY);
    SparkSession spark = values.sparkSession();
    if (key.isEmpty()) {
      write(values, source(values, table), given);
      return;
    }
    Snapshot latest = Snapshot.load(table, new VersionChoice.Latest());
    Dataset<Row> addresses =
        SnapshotTable.read(spark, latest).select(column(ADDRESS), column(key.get()));
    write(addresses.join(values, key.get()).drop(column(key.get())), latest, given);
  }

  /** An address means a row only in the version that it was read from. */
  private static Snapshot source(Dataset<Row> values, TableLocation table) {
    List<Snapshot> read =
        ReadableTable.readBy(values).stream()
            .filter(snapshot -> snapshot.version().location().equals(table))
            .toList();
    if (!List.of(values.columns()).contains(ADDRESS)
        || read.stream().map(Snapshot::version).distinct().count() != 1) {
      throw new UsageException(
          "addColumns needs a DataFrame that selects %s from one version of %s, or else the option %s with a column to match rows by."
              .formatted(ADDRESS, table, KEY));
    }
    return read.get(0);
  }

  private static void write(Dataset<Row> values, Snapshot table, Map<String, String> options) {
    Dataset<Row> added = values.drop(ADDRESS);
    if (added.schema().isEmpty()) {
      throw new UsageException("The DataFrame has no column to add.");
    }
    LanceWriterFactory writers =
        LanceWriterFactory.forNewColumns(table.version(), added.schema(), options);
    Column address = column(ADDRESS).cast(DataTypes.LongType);
    JavaRDD<InternalRow> sorted =
        values
            .select(
                Stream.concat(
                        Stream.of(added.columns()).map(Backfill::column),
                        Stream.of(address.as(ADDRESS)))
                    .toArray(Column[]::new))
            .repartition(functions.shiftright(address, Integer.SIZE))
            .sortWithinPartitions(ADDRESS)
            .queryExecution()
            .toRdd()
            .toJavaRDD();
    Map<Integer, Long> sizes =
        table.fragments().orElse(List.of()).stream()
            .collect(Collectors.toMap(FragmentSize::id, FragmentSize::physicalRows));

    Map<Integer, WrittenFragments> files =
        collect(sorted, new ColumnFiles(writers, sizes, Set.of()));
    // The writer starts a new file when a list's values stop suiting the layout that it chose.
    Set<Integer> whole =
        files.keySet().stream()
            .filter(id -> requireNonNull(files.get(id)).fragmentCount() == 1)
            .collect(Collectors.toSet());
    if (whole.size() < files.size()) {
      files.entrySet().stream()
          .filter(file -> !whole.contains(file.getKey()))
          .forEach(file -> file.getValue().discard(table.version().location()));
      files.putAll(collect(sorted, new ColumnFiles(writers.forAnyLists(), sizes, whole)));
    }
    ColumnCommit.run(table.version(), writers.files(), files);
  }

  private static Map<Integer, WrittenFragments> collect(
      JavaRDD<InternalRow> sorted, ColumnFiles task) {
    return sorted.mapPartitions(task).collect().stream()
        .collect(Collectors.toMap(Tuple2::_1, Tuple2::_2));
  }

  private static Column column(String name) {
    return functions.col(QuotingUtils.quoteIdentifier(name));
  }
}

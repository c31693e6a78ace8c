package io.tensorlane.connector.lance;

import io.tensorlane.connector.lance.options.LanceOptions;
import io.tensorlane.connector.lance.sdk.Snapshot;
import io.tensorlane.connector.lance.sdk.VersionChoice;
import io.tensorlane.connector.lance.write.DependentWrite;
import io.tensorlane.connector.lance.write.LanceWrite;
import io.tensorlane.connector.lance.write.RowCondition;
import io.tensorlane.connector.lance.write.WriteMode;
import io.tensorlane.connector.lance.write.WriteRequest;
import io.tensorlane.connector.options.Options;
import io.tensorlane.format.UsageException;
import io.tensorlane.format.arrow.Names;
import io.tensorlane.format.arrow.SparkSchemas;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.connector.write.SupportsTruncate;
import org.apache.spark.sql.connector.write.Write;
import org.apache.spark.sql.connector.write.WriteBuilder;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.util.CaseInsensitiveStringMap;

/** A write in one mode, or in another if Spark asks to remove the table's rows first. */
record LanceWriteBuilder(WriteRequest request, WriteMode truncating, String queryId)
    implements SupportsTruncate {
  static Optional<String> replaceWhere(Map<String, String> options) {
    String condition = new CaseInsensitiveStringMap(options).get(LanceOptions.REPLACE_WHERE);
    // Taken for unset, as other blank options are, it would replace every row.
    if (condition != null && condition.isBlank()) {
      throw Options.invalid(
          LanceOptions.REPLACE_WHERE,
          condition,
          "Give a condition, or leave the option out to replace all rows.");
    }
    return Optional.ofNullable(condition);
  }

  static UsageException replaceWhereMisplaced() {
    return new UsageException(
        "The option replaceWhere needs mode(\"overwrite\"), and no other condition.");
  }

  @Override
  public WriteBuilder truncate() {
    return new LanceWriteBuilder(request.inMode(truncating), truncating, queryId);
  }

  @Override
  public Write build() {
    return replaceWhere(request.options())
        .map(this::replacing)
        .orElseGet(() -> LanceWrite.plan(request, queryId));
  }

  private Write replacing(String condition) {
    if (request.mode() != WriteMode.REPLACE && request.mode() != WriteMode.TRUNCATE) {
      throw replaceWhereMisplaced();
    }
    SparkSession spark = SparkSession.active();
    Snapshot table = Snapshot.find(request.table(), new VersionChoice.Latest()).orElse(null);
    StructType stored =
        table == null ? request.columns() : SparkSchemas.of(table.schema().getFields());
    RowCondition check = RowConditions.of(spark, condition, request.columns(), stored);
    if (table == null) {
      return LanceWrite.plan(request.inMode(WriteMode.CREATE), check);
    }
    boolean caseSensitive = spark.sessionState().conf().caseSensitiveAnalysis();
    for (String column : request.columns().fieldNames()) {
      if (Names.indexOf(List.of(stored.fieldNames()), column, caseSensitive) < 0) {
        throw new UsageException(
            "The Lance table %s has no column '%s', and a write with replaceWhere cannot add one. Add it with ALTER TABLE first."
                .formatted(request.table(), column));
      }
    }
    return new DependentWrite(
        table.version(),
        request.columns(),
        request.options(),
        MatchingRows.of(spark, table, condition)::find,
        Optional.of(check));
  }
}

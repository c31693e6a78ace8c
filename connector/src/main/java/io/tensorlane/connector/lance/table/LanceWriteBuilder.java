package io.tensorlane.connector.lance.table;

import io.tensorlane.connector.lance.options.LanceOptions;
import io.tensorlane.connector.lance.write.ConditionBinder;
import io.tensorlane.connector.lance.write.LanceWrite;
import io.tensorlane.connector.lance.write.ReplacedRows;
import io.tensorlane.connector.lance.write.RowCondition;
import io.tensorlane.connector.lance.write.SchemaMerge;
import io.tensorlane.connector.lance.write.WriteMode;
import io.tensorlane.connector.lance.write.WriteRequest;
import io.tensorlane.connector.options.Option;
import io.tensorlane.format.UsageException;
import io.tensorlane.lance.partition.PartitionField;
import io.tensorlane.lance.partition.PartitionMarks;
import io.tensorlane.lance.partition.Partitioning;
import io.tensorlane.lance.snapshot.Ref;
import io.tensorlane.lance.snapshot.Snapshot;
import java.time.ZoneId;
import java.util.Map;
import java.util.Optional;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.util.DateTimeUtils;
import org.apache.spark.sql.connector.expressions.filter.Predicate;
import org.apache.spark.sql.connector.write.SupportsDynamicOverwrite;
import org.apache.spark.sql.connector.write.SupportsOverwriteV2;
import org.apache.spark.sql.connector.write.Write;
import org.apache.spark.sql.connector.write.WriteBuilder;
import org.apache.spark.sql.internal.SQLConf;
import org.apache.spark.sql.util.CaseInsensitiveStringMap;

/**
 * A write in one mode, or in another if Spark asks to remove the table's rows first.
 *
 * @param target the version in which an overwrite of some rows looks for them, if the table is
 *     loaded
 */
record LanceWriteBuilder(
    WriteRequest request, WriteMode truncating, String queryId, Optional<Snapshot> target)
    implements SupportsOverwriteV2, SupportsDynamicOverwrite {
  LanceWriteBuilder(WriteRequest request, WriteMode truncating, String queryId) {
    this(request, truncating, queryId, Optional.empty());
  }

  @Override
  public WriteBuilder truncate() {
    return new LanceWriteBuilder(request.inMode(truncating), truncating, queryId, target);
  }

  @Override
  public WriteBuilder overwrite(Predicate[] filter) {
    if (replaceWhere().isPresent()) {
      throw replaceWhereMisplaced();
    } else if (request.isDynamic()) {
      throw dynamicMisplaced();
    }
    ReplacedRows replaced = MatchingRows.of(SparkSession.active(), target.orElseThrow(), filter);
    RowCondition check = ConditionBinder.of(filter, request.columns());
    return new WriteBuilder() {
      @Override
      public Write build() {
        return LanceWrite.replacing(
            SchemaMerge.before(request, target.get(), /* isAppend= */ false),
            request,
            Optional.of(check),
            replaced);
      }
    };
  }

  /** A table without partitions is one partition. */
  @Override
  public WriteBuilder overwriteDynamicPartitions() {
    if (LanceOptions.OVERWRITE_MODE.given(request.options()).isPresent() && !request.isDynamic()) {
      throw new UsageException(
          "The option partitionOverwriteMode is static, but the session or overwritePartitions() asks for dynamic. Leave the option out, or set the session's mode.");
    }
    boolean dynamic =
        replaceWhere().isEmpty() && PartitionMarks.isOrWasPartitioned(target.orElseThrow());
    return new LanceWriteBuilder(
            dynamic
                ? request.withOptions(
                    Map.of(LanceOptions.OVERWRITE_MODE.key(), LanceOptions.DYNAMIC))
                : request,
            truncating,
            queryId,
            target)
        .truncate();
  }

  @Override
  public Write build() {
    boolean overwrites =
        request.mode() == WriteMode.REPLACE || request.mode() == WriteMode.TRUNCATE;
    Optional<String> condition = replaceWhere();
    if (condition.isPresent() && !overwrites) {
      throw replaceWhereMisplaced();
    } else if (overwrites && (condition.isPresent() || request.isDynamic())) {
      return replacing(condition);
    } else if (request.mode() == WriteMode.APPEND
        && LanceOptions.MERGE_SCHEMA.get(request.options())) {
      request
          .table()
          .find(Ref.LATEST)
          .ifPresent(table -> SchemaMerge.before(request, table, /* isAppend= */ true));
    }
    return LanceWrite.of(request, Optional.empty(), queryId);
  }

  /** The rows that match the condition, or without one the partitions that get rows. */
  private Write replacing(Optional<String> condition) {
    SparkSession spark = SparkSession.active();
    if (request.isDynamic()
        && (condition.isPresent()
            || LanceOptions.OVERWRITE_SCHEMA.find(request.options()).orElse(false))) {
      throw dynamicMisplaced();
    }
    Snapshot found = target.or(() -> request.table().find(Ref.LATEST)).orElse(null);
    Optional<RowCondition> check =
        condition.map(
            sql ->
                ConditionBinder.of(
                    spark,
                    sql,
                    request.columns(),
                    found == null ? request.columns() : found.columns()));
    if (found == null) {
      return LanceWrite.of(request.inMode(WriteMode.CREATE), check, queryId)
          .orReplacing(table -> rowsToReplace(table, condition));
    }
    if (condition.isEmpty()) {
      requirePartitions(found);
    }
    Snapshot table = SchemaMerge.before(request, found, /* isAppend= */ false);
    return LanceWrite.replacing(table, request, check, rowsToReplace(table, condition));
  }

  private static ReplacedRows rowsToReplace(Snapshot table, Optional<String> condition) {
    if (condition.isPresent()) {
      return MatchingRows.of(SparkSession.active(), table, condition.get());
    }
    requirePartitions(table);
    return MatchingRows.ofWrittenPartitions(SparkSession.active());
  }

  private static void requirePartitions(Snapshot table) {
    Partitioning partitioning = Partitioning.of(table.fields());
    if (partitioning.isEmpty()) {
      throw new UsageException(
          "The Lance table %s has no partitions, so partitionOverwriteMode=dynamic would replace all its rows. Use replaceWhere, or write it whole with partitionBy and partitionOverwriteMode=static."
              .formatted(table.table()));
    }
    table.table().requireFolder("Partitions cannot be replaced in");
    ZoneId zone = DateTimeUtils.getZoneId(SQLConf.get().sessionLocalTimeZone());
    for (PartitionField field : partitioning.fields()) {
      // The rows of one day of this session would replace two days of the table.
      if (field.hasZone() && !field.zone().getRules().equals(zone.getRules())) {
        throw new UsageException(
            "The partitions %s of %s begin in the time zone %s, and this session is in %s. To replace them, set spark.sql.session.timeZone to the table's, or use replaceWhere."
                .formatted(field, table.table(), field.zone(), zone));
      }
    }
  }

  private Optional<String> replaceWhere() {
    String key = LanceOptions.REPLACE_WHERE.key();
    String condition = new CaseInsensitiveStringMap(request.options()).get(key);
    // Taken for unset, as other blank options are, it would replace every row.
    if (condition != null && condition.isBlank()) {
      throw Option.invalid(
          key, condition, "Give a condition, or leave the option out to replace all rows.");
    }
    return Optional.ofNullable(condition);
  }

  private static UsageException replaceWhereMisplaced() {
    return new UsageException(
        "The option replaceWhere needs mode(\"overwrite\"), and no other condition.");
  }

  private static UsageException dynamicMisplaced() {
    return new UsageException(
        "partitionOverwriteMode=dynamic replaces the partitions that get rows, and goes with neither a condition nor overwriteSchema.");
  }
}

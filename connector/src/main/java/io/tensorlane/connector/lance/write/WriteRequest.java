package io.tensorlane.connector.lance.write;

import io.tensorlane.connector.lance.options.LanceOptions;
import io.tensorlane.connector.lance.options.Locations;
import io.tensorlane.lance.TableHandle;
import io.tensorlane.lance.partition.PartitionMarks;
import io.tensorlane.lance.partition.Partitioning;
import io.tensorlane.lance.snapshot.Ref;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.spark.sql.internal.SQLConf;
import org.apache.spark.sql.types.StructType;

/**
 * What to write.
 *
 * @param properties if given, they take the place of the table's
 * @param partitionBy if it is not given, the table's partitions stay
 */
public record WriteRequest(
    TableHandle table,
    StructType columns,
    WriteMode mode,
    Map<String, String> options,
    Optional<Map<String, String>> properties,
    Optional<List<Partitioning.Term>> partitionBy) {
  public WriteRequest(
      TableHandle table, StructType columns, WriteMode mode, Map<String, String> options) {
    this(table, columns, mode, options, Optional.empty(), PartitionTerms.among(options));
  }

  public WriteRequest inMode(WriteMode other) {
    return new WriteRequest(table, columns, other, options, properties, partitionBy);
  }

  /** These win over the options that it has, and may name a branch. */
  public WriteRequest withOptions(Map<String, String> more) {
    return new WriteRequest(
        Locations.onBranch(table, more),
        columns,
        mode,
        LanceOptions.merged(options, more),
        properties,
        partitionBy);
  }

  /** Whether the options ask to replace only the partitions that get rows. */
  public boolean isDynamic() {
    return LanceOptions.OVERWRITE_MODE
        .find(options)
        .filter(LanceOptions.DYNAMIC::equals)
        .isPresent();
  }

  /** With the session's mode of overwriting partitions, where Spark leaves that to the source. */
  public WriteRequest withSessionsOverwriteMode() {
    boolean follows =
        (mode == WriteMode.REPLACE || mode == WriteMode.TRUNCATE)
            && SQLConf.get()
                .getConfString(SQLConf.PARTITION_OVERWRITE_MODE().key())
                .equalsIgnoreCase(LanceOptions.DYNAMIC)
            && LanceOptions.OVERWRITE_MODE.given(options).isEmpty()
            && LanceOptions.REPLACE_WHERE.given(options).isEmpty()
            && (partitionBy.isPresent()
                || table.find(Ref.LATEST).filter(PartitionMarks::isOrWasPartitioned).isPresent());
    return follows
        ? withOptions(Map.of(LanceOptions.OVERWRITE_MODE.key(), LanceOptions.DYNAMIC))
        : this;
  }
}

package io.tensorlane.lance.snapshot;

import io.tensorlane.format.arrow.SparkSchemas;
import io.tensorlane.lance.FieldPath;
import io.tensorlane.lance.OpenVersion;
import io.tensorlane.lance.TableHandle;
import io.tensorlane.lance.TableVersion;
import java.util.List;
import java.util.Optional;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.Schema;
import org.apache.spark.sql.types.StructType;

/**
 * All that planning needs of one version, read with one opening of the table. The fragments are
 * absent for the oldest tables, which can only be scanned whole.
 */
public record Snapshot(
    TableVersion version, Schema schema, long rows, Optional<List<FragmentSize>> fragments) {
  public static Snapshot of(OpenVersion version) {
    return new Snapshot(
        version.version(),
        version.schema(),
        version.table().call("read", version.dataset()::countRows),
        version.listsFragments()
            ? Optional.of(version.fragments().values().stream().map(FragmentSize::of).toList())
            : Optional.empty());
  }

  public TableHandle table() {
    return version.table();
  }

  public List<Field> fields() {
    return schema.getFields();
  }

  /** The fields in Spark's types. */
  public StructType columns() {
    return SparkSchemas.of(fields());
  }

  /** Whether its row ids are not stable. */
  public boolean hasAddressesAsIds() {
    return rows == 0 || !hasStableRowIds();
  }

  public boolean hasStableRowIds() {
    return SharedVersions.cached(
        version, FieldPath.ROW_ID, open -> open.dataset().hasStableRowIds());
  }

  /** A part of the version, to scan by itself. */
  public Snapshot only(List<FragmentSize> part) {
    return new Snapshot(
        version, schema, part.stream().mapToLong(FragmentSize::liveRows).sum(), Optional.of(part));
  }
}

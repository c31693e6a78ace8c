package io.tensorlane.connector.lance.table;

import io.tensorlane.connector.interop.Callers;
import io.tensorlane.connector.lance.options.LanceOptions;
import io.tensorlane.connector.lance.options.StorageOptions;
import io.tensorlane.connector.lance.write.LanceWrite;
import io.tensorlane.connector.lance.write.PartitionTerms;
import io.tensorlane.connector.lance.write.WriteMode;
import io.tensorlane.connector.lance.write.WriteRequest;
import io.tensorlane.lance.TableHandle;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.spark.sql.connector.catalog.StagedTable;
import org.apache.spark.sql.connector.catalog.SupportsWrite;
import org.apache.spark.sql.connector.catalog.TableCapability;
import org.apache.spark.sql.connector.catalog.TableCatalog;
import org.apache.spark.sql.connector.expressions.Transform;
import org.apache.spark.sql.connector.write.LogicalWriteInfo;
import org.apache.spark.sql.connector.write.WriteBuilder;
import org.apache.spark.sql.types.StructType;

/** The target of a write that brings its own columns: a {@code save()}, or a CREATE or REPLACE. */
public final class StagedSparkTable implements SupportsWrite, StagedTable {
  private static final Set<String> SPARKS_PROPERTIES =
      Set.of(
          TableCatalog.PROP_PROVIDER,
          TableCatalog.PROP_OWNER,
          TableCatalog.PROP_EXTERNAL,
          TableCatalog.PROP_LOCATION,
          TableCatalog.PROP_IS_MANAGED_LOCATION);

  private final WriteRequest request;
  private final Runnable onCommit;
  private final Runnable onAbort;
  private boolean planned;

  public StagedSparkTable(WriteRequest request) {
    this(request, () -> {}, () -> {});
  }

  /** For a catalog that has more to do once the Lance table is written, or is not. */
  public StagedSparkTable(WriteRequest request, Runnable onCommit, Runnable onAbort) {
    this.request = request;
    this.onCommit = onCommit;
    this.onAbort = onAbort;
  }

  /** The write of a CREATE or REPLACE, which Spark gives its OPTIONS among its properties. */
  public static WriteRequest definition(
      TableHandle table,
      StructType columns,
      Transform[] partitions,
      WriteMode mode,
      Map<String, String> properties) {
    // OPTIONS come with and without the prefix. They shape this write alone, and may be secrets.
    Map<String, String> kept = new HashMap<>(properties);
    kept.keySet()
        .removeIf(
            key ->
                isSparksOrSecret(key) || properties.containsKey(TableCatalog.OPTION_PREFIX + key));
    LanceOptions.requireHonouredByWrite(optionsAmong(properties));
    return new WriteRequest(
        table,
        columns,
        mode,
        properties,
        Optional.of(kept),
        Optional.of(PartitionTerms.of(partitions))
            .filter(terms -> !terms.isEmpty() || !Callers.isInSaveAsTable()));
  }

  /** Whether a property is one that the Lance table must not keep. */
  public static boolean isSparksOrSecret(String key) {
    return SPARKS_PROPERTIES.contains(key)
        || key.startsWith(TableCatalog.OPTION_PREFIX)
        || StorageOptions.isStorage(key);
  }

  /** A table's OPTIONS, without their prefix. */
  public static Map<String, String> optionsAmong(Map<String, String> properties) {
    return LanceOptions.under(TableCatalog.OPTION_PREFIX, properties);
  }

  @Override
  public String name() {
    return request.table().toString();
  }

  @Override
  @SuppressWarnings("deprecation") // Spark derives columns() from it.
  public StructType schema() {
    return request.columns();
  }

  @Override
  public Set<TableCapability> capabilities() {
    return Set.of(
        TableCapability.BATCH_WRITE, TableCapability.TRUNCATE, TableCapability.ACCEPT_ANY_SCHEMA);
  }

  @Override
  public WriteBuilder newWriteBuilder(LogicalWriteInfo info) {
    planned = true;
    LanceOptions.requireHonouredByWrite(info.options().asCaseSensitiveMap());
    WriteRequest write = request.withOptions(info.options().asCaseSensitiveMap());
    // Only a statement that spells out the table's definition is sure to mean all its rows.
    boolean defines = request.properties().isPresent() && !Callers.isInSaveAsTable();
    return new LanceWriteBuilder(
        defines ? write : write.withSessionsOverwriteMode(),
        request.mode() == WriteMode.APPEND ? WriteMode.REPLACE : request.mode(),
        info.queryId());
  }

  /** A write has committed by itself. Without one, the table is empty. */
  @Override
  public void commitStagedChanges() {
    if (!planned) {
      // Columns that are spelled out take nothing from the table that they replace.
      LanceWrite.writeEmpty(
          request.withOptions(Map.of(LanceOptions.OVERWRITE_SCHEMA.key(), "true")));
    }
    onCommit.run();
  }

  @Override
  public void abortStagedChanges() {
    onAbort.run();
  }
}

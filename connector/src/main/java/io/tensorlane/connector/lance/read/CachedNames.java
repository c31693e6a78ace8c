package io.tensorlane.connector.lance.read;

import io.tensorlane.connector.interop.Plans;
import io.tensorlane.connector.lance.store.TableLocation;
import java.util.stream.Stream;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.connector.catalog.Identifier;
import org.apache.spark.sql.execution.datasources.LogicalRelation;
import org.apache.spark.sql.execution.datasources.v2.DataSourceV2Relation;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Caches a table's name again when the table has moved on, where Spark would not notice. */
public final class CachedNames {
  private static final Logger LOG = LoggerFactory.getLogger(CachedNames.class);

  /** Earlier lines compare the tables, and so their versions. */
  private static final boolean FINDS_CACHES_BY_NAME =
      !org.apache.spark.package$.MODULE$.SPARK_VERSION().matches("(3|4\\.0)\\..*");

  /** A refresh loads the table again. */
  private static final ThreadLocal<Boolean> REFRESHING = ThreadLocal.withInitial(() -> false);

  /** A table on Spark's older source interface, whose cached rows show no version. */
  public interface Unversioned {
    TableLocation location();
  }

  private CachedNames() {}

  /** For a table that a catalog has just loaded, and that Spark may swap for a cached one. */
  public static <T extends ReadableTable> T refreshOlderThan(T latest) {
    if (FINDS_CACHES_BY_NAME && !REFRESHING.get()) {
      for (LogicalPlan cached : Plans.cached(latest.spark)) {
        if (TableReference.relationOf(cached) instanceof DataSourceV2Relation relation
            && relation.identifier().isDefined()
            && relation.table() instanceof ReadableTable table
            && !table.isTimeTravel()
            && table.name().equals(latest.name())
            && !table.hasVersionOf(latest)) {
          Identifier name = relation.identifier().get();
          refresh(
              latest.spark,
              TableReference.quoted(
                  Stream.of(
                          new String[] {relation.catalog().get().name()},
                          name.namespace(),
                          new String[] {name.name()})
                      .flatMap(Stream::of)));
        }
      }
    }
    return latest;
  }

  /** For a table that this JVM has just changed. */
  public static void refreshUnversioned(TableLocation changed) {
    SparkSession.getActiveSession()
        .orElse(SparkSession::getDefaultSession)
        .foreach(
            spark -> {
              Plans.cached(spark).stream()
                  .flatMap(Plans::leaves)
                  .flatMap(
                      leaf ->
                          leaf instanceof LogicalRelation older
                                  && older.catalogTable().isDefined()
                                  && older.relation() instanceof Unversioned table
                                  && table.location().equals(changed)
                              ? Stream.of(older.catalogTable().get().identifier().quotedString())
                              : Stream.empty())
                  .distinct()
                  .forEach(name -> refresh(spark, name));
              return spark;
            });
  }

  private static void refresh(SparkSession spark, String name) {
    REFRESHING.set(true);
    try {
      spark.catalog().refreshTable(name);
    } catch (Exception unreadable) {
      // Spark has dropped the old rows by then, and the next query meets the same fault.
      LOG.warn("{} is no longer cached: {}", name, unreadable.getMessage());
    } finally {
      REFRESHING.remove();
    }
  }
}

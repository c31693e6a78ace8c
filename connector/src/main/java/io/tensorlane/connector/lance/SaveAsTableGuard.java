package io.tensorlane.connector.lance;

import io.tensorlane.format.UsageException;
import org.apache.spark.sql.SparkSession;

/**
 * Where {@code saveAsTable} takes its older route, an overwrite drops the table before it writes.
 * It does on Spark 3.5, and on 4 without {@code format("lance")}. All that a source sees of it
 * beforehand is that the table is looked up, so it is refused there.
 */
final class SaveAsTableGuard {
  private static volatile boolean relationsExist;

  private SaveAsTableGuard() {}

  static void noteRelation() {
    relationsExist = true;
  }

  /** Spark keeps a {@link SessionRelation}, and would not ask for it again. */
  static void forgetRelations() {
    if (relationsExist && Caller.SAVE_AS_TABLE.isAsking()) {
      SparkSession.active().sessionState().catalog().invalidateAllCachedTables();
    }
  }

  static void check() {
    if (Caller.isAboutToDropTable()) {
      throw new UsageException(
          "This saveAsTable would drop the Lance table before the new rows are written. Use writeTo(name).using(\"lance\").createOrReplace(), or insertInto. To change its format, drop it first.");
    }
  }
}

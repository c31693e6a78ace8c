package io.tensorlane.connector.lance.interop;

import io.tensorlane.connector.interop.Callers;
import io.tensorlane.format.UsageException;
import org.apache.spark.sql.SparkSession;

/**
 * Where {@code saveAsTable} takes its older route, an overwrite drops the table before it writes.
 * It does on Spark 3.5, and on 4 without {@code format("lance")}. All that a source sees of it
 * beforehand is that the table is looked up, so it is refused there. Spark does not say what the
 * look-up is for, so the stack has to.
 */
public final class SaveAsTableGuard {
  private static volatile boolean relationsExist;

  private SaveAsTableGuard() {}

  static void noteRelation() {
    relationsExist = true;
  }

  /** Spark keeps a {@link SessionRelation}, and would not ask for it again. */
  public static void forgetRelations() {
    if (relationsExist && Callers.isInSaveAsTable()) {
      SparkSession.active().sessionState().catalog().invalidateAllCachedTables();
    }
  }

  public static void check() {
    java.util.function.Predicate<String> lookUp = call -> call.endsWith(".SparkSession.table");
    if (Callers.nearest(Integer.MAX_VALUE).stream()
        .dropWhile(lookUp.negate())
        .dropWhile(lookUp)
        .limit(1)
        .anyMatch(Callers.SAVE_AS_TABLE.asMatchPredicate())) {
      throw new UsageException(
          "This saveAsTable would drop the Lance table before the new rows are written. Use writeTo(name).using(\"lance\").createOrReplace(), or insertInto. To change its format, drop it first.");
    }
  }
}

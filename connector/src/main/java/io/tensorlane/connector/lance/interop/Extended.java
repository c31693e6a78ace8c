package io.tensorlane.connector.lance.interop;

import java.util.Collections;
import java.util.Set;
import java.util.WeakHashMap;
import org.apache.spark.sql.SparkSession;

/** The sessions that were built with the extension, and so have its parser and its rules. */
public final class Extended {
  private static final Set<SparkSession> SESSIONS =
      Collections.synchronizedSet(Collections.newSetFromMap(new WeakHashMap<>()));

  private Extended() {}

  public static void add(SparkSession spark) {
    SESSIONS.add(spark);
  }

  public static boolean has(SparkSession spark) {
    return SESSIONS.contains(spark);
  }
}

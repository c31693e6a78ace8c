package io.tensorlane.connector.interop;

import java.lang.reflect.InvocationTargetException;
import org.apache.commons.lang3.reflect.MethodUtils;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.connector.catalog.CatalogPlugin;
import org.apache.spark.sql.connector.catalog.TableCatalog;

/** Calls Spark's catalog manager by reflection, since 4.2 made an interface of that class. */
public final class Catalogs {
  public static final String SESSION = "spark_catalog";

  private Catalogs() {}

  public static TableCatalog session(SparkSession spark) {
    return (TableCatalog) call(spark, "v2SessionCatalog");
  }

  public static boolean isRegistered(SparkSession spark, String name) {
    return (Boolean) call(spark, "isCatalogRegistered", name);
  }

  public static CatalogPlugin named(SparkSession spark, String name) {
    return (CatalogPlugin) call(spark, "catalog", name);
  }

  public static CatalogPlugin current(SparkSession spark) {
    return (CatalogPlugin) call(spark, "currentCatalog");
  }

  public static String[] currentNamespace(SparkSession spark) {
    return (String[]) call(spark, "currentNamespace");
  }

  private static Object call(SparkSession spark, String method, Object... arguments) {
    try {
      return MethodUtils.invokeMethod(spark.sessionState().catalogManager(), method, arguments);
    } catch (InvocationTargetException e) {
      throw Unchecked.raise(e.getTargetException());
    } catch (ReflectiveOperationException e) {
      throw new LinkageError("This Spark's catalog manager has no " + method, e);
    }
  }
}

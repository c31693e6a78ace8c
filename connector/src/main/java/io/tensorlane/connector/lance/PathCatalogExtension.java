package io.tensorlane.connector.lance;

import org.apache.spark.sql.SparkSessionExtensions;
import org.apache.spark.sql.SparkSessionExtensionsProvider;
import scala.runtime.BoxedUnit;

/** Lets a session's first statement name a Lance path. Spark finds it through a service file. */
public final class PathCatalogExtension implements SparkSessionExtensionsProvider {
  public PathCatalogExtension() {}

  @Override
  public BoxedUnit apply(SparkSessionExtensions extensions) {
    // Spark asks for the rule as it builds a session's analyzer. The rule itself has nothing to do.
    extensions.injectCheckRule(
        spark -> {
          PathCatalog.register(spark);
          return plan -> BoxedUnit.UNIT;
        });
    return BoxedUnit.UNIT;
  }
}

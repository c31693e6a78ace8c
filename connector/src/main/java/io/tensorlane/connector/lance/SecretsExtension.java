package io.tensorlane.connector.lance;

import io.tensorlane.connector.interop.ScalaCollections;
import io.tensorlane.connector.lance.options.StorageOptions;
import java.util.stream.IntStream;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.SparkSessionExtensions;
import org.apache.spark.sql.SparkSessionExtensionsProvider;
import org.apache.spark.sql.catalyst.analysis.ResolvedIdentifier;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.TableSpec;
import org.apache.spark.sql.catalyst.plans.logical.V2CreateTablePlan;
import org.apache.spark.sql.catalyst.rules.Rule;
import scala.Product;
import scala.collection.immutable.Map;
import scala.runtime.BoxedUnit;

/**
 * Hides a session's secrets before each statement, whatever it reads. In {@code CREATE TABLE} Spark
 * masks options by a pattern that cannot be set, so there they get names that match it.
 */
public final class SecretsExtension implements SparkSessionExtensionsProvider {
  public SecretsExtension() {}

  @Override
  public BoxedUnit apply(SparkSessionExtensions extensions) {
    extensions.injectPostHocResolutionRule(HideSecrets::new);
    return BoxedUnit.UNIT;
  }

  private static final class HideSecrets extends Rule<LogicalPlan> {
    private final SparkSession spark;

    HideSecrets(SparkSession spark) {
      this.spark = spark;
    }

    @Override
    public LogicalPlan apply(LogicalPlan plan) {
      StorageOptions.hideCredentials(spark.sessionState().conf());
      if (plan instanceof V2CreateTablePlan create) {
        Object[] parts = partsOf(plan);
        for (int i = 0; i < parts.length; i++) {
          if (parts[i] instanceof TableSpec spec && isLance(create, spec)) {
            parts[i] = masked(spec);
            return parts[i].equals(spec) ? plan : plan.makeCopy(parts);
          }
        }
      }
      return plan;
    }
  }

  private static boolean isLance(V2CreateTablePlan create, TableSpec spec) {
    return (create.name() instanceof ResolvedIdentifier name
            && name.catalog() instanceof LanceCatalog)
        || spec.provider().exists(provider -> provider.matches("(?i)lance|.*\\.LanceSource"));
  }

  /** By reflection, since each line of Spark has added a field. */
  private static Object masked(TableSpec spec) {
    Object[] parts = partsOf(spec);
    for (int i = 0; i < parts.length; i++) {
      if (parts[i] instanceof Map<?, ?>) {
        Map<String, String> options =
            parts[i].equals(spec.options()) ? spec.options() : spec.properties();
        parts[i] =
            ScalaCollections.toScalaMap(
                StorageOptions.withMaskedNames(ScalaCollections.toJavaMap(options)));
      }
    }
    try {
      return TableSpec.class.getConstructors()[0].newInstance(parts);
    } catch (ReflectiveOperationException e) {
      throw new IllegalStateException("This Spark's TableSpec could not be copied", e);
    }
  }

  private static Object[] partsOf(Product node) {
    return IntStream.range(0, node.productArity()).mapToObj(node::productElement).toArray();
  }
}

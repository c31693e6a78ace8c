package io.tensorlane.connector.lance;

import io.tensorlane.connector.interop.OutermostParser;
import io.tensorlane.connector.interop.ReadersOptions;
import io.tensorlane.connector.interop.SessionHooks;
import io.tensorlane.connector.interop.ViewRefresh;
import io.tensorlane.connector.lance.catalog.SchemaEvolution;
import io.tensorlane.connector.lance.catalog.SessionCommands;
import io.tensorlane.connector.lance.interop.Extended;
import io.tensorlane.connector.lance.interop.HideSecrets;
import io.tensorlane.connector.lance.interop.MergeSchemaWrites;
import io.tensorlane.connector.lance.interop.PaddedTargets;
import io.tensorlane.connector.lance.interop.SessionScans;
import io.tensorlane.connector.lance.interop.WriteSources;
import io.tensorlane.connector.lance.options.SecretOptions;
import io.tensorlane.connector.lance.read.LanceScan;
import io.tensorlane.connector.lance.search.LateralSearches;
import io.tensorlane.connector.lance.search.SearchFunctions;
import io.tensorlane.connector.lance.sql.StatementParser;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.SparkSessionExtensions;
import org.apache.spark.sql.SparkSessionExtensionsProvider;
import scala.runtime.BoxedUnit;

/**
 * Gives a session the catalog {@code lance}, its statements and the search functions before its
 * first statement. Spark finds it through a service file, or in {@code spark.sql.extensions}.
 */
public final class LanceExtension implements SparkSessionExtensionsProvider {
  public LanceExtension() {}

  /** For a session that was made without the extension, too. */
  public static void prepare(SparkSession spark) {
    SecretOptions.hide(spark.sessionState().conf());
    LanceCatalog.register(spark);
    SearchFunctions.register(spark);
    addHooks();
  }

  /** For the active session. None of them touches a plan of another source. */
  static void addHooks() {
    SessionHooks.addStrategy(new SessionCommands());
    SessionHooks.addStrategy(new WriteSources());
    SessionHooks.addOptimization(new ViewRefresh());
    SessionHooks.addOptimization(new ReadersOptions());
    SessionHooks.addOptimization(new SessionScans());
    LanceScan.addHooks();
  }

  @Override
  public BoxedUnit apply(SparkSessionExtensions extensions) {
    // Spark asks for the rule as it builds a session's analyzer.
    extensions.injectCheckRule(
        spark -> {
          prepare(spark);
          return ViewRefresh::afterAnalysis;
        });
    extensions.injectPostHocResolutionRule(spark -> new PaddedTargets());
    extensions.injectPostHocResolutionRule(HideSecrets::new);
    extensions.injectPostHocResolutionRule(spark -> new LateralSearches());
    extensions.injectResolutionRule(spark -> new MergeSchemaWrites());
    SchemaEvolution.inject(extensions);
    OutermostParser.inject(
        extensions,
        (spark, next) -> {
          Extended.add(spark);
          return new StatementParser(spark, next, () -> prepare(spark))::answer;
        });
    extensions.injectCheckRule(session -> ReadersOptions::afterAnalysis);
    return BoxedUnit.UNIT;
  }
}

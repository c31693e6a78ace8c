package io.tensorlane.connector.lance.search;

import io.tensorlane.connector.interop.SessionFunctions;
import io.tensorlane.connector.lance.options.TimeTravel;
import io.tensorlane.connector.lance.read.TableReference;
import io.tensorlane.connector.lance.sdk.VersionChoice;
import java.util.List;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;

/** The SQL function {@code vector_search}. */
public final class VectorSearchFunction {
  private static final String NAME = "vector_search";
  private static final String TABLE = "table";
  private static final String COLUMN = "vector_column";
  private static final String QUERY = "query_vector";
  private static final String ROWS = "num_results";
  private static final String FILTER = "filter";
  private static final String PROBES = "nprobes";
  private static final String REFINE_FACTOR = "refine_factor";
  private static final String VERSION = "version";
  private static final List<String> PARAMETERS =
      List.of(
          TABLE,
          COLUMN,
          QUERY,
          ROWS,
          IndexPlanner.DISTANCE_TYPE,
          FILTER,
          PROBES,
          REFINE_FACTOR,
          VERSION);

  private VectorSearchFunction() {}

  public static void register(SparkSession spark) {
    SessionFunctions.addTableFunction(spark, NAME, VectorSearchFunction::plan);
  }

  private static LogicalPlan plan(List<Expression> given) {
    SparkSession spark = SparkSession.active();
    SqlArguments arguments = new SqlArguments(spark, NAME, PARAMETERS, given);
    String table = arguments.text(TABLE).orElseThrow(() -> arguments.missing(TABLE));
    SearchSettings settings =
        SearchSettings.of(arguments.text(COLUMN).orElseThrow(() -> arguments.missing(COLUMN)));
    List<Number> query = arguments.numbers(QUERY).orElseThrow(() -> arguments.missing(QUERY));
    settings = arguments.wholeNumber(ROWS).map(settings::withRows).orElse(settings);
    settings =
        arguments.text(IndexPlanner.DISTANCE_TYPE).map(settings::withMetric).orElse(settings);
    settings = arguments.text(FILTER).map(settings::withFilter).orElse(settings);
    settings = arguments.wholeNumber(PROBES).map(settings::withProbes).orElse(settings);
    settings =
        arguments.wholeNumber(REFINE_FACTOR).map(settings::withRefineFactor).orElse(settings);
    VersionChoice version =
        arguments
            .textOrWholeNumber(VERSION)
            .map(TimeTravel::numberOrTag)
            .orElseGet(VersionChoice.Latest::new);
    return new Search(spark, TableReference.pathOrName(spark, table).load(version), settings)
        .nearestTo(query)
        .queryExecution()
        .analyzed();
  }
}

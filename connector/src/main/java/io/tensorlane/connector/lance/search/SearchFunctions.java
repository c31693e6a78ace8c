package io.tensorlane.connector.lance.search;

import io.tensorlane.connector.interop.SessionFunctions;
import io.tensorlane.connector.lance.catalog.TableReferences;
import io.tensorlane.connector.lance.search.SearchSettings.Setting;
import io.tensorlane.lance.snapshot.Ref;
import io.tensorlane.lance.snapshot.Snapshot;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.expressions.NamedArgumentExpression;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.types.ArrayType;

/** The SQL functions {@code vector_search}, {@code search} and {@code hybrid_search}. */
public final class SearchFunctions {
  private static final String TABLE = "table";
  private static final String VECTOR = "query_vector";
  private static final String TEXT = "query";
  private static final String VERSION = "version";

  private static final List<Setting> OF_ANY =
      List.of(
          Setting.NUM_RESULTS,
          Setting.FILTER,
          Setting.PREFILTER,
          Setting.COLUMNS,
          Setting.OFFSET,
          Setting.WITH_ROW_ID);
  private static final List<Setting> OF_VECTORS =
      List.of(
          Setting.VECTOR_COLUMN,
          Setting.DISTANCE_TYPE,
          Setting.NPROBES,
          Setting.REFINE_FACTOR,
          Setting.EF,
          Setting.LOWER_BOUND,
          Setting.UPPER_BOUND,
          Setting.BYPASS_VECTOR_INDEX,
          Setting.FAST_SEARCH);
  private static final List<Setting> OF_TEXT =
      List.of(
          Setting.SEARCH_COLUMNS,
          Setting.OPERATOR,
          Setting.FUZZINESS,
          Setting.PREFIX_LENGTH,
          Setting.MAX_EXPANSIONS,
          Setting.SLOP);

  private static final List<List<Setting>> OF_HYBRID =
      List.of(OF_ANY, OF_VECTORS, OF_TEXT, List.of(Setting.CANDIDATES, Setting.RRF_K));

  private interface Planner {
    LogicalPlan plan(
        SparkSession spark, Snapshot table, SearchSettings settings, SqlArguments given);
  }

  private SearchFunctions() {}

  public static void register(SparkSession spark) {
    register(
        spark,
        "vector_search",
        List.of(
            TABLE,
            Setting.VECTOR_COLUMN,
            VECTOR,
            Setting.NUM_RESULTS,
            Setting.DISTANCE_TYPE,
            Setting.FILTER,
            Setting.NPROBES,
            Setting.REFINE_FACTOR,
            VERSION),
        List.of(OF_ANY, OF_VECTORS),
        SearchFunctions::vectorSearch);
    register(
        spark,
        "search",
        List.of(TABLE, TEXT, Setting.NUM_RESULTS),
        List.of(OF_ANY, OF_TEXT),
        (session, table, settings, given) ->
            planOf(new TextQuery(session, table, settings).matching(textOf(given))));
    register(
        spark,
        "hybrid_search",
        List.of(TABLE, VECTOR, TEXT, Setting.NUM_RESULTS),
        OF_HYBRID,
        (session, table, settings, given) ->
            planOf(new TextQuery(session, table, settings).hybrid(vectorOf(given), textOf(given))));
    MatchFunctions.register(spark);
  }

  /** From the named arguments of {@code search}, as Java's values. */
  public static SearchSettings ofText(Map<String, ?> options) {
    return with(SearchSettings.NONE, List.of(OF_ANY, OF_TEXT), options);
  }

  public static SearchSettings ofHybrid(SearchSettings earlier, Map<String, ?> options) {
    return with(earlier, OF_HYBRID, options);
  }

  private static SearchSettings with(
      SearchSettings earlier, List<List<Setting>> groups, Map<String, ?> options) {
    List<Setting> known = groups.stream().flatMap(List::stream).toList();
    SearchSettings settings = earlier;
    for (Map.Entry<String, ?> option : options.entrySet()) {
      settings =
          settings.with(Setting.among(known, option.getKey(), "The search"), option.getValue());
    }
    return settings;
  }

  private static LogicalPlan vectorSearch(
      SparkSession spark, Snapshot table, SearchSettings settings, SqlArguments given) {
    Search search = new Search(spark, table, settings);
    return given
        .outerColumn(VECTOR)
        .map(search::lateral)
        .orElseGet(() -> planOf(search.nearestTo(vectorOf(given))));
  }

  private static void register(
      SparkSession spark,
      String name,
      List<Object> positional,
      List<List<Setting>> groups,
      Planner planner) {
    List<Setting> settings = groups.stream().flatMap(List::stream).toList();
    Map<String, String> named = new LinkedHashMap<>();
    Stream.of(positional, settings, List.of(VERSION))
        .flatMap(List::stream)
        .forEach(parameter -> named.put(parameter.toString(), parameter.toString()));
    settings.forEach(
        setting -> setting.aliases.forEach(alias -> named.put(alias, setting.toString())));
    SessionFunctions.addTableFunction(
        spark,
        name,
        arguments -> {
          SparkSession active = SparkSession.active();
          // lance-spark has the vector where this has the column's name.
          boolean vectorSecond =
              Setting.VECTOR_COLUMN.equals(positional.get(1))
                  && arguments.size() > 1
                  && !(arguments.get(1) instanceof NamedArgumentExpression)
                  && arguments.get(1).dataType() instanceof ArrayType;
          SqlArguments given =
              new SqlArguments(
                  active,
                  name,
                  (vectorSecond ? List.<Object>of(TABLE, VECTOR, Setting.NUM_RESULTS) : positional)
                      .stream().map(Object::toString).toList(),
                  named,
                  arguments);
          SearchSettings chosen = SearchSettings.NONE;
          for (Setting setting : settings) {
            Optional<?> value = given.valueOf(setting.toString());
            chosen = value.isPresent() ? chosen.with(setting, value.get()) : chosen;
          }
          Snapshot table =
              TableReferences.pathOrName(
                      active, given.text(TABLE).orElseThrow(() -> given.missing(TABLE)))
                  .load(given.textOrWholeNumber(VERSION).map(Ref::numberOrTag).orElse(Ref.LATEST));
          return planner.plan(active, table, chosen, given);
        });
  }

  private static List<Number> vectorOf(SqlArguments given) {
    return given.numbers(VECTOR).orElseThrow(() -> given.missing(VECTOR));
  }

  private static String textOf(SqlArguments given) {
    return given.text(TEXT).orElseThrow(() -> given.missing(TEXT));
  }

  private static LogicalPlan planOf(Dataset<Row> rows) {
    return rows.queryExecution().analyzed();
  }
}

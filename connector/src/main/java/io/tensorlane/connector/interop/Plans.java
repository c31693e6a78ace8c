package io.tensorlane.connector.interop;

import java.lang.reflect.Field;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.expressions.Alias;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.ExprId;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.Inline;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.catalyst.optimizer.ReplaceDistinctWithAggregate;
import org.apache.spark.sql.catalyst.plans.logical.Distinct;
import org.apache.spark.sql.catalyst.plans.logical.Filter;
import org.apache.spark.sql.catalyst.plans.logical.Generate;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.OneRowRelation;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import org.apache.spark.sql.catalyst.types.DataTypeUtils;
import org.apache.spark.sql.execution.CacheManager;
import org.apache.spark.sql.execution.CachedData;
import org.apache.spark.sql.execution.columnar.InMemoryRelation;
import org.apache.spark.sql.types.StructType;

/** What Spark offers no one way to do with plans on all its lines. */
public final class Plans {
  private Plans() {}

  /** Those of subqueries too. */
  public static Stream<LogicalPlan> leaves(LogicalPlan plan) {
    return Stream.concat(Stream.of(plan), ScalaCollections.toList(plan.subqueriesAll()).stream())
        .flatMap(part -> ScalaCollections.toList(part.collectLeaves()).stream());
  }

  /** Each value that an expression has in some rows, once. */
  public static LogicalPlan distinct(Expression value, LogicalPlan rows) {
    NamedExpression column = alias(value, "value", NamedExpression.newExprId());
    return ReplaceDistinctWithAggregate.apply(
        new Distinct(new Project(ScalaCollections.toSeq(List.of(column)), rows)));
  }

  /** The rows in an array of structs, as a table function gives them. */
  public static LogicalPlan generate(Expression array, StructType columns) {
    return new Generate(
        new Inline(array),
        ScalaCollections.toSeq(List.of()),
        /* outer= */ false,
        scala.Option.empty(),
        ScalaCollections.toSeq(
            Stream.of(columns.fields()).<Attribute>map(DataTypeUtils::toAttribute).toList()),
        new OneRowRelation());
  }

  /** The analyzed plans whose rows are cached. */
  public static List<LogicalPlan> cached(SparkSession spark) {
    return entries(spark).stream().map(CachedData::plan).toList();
  }

  /**
   * Optimizes a chain of plans anew, with what its cached leaf stands for. Empty if it has none.
   */
  public static Optional<LogicalPlan> uncached(SparkSession spark, LogicalPlan chain) {
    return withoutCache(spark, chain).map(spark.sessionState().optimizer()::execute);
  }

  private static Optional<LogicalPlan> withoutCache(SparkSession spark, LogicalPlan plan) {
    if (plan instanceof InMemoryRelation rows) {
      return behind(spark, rows)
          .map(
              source ->
                  new Project(
                      ScalaCollections.toSeq(
                          IntStream.range(0, source.output().size())
                              .mapToObj(
                                  i -> named(source.output().apply(i), plan.output().apply(i)))
                              .toList()),
                      source));
    }
    return plan instanceof Project || plan instanceof Filter
        ? withoutCache(spark, plan.children().head())
            .map(child -> plan.withNewChildren(ScalaCollections.toSeq(List.of(child))))
        : Optional.empty();
  }

  private static NamedExpression named(Attribute value, Attribute wanted) {
    return value.exprId().equals(wanted.exprId())
        ? value
        : alias(value, wanted.name(), wanted.exprId());
  }

  private static NamedExpression alias(Expression value, String name, ExprId id) {
    return new Alias(
        value,
        name,
        id,
        ScalaCollections.toSeq(List.of()),
        scala.Option.empty(),
        ScalaCollections.toSeq(List.of()));
  }

  /** The analyzed plan that cached rows stand for. Empty if they were uncached since. */
  public static Optional<LogicalPlan> behind(SparkSession spark, InMemoryRelation rows) {
    return entries(spark).stream()
        .filter(entry -> entry.cachedRepresentation().cacheBuilder().equals(rows.cacheBuilder()))
        .map(CachedData::plan)
        .findAny();
  }

  @SuppressWarnings("unchecked")
  private static List<CachedData> entries(SparkSession spark) {
    CacheManager caches = spark.sharedState().cacheManager();
    if (caches.isEmpty()) {
      return List.of();
    }
    try {
      Field entries = CacheManager.class.getDeclaredField("cachedData");
      entries.setAccessible(true);
      return ScalaCollections.toList((scala.collection.Seq<CachedData>) entries.get(caches));
    } catch (ReflectiveOperationException e) {
      throw new LinkageError("This Spark keeps its cached plans in an unknown way", e);
    }
  }
}

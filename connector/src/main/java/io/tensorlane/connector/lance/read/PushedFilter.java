package io.tensorlane.connector.lance.read;

import io.tensorlane.connector.lance.filter.FilterTranslator;
import io.tensorlane.connector.lance.filter.PredicateBinder;
import io.tensorlane.format.arrow.Names;
import io.tensorlane.format.arrow.SparkSchemas;
import io.tensorlane.lance.filter.Condition;
import io.tensorlane.lance.scan.Filter;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.connector.expressions.filter.Predicate;

/**
 * What a scan takes over of Spark's predicates.
 *
 * @param filter for Lance. It may keep more rows than the predicates that are left.
 * @param conditions the same in Spark's terms, but for those that are left
 * @param left for Spark to apply
 */
record PushedFilter(Filter filter, List<Expression> conditions, List<Predicate> left) {

  /** The columns are those that Spark sees as they are stored. */
  static PushedFilter of(List<Predicate> predicates, List<Field> columns) {
    FilterTranslator translator = new FilterTranslator(columns);
    List<Condition> translated = new ArrayList<>();
    Set<String> read = new HashSet<>();
    List<Expression> conditions = new ArrayList<>();
    List<Predicate> left = new ArrayList<>();
    for (Predicate predicate : predicates) {
      Optional<Condition> condition = translator.translate(predicate);
      if (condition.isPresent()) {
        translated.add(condition.get());
        Stream.of(predicate.references()).forEach(column -> read.add(column.fieldNames()[0]));
      }
      condition
          .filter(Condition::exact)
          .flatMap(exact -> PredicateBinder.bind(predicate, name -> column(name, columns)))
          .ifPresentOrElse(conditions::add, () -> left.add(predicate));
    }
    return new PushedFilter(
        translated.isEmpty()
            ? Filter.NONE
            : new Filter(Condition.all(translated).sql(), read, false),
        conditions,
        left);
  }

  private static Expression column(String name, List<Field> columns) {
    return Selection.column(
        name, SparkSchemas.typeOf(columns.get(Names.of(columns).indexOf(name))));
  }
}

package io.tensorlane.lance.filter;

import io.tensorlane.format.arrow.FieldKeys;
import io.tensorlane.format.arrow.SparkSchemas;
import io.tensorlane.lance.FieldPath;
import io.tensorlane.lance.StoredNames;
import io.tensorlane.lance.workaround.IndexedFilters;
import java.util.List;
import java.util.Optional;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.spark.sql.types.BooleanType;
import org.apache.spark.sql.types.DataType;

/** A column that filters can name, and the conditions on it. */
public record FilterColumn(String sql, Field field, DataType type) {
  /** More equalities than this would cost Lance more to plan than they save. */
  private static final int MAX_ALTERNATIVES = 64;

  /**
   * Empty unless it holds plain scalars that Spark sees as they are stored. A struct's field is not
   * offered: Lance would compare the placeholder below a null struct.
   */
  public static Optional<FilterColumn> find(List<Field> columns, String[] path) {
    return columns.stream()
        .filter(
            field ->
                path.length == 1
                    && field.getName().equals(path[0])
                    && FieldPath.of(path).isSpellable()
                    && isPlainScalar(field))
        .findFirst()
        .map(
            field ->
                new FilterColumn(
                    FieldPath.of(StoredNames.of(field)).quoted(),
                    field,
                    SparkSchemas.typeOf(field)));
  }

  private static boolean isPlainScalar(Field field) {
    return !field.getType().isComplex()
        && !(field.getType() instanceof ArrowType.Null)
        && field.getDictionary() == null
        && !FieldKeys.isBlob(field)
        && FieldKeys.typeMarks(field).isEmpty()
        && SparkSchemas.plainTypeOf(field).isPresent();
  }

  public Condition isNull(boolean wanted) {
    return Condition.of(sql + (wanted ? " IS NULL" : " IS NOT NULL"));
  }

  public Optional<Condition> compare(Comparison comparison, Object value) {
    Optional<String> literal = Literals.of(field.getType(), value);
    if (literal.isEmpty()) {
      return ComparisonBounds.of(sql, field.getType(), value)
          .map(bounds -> bounds.select(comparison));
    }
    Condition plain = Condition.of(sql, comparison, literal.get());
    return Optional.of(
        comparison == Comparison.UNEQUAL ? IndexedFilters.withoutNulls(plain, sql) : plain);
  }

  /** The values are not null, and there is at least one. */
  public Optional<Condition> isAmong(List<Object> values, boolean wanted) {
    List<String> literals =
        values.stream().flatMap(value -> Literals.of(field.getType(), value).stream()).toList();
    if (literals.size() == values.size() && !(type instanceof BooleanType)) {
      Condition among =
          Condition.of(sql + (wanted ? " IN (" : " NOT IN (") + String.join(", ", literals) + ")");
      return Optional.of(wanted ? among : IndexedFilters.withoutNulls(among, sql));
    }
    // Spark matches floats with a long list by their bits, and with a short one by their values.
    boolean ambiguous =
        values.stream()
            .anyMatch(
                value ->
                    value instanceof Number number
                        && field.getType() instanceof ArrowType.FloatingPoint
                        && number.doubleValue() == 0);
    if (ambiguous || values.size() > MAX_ALTERNATIVES) {
      return Optional.empty();
    }
    List<Condition> each =
        values.stream()
            .flatMap(
                value -> compare(wanted ? Comparison.EQUAL : Comparison.UNEQUAL, value).stream())
            .toList();
    return each.size() < values.size()
        ? Optional.empty()
        : Optional.of(wanted ? Condition.any(each) : Condition.all(each));
  }

  public Optional<Condition> startsWith(String prefix, boolean wanted) {
    return IndexedFilters.startsWith(sql, prefix, wanted);
  }

  public Condition endsWith(String suffix, boolean wanted) {
    return Condition.of(
        (wanted ? "" : "NOT ") + "ends_with(" + sql + ", " + Literals.quoted(suffix) + ")");
  }

  /** Not Lance's {@code contains}, which an NGRAM index answers in its own way. */
  public Condition contains(String part, boolean wanted) {
    return Condition.of(
        "strpos(" + sql + ", " + Literals.quoted(part) + (wanted ? ") > 0" : ") = 0"));
  }
}

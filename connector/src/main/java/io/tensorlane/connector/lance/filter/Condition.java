package io.tensorlane.connector.lance.filter;

import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;

/**
 * A filter in Lance's SQL. Only the rows for which it is true matter, so false and null may stand
 * for each other, and it must never be negated. Unless it is exact, it keeps more rows than it was
 * asked to. A conjunction also lists its terms.
 */
public record Condition(String sql, boolean exact, int depth, Bound bound, List<Condition> terms) {
  /** Lance refuses about 60 nested parentheses. */
  private static final int MAX_DEPTH = 32;

  /** Which end of a range a condition is, in the order in which a conjunction lists them. */
  enum Bound {
    LOWER,
    NONE,
    UPPER
  }

  static Condition of(String sql) {
    return new Condition(sql, true, 1, Bound.NONE, List.of());
  }

  static Condition of(String operand, Comparison comparison, String literal) {
    Bound bound =
        switch (comparison) {
          case AT_LEAST, GREATER -> Bound.LOWER;
          case EQUAL, UNEQUAL -> Bound.NONE;
          case AT_MOST, LESS -> Bound.UPPER;
        };
    return new Condition(
        operand + " " + comparison.symbol + " " + literal, true, 1, bound, List.of());
  }

  /**
   * The list is not empty. Lower bounds come first, because an index given {@code x < b AND x >= a}
   * includes the wrong end of the range.
   */
  public static Condition all(List<Condition> conditions) {
    List<Condition> terms =
        conditions.stream()
            .flatMap(
                condition ->
                    condition.terms.isEmpty() ? Stream.of(condition) : condition.terms.stream())
            .distinct()
            .sorted(Comparator.comparing(Condition::bound))
            .toList();
    Condition joined = join(terms, " AND ");
    return new Condition(
        joined.sql,
        conditions.stream().allMatch(Condition::exact),
        joined.depth,
        joined.bound,
        terms);
  }

  static Condition any(List<Condition> conditions) {
    return join(conditions, " OR ");
  }

  Condition and(Condition other) {
    return all(List.of(this, other));
  }

  Condition or(Condition other) {
    return any(List.of(this, other));
  }

  Condition inexact() {
    return new Condition(sql, false, depth, bound, terms);
  }

  boolean isShallow() {
    return depth <= MAX_DEPTH;
  }

  /** A balanced tree, because a flat chain of some hundreds overflows Lance's stack. */
  private static Condition join(List<Condition> conditions, String operator) {
    if (conditions.size() == 1) {
      return conditions.get(0);
    }
    Condition left = join(conditions.subList(0, conditions.size() / 2), operator);
    Condition right = join(conditions.subList(conditions.size() / 2, conditions.size()), operator);
    return new Condition(
        left.nested() + operator + right.nested(),
        left.exact && right.exact,
        Math.max(left.depth, right.depth) + 1,
        Bound.NONE,
        List.of());
  }

  private String nested() {
    return depth == 1 ? sql : "(" + sql + ")";
  }
}

package io.tensorlane.connector.lance.filter;

import java.util.List;

/**
 * A filter in Lance's SQL. Only the rows for which it is true matter, so false and null may stand
 * for each other, and it must never be negated. Unless it is exact, it keeps more rows than it was
 * asked to.
 */
public record Condition(String sql, boolean exact, int depth) {
  /** Lance refuses about 60 nested parentheses. */
  private static final int MAX_DEPTH = 32;

  static Condition of(String sql) {
    return new Condition(sql, true, 1);
  }

  /** The list is not empty. */
  public static Condition all(List<Condition> conditions) {
    return join(conditions, " AND ");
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
    return new Condition(sql, false, depth);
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
        Math.max(left.depth, right.depth) + 1);
  }

  private String nested() {
    return depth == 1 ? sql : "(" + sql + ")";
  }
}

package io.tensorlane.lance.workaround;

import io.tensorlane.lance.filter.Condition;
import java.util.List;
import java.util.function.BinaryOperator;

/**
 * A flat chain of some hundred terms overflows Lance's stack, and it refuses about 60 nested
 * parentheses.
 */
public final class DeepFilters {
  private static final int MAX_DEPTH = 32;

  private DeepFilters() {}

  public static boolean isShallow(Condition condition) {
    return condition.depth() <= MAX_DEPTH;
  }

  /** Joins the terms, of which there is at least one, as a balanced tree. */
  public static <T> T join(List<T> terms, BinaryOperator<T> pair) {
    int half = terms.size() / 2;
    return half == 0
        ? terms.get(0)
        : pair.apply(
            join(terms.subList(0, half), pair), join(terms.subList(half, terms.size()), pair));
  }
}

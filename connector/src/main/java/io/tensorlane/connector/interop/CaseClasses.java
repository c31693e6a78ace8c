package io.tensorlane.connector.interop;

import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.trees.TreeNode;
import scala.Product;

/** Scala's {@code copy}, for Spark's classes whose fields differ between its versions. */
public final class CaseClasses {
  private CaseClasses() {}

  public static List<Object> fields(Product original) {
    return IntStream.range(0, original.productArity()).mapToObj(original::productElement).toList();
  }

  /** A copy with another value in the field that holds this very object. */
  @SuppressWarnings("ReferenceEquality")
  public static <T extends Product> T replace(T original, Object field, Object value) {
    return copy(original, present -> present == field ? value : present);
  }

  @SuppressWarnings("unchecked")
  public static <T extends Product> T copy(T original, UnaryOperator<Object> change) {
    Object[] fields = fields(original).stream().map(change).toArray();
    if (original instanceof TreeNode<?> node) {
      // This keeps its tags too.
      return (T) node.makeCopy(fields);
    }
    try {
      return (T)
          Stream.of(original.getClass().getConstructors())
              .filter(constructor -> constructor.getParameterCount() == fields.length)
              .findFirst()
              .orElseThrow()
              .newInstance(fields);
    } catch (ReflectiveOperationException e) {
      throw new IllegalStateException("Cannot copy a " + original.getClass().getName(), e);
    }
  }
}

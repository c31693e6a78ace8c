package io.tensorlane.connector.interop;

import java.util.stream.IntStream;
import java.util.stream.Stream;
import scala.Product;

/** Scala's {@code copy}, for Spark's classes whose fields differ between its versions. */
public final class CaseClasses {
  private CaseClasses() {}

  /** A copy with another value in the field that holds this very object. */
  @SuppressWarnings({"unchecked", "ReferenceEquality"})
  public static <T extends Product> T replace(T original, Object field, Object value) {
    Object[] fields =
        IntStream.range(0, original.productArity())
            .mapToObj(original::productElement)
            .map(present -> present == field ? value : present)
            .toArray();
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

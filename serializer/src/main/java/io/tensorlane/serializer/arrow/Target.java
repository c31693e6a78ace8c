package io.tensorlane.serializer.arrow;

import io.tensorlane.format.DataException;
import io.tensorlane.format.UnfitDataException;
import io.tensorlane.format.arrow.FieldKeys;
import io.tensorlane.format.arrow.Names;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;

/**
 * The stored field that a builder fills, with its name in messages and the memory that it uses.
 *
 * @param rounds whether it is or lies in vectors that were declared with an element type
 */
record Target(Field field, String path, BatchMemory memory, boolean rounds) {
  ArrowType type() {
    return field.getType();
  }

  /** The elements of a list, or the entries of a map. */
  Target element() {
    return unnamed(0);
  }

  /** A child that messages know by its parent's name. */
  Target unnamed(int child) {
    return new Target(field.getChildren().get(child), path, memory, rounds);
  }

  Target member(Field child, boolean asked) {
    return new Target(
        child,
        Names.inside(path, child.getName()),
        memory,
        asked || child.getMetadata().containsKey(FieldKeys.ELEMENT_TYPE));
  }

  DataException unfit(String cause) {
    return new UnfitDataException(cause).inColumn(path);
  }
}

package io.tensorlane.serializer.arrow;

import io.tensorlane.format.DataException;
import io.tensorlane.format.UnfitDataException;
import io.tensorlane.format.arrow.Names;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;

/** The stored field that a builder fills, with its name in messages and the memory that it uses. */
record Target(Field field, String path, BatchMemory memory) {
  ArrowType type() {
    return field.getType();
  }

  /** The elements of a list, or the entries of a map. */
  Target element() {
    return unnamed(0);
  }

  /** A child that messages know by its parent's name. */
  Target unnamed(int child) {
    return new Target(field.getChildren().get(child), path, memory);
  }

  Target member(Field child) {
    return new Target(child, Names.inside(path, child.getName()), memory);
  }

  DataException unfit(String cause) {
    return new UnfitDataException(cause).inColumn(path);
  }
}

package io.tensorlane.lance.workaround;

import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;

/**
 * The SDK refuses a schema in which a name has another type than in the version before, even under
 * a new field id. So such a column has a stand-in for one version.
 */
public final class ChangedTypes {
  private ChangedTypes() {}

  /** Whether the later field cannot have the name that the earlier is stored under. */
  public static boolean clash(Field earlier, Field later) {
    boolean isList = earlier.getType() instanceof ArrowType.FixedSizeList;
    return !earlier.getType().equals(later.getType())
        || (earlier.getDictionary() == null) != (later.getDictionary() == null)
        || earlier.getChildren().stream()
            .anyMatch(
                child ->
                    later.getChildren().stream()
                        .anyMatch(
                            other ->
                                (isList || other.getName().equals(child.getName()))
                                    && clash(child, other)));
  }
}

package io.tensorlane.format;

import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.MetadataBuilder;
import org.apache.spark.sql.types.StringType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;

/**
 * The keys of field metadata that say what a column means in any format. Stored data holds them.
 */
public final class ColumnKeys {
  /** The name of each class of a label, by its number. */
  public static final String LABEL_NAMES = "label_names";

  /** The length of each level of an array, with -1 for one that varies. */
  public static final String SHAPE = "shape";

  /** The innermost arrays are vectors of this length. */
  public static final String VECTOR_SIZE = "arrow.fixed-size-list.size";

  /** The flat arrays are tensors with these dimensions. */
  public static final String TENSOR_SHAPE = "arrow.fixed_shape_tensor.shape";

  /** The column's part of a {@code features.json}, as JSON. */
  public static final String TFDS_FEATURE = "tensorlane:tfds";

  /**
   * Marks the column that names each row's split. It holds what TFDS says of the dataset, as JSON.
   */
  public static final String SPLITS = "tensorlane:splits";

  /** What the column with that mark is called, unless the data has one of the name. */
  public static final String SPLIT = "split";

  private ColumnKeys() {}

  public static StructField splitColumn(String name, String datasetInfo) {
    return new StructField(
        name,
        DataTypes.StringType,
        true,
        new MetadataBuilder().putString(SPLITS, datasetInfo).build());
  }

  /** A name for the column of splits that no other column has. */
  public static String splitName(StructType others) {
    String name = SPLIT;
    while (Stream.of(others.fieldNames()).anyMatch(name::equalsIgnoreCase)) {
      name = "source_" + name;
    }
    return name;
  }

  public static Optional<StructField> splitOf(StructType columns) {
    return Stream.of(columns.fields())
        .filter(
            column -> column.metadata().contains(SPLITS) && column.dataType() instanceof StringType)
        .findFirst();
  }

  public static List<String> labelNames(StructField column) {
    return column.metadata().map().getOrElse(LABEL_NAMES, () -> (Object) "")
            instanceof String[] names
        ? List.of(names)
        : List.of();
  }
}

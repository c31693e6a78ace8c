package io.tensorlane.format.tfrecord;

import io.tensorlane.format.UsageException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.BinaryType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.MapType;
import org.apache.spark.sql.types.NullType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.types.UserDefinedType;

/** A Spark schema mapped to features. Building one checks that TFRecord can hold the schema. */
public final class RecordLayout {
  /** Ends the name of the column for a feature list whose name the context also uses. */
  public static final String LIST_SUFFIX = "#list";

  private static final Set<String> VECTOR_TYPES =
      Set.of("org.apache.spark.ml.linalg.VectorUDT", "org.apache.spark.mllib.linalg.VectorUDT");

  private final Layout.Struct root;
  private final NameMatching matching;
  private final Map<String, Layout.Leaf> leavesByName = new HashMap<>();

  public RecordLayout(StructType schema, NameMatching matching) {
    this.root = struct("", schema);
    this.matching = matching;
    for (Layout.Leaf leaf : root.leaves()) {
      if (leavesByName.put(matching.fold(leaf.name()), leaf) != null) {
        throw new UsageException(
            "Two columns are both the feature '%s' (a struct's fields are stored as outer/inner). Rename one."
                .formatted(leaf.name()));
      }
    }
  }

  public static boolean canHold(DataType type) {
    try {
      column("", type);
      return true;
    } catch (UsageException refused) {
      return false;
    }
  }

  /** Checks the schema of ByteArray records, which have no features. */
  public static void requireOneBinaryColumn(StructType schema) {
    if (schema.length() != 1 || !(schema.fields()[0].dataType() instanceof BinaryType)) {
      throw new UsageException(
          "recordType=ByteArray needs exactly one binary column, but the schema is %s. Select one column and cast it to binary."
              .formatted(schema.simpleString()));
    }
  }

  /** One field for each column of the schema. */
  public Layout.Struct root() {
    return root;
  }

  public NameMatching matching() {
    return matching;
  }

  /** The name of the feature list that a column stands for: {@code NAME#list} stands for NAME. */
  public String featureListName(Layout.Leaf leaf) {
    String name = leaf.name();
    if (leaf instanceof Layout.Scalar || !matching.fold(name).endsWith(LIST_SUFFIX)) {
      return name;
    }
    String stem = name.substring(0, name.length() - LIST_SUFFIX.length());
    boolean taken =
        stem.endsWith(LIST_SUFFIX) || leavesByName.get(matching.fold(stem)) instanceof Layout.Steps;
    return taken ? name : stem;
  }

  /**
   * Whether another column, {@code NAME#list}, stands for the feature list with this one's name.
   */
  public boolean leavesFeatureListToSibling(Layout.Leaf leaf) {
    Layout.Leaf sibling = leavesByName.get(matching.fold(leaf.name() + LIST_SUFFIX));
    return sibling != null && !featureListName(sibling).equals(sibling.name());
  }

  private static Layout.Struct struct(String prefix, StructType type) {
    return new Layout.Struct(
        Arrays.stream(type.fields())
            .map(field -> column(prefix + field.name(), field.dataType()))
            .toList());
  }

  private static Layout column(String name, DataType declared) {
    DataType type = stored(declared);
    if (type instanceof NullType) {
      return new Layout.Absent();
    } else if (type instanceof StructType struct) {
      return struct(name + "/", struct);
    } else if (type instanceof ArrayType array) {
      return array(name, array);
    } else if (isVector(type)) {
      return new Layout.MlVector(name);
    }
    return new Layout.Scalar(name, valueType(name, type, type));
  }

  private static Layout array(String name, ArrayType array) {
    DataType element = stored(array.elementType());
    if (element instanceof StructType struct && !struct.isEmpty()) {
      List<Layout.Values> lists = new ArrayList<>();
      for (StructField field : struct.fields()) {
        ValueType type = valueType(name, array, field.dataType());
        lists.add(new Layout.Values(name + "/" + field.name(), type));
      }
      return new Layout.ParallelLists(lists);
    } else if (element instanceof ArrayType step) {
      return new Layout.Steps(new Layout.Values(name, valueType(name, array, step.elementType())));
    } else if (isVector(element)) {
      return new Layout.Steps(new Layout.MlVector(name));
    }
    return new Layout.Values(name, valueType(name, array, element));
  }

  private static ValueType valueType(String column, DataType columnType, DataType valueType) {
    DataType type = stored(valueType);
    return ValueType.of(type)
        .orElseThrow(
            () ->
                new UsageException(
                    "TFRecord cannot hold column '%s' of type %s. %s"
                        .formatted(column, columnType.simpleString(), remedy(type))));
  }

  private static String remedy(DataType unsupported) {
    if (unsupported instanceof MapType) {
      return "Turn a map into parallel lists with map_entries(), or into text with to_json().";
    } else if (unsupported instanceof ArrayType
        || unsupported instanceof StructType
        || isVector(unsupported)) {
      return "An array may hold values, arrays of values, or structs of values. Flatten it, or turn"
          + " it into text with to_json().";
    }
    return "Cast it to a numeric, string or binary type, or to an array of one.";
  }

  private static DataType stored(DataType type) {
    return type instanceof UserDefinedType<?> udt && !isVector(type) ? stored(udt.sqlType()) : type;
  }

  /** Vectors are known by name, so that the jar does not depend on MLlib. */
  private static boolean isVector(DataType type) {
    return VECTOR_TYPES.contains(type.getClass().getName());
  }
}

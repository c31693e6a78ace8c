package io.tensorlane.format.tfrecord;

import io.tensorlane.format.UsageException;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.BinaryType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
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
    this(struct("", schema), matching);
  }

  private RecordLayout(Layout.Struct root, NameMatching matching) {
    this.root = root;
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

  /** The same columns without feature lists. */
  public RecordLayout inExamples() {
    return new RecordLayout((Layout.Struct) withoutSteps(root), matching);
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
        Arrays.stream(type.fields()).map(field -> column(prefix + field.name(), field)).toList());
  }

  private static Layout withoutSteps(Layout column) {
    if (column instanceof Layout.Struct struct) {
      return new Layout.Struct(struct.fields().stream().map(RecordLayout::withoutSteps).toList());
    }
    return column instanceof Layout.Steps steps ? steps.ragged() : column;
  }

  private static Layout column(String name, StructField field) {
    return TfdsColumn.of(field)
        .map(column -> tensor(column.tensor().named(name)))
        .orElseGet(() -> column(name, field.dataType()));
  }

  private static Layout tensor(Tensor tensor) {
    if (!tensor.isEncoded() && tensor.dimensions().isEmpty()) {
      return new Layout.Scalar(tensor.name(), tensor.type());
    }
    return !tensor.isEncoded() && tensor.dimensions().equals(List.of(Tensor.ANY))
        ? new Layout.Values(tensor.name(), tensor.type())
        : new Layout.Nested(tensor.name(), Nesting.of(tensor));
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
    return ValueType.of(type)
        .<Layout>map(value -> new Layout.Scalar(name, value))
        .orElseGet(() -> nested(name, type));
  }

  private static Layout array(String name, ArrayType array) {
    Layout.Nested nested = nested(name, array);
    Nesting element = ((Nesting.Elements) nested.nesting()).element();
    if (element instanceof Nesting.Value value) {
      return new Layout.Values(name, value.tensor().type());
    } else if (element instanceof Nesting.Elements step
        && step.element() instanceof Nesting.Value value) {
      return new Layout.Steps(
          step.vector()
              ? new Layout.MlVector(name)
              : new Layout.Values(name, value.tensor().type()));
    } else if (element instanceof Nesting.Fields struct
        && struct.fields().stream().allMatch(Nesting.Value.class::isInstance)) {
      return new Layout.ParallelLists(
          struct.tensors().stream()
              .map(list -> new Layout.Values(list.name(), list.type()))
              .toList());
    }
    return nested;
  }

  private static Layout.Nested nested(String column, DataType type) {
    return new Layout.Nested(
        column,
        nesting(
            column,
            type,
            0,
            () ->
                new UsageException(
                    "TFRecord cannot hold column '%s' of type %s. Cast its values to a numeric, string or binary type."
                        .formatted(column, type.simpleString()))));
  }

  /** The depth is the number of lists around it. */
  private static Nesting nesting(
      String name, DataType declared, int depth, Supplier<UsageException> refusal) {
    DataType type = stored(declared);
    if (type instanceof ArrayType array) {
      return new Nesting.Elements(nesting(name, array.elementType(), depth + 1, refusal), false);
    } else if (isVector(type)) {
      return new Nesting.Elements(nesting(name, DataTypes.DoubleType, depth + 1, refusal), true);
    } else if (type instanceof MapType map) {
      return new Nesting.Entries(
          nesting(name + "/key", map.keyType(), depth + 1, refusal),
          nesting(name + "/value", map.valueType(), depth + 1, refusal));
    } else if (type instanceof StructType struct && !struct.isEmpty()) {
      return new Nesting.Fields(
          Stream.of(struct.fields())
              .map(field -> nesting(name + "/" + field.name(), field.dataType(), depth, refusal))
              .toList());
    }
    return new Nesting.Value(Tensor.ragged(name, ValueType.of(type).orElseThrow(refusal), depth));
  }

  /** What a user-defined type is stored as. */
  public static DataType stored(DataType type) {
    return type instanceof UserDefinedType<?> udt && !isVector(type) ? stored(udt.sqlType()) : type;
  }

  /** Vectors are known by name, so that the jar does not depend on MLlib. */
  static boolean isVector(DataType type) {
    return VECTOR_TYPES.contains(type.getClass().getName());
  }
}

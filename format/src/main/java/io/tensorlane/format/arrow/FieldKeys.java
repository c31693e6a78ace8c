package io.tensorlane.format.arrow;

import io.tensorlane.format.ColumnKeys;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Pattern;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.FieldType;
import org.apache.spark.sql.types.DataTypes;

/** The keys of Arrow field metadata. Stored tables hold them, so none may change. */
public final class FieldKeys {
  /** On a Spark field: its innermost arrays are vectors of this length. */
  public static final String VECTOR_SIZE = ColumnKeys.VECTOR_SIZE;

  /** On a field of vectors: the {@link ElementType} to which their values are rounded. */
  public static final String ELEMENT_TYPE = "arrow.fixed-size-list.element-type";

  /** On a Spark field: its flat arrays are tensors with these dimensions. */
  public static final String TENSOR_SHAPE = ColumnKeys.TENSOR_SHAPE;

  /** On a binary column: its values lie outside the pages, where each can be read by itself. */
  public static final String BLOB = "lance-encoding:blob";

  /** On a field that is stored under another name, because Lance refuses its own. */
  public static final String ORIGINAL_NAME = "tensorlane:original_name";

  /** Beside that, the stand-in. Metadata follows a rename, and must not bring the old name back. */
  public static final String SAFE_NAME = "tensorlane:safe_name";

  /** The Spark type where Arrow's does not imply it: SQL, or JSON for a user-defined type. */
  static final String SPARK_TYPE = "tensorlane.type";

  /** Marks a list of key-value structs that stands for a map. */
  static final String MAP = "tensorlane.map";

  /** The entries of Spark's field metadata that are not strings, as JSON. */
  static final String SPARK_METADATA = "tensorlane.metadata";

  /** On a Spark field: the Arrow field that it was read from, as JSON, where that is unusual. */
  static final String STORED_TYPE = "tensorlane.stored_type";

  static final String EXTENSION = "ARROW:extension:name";

  static final String EXTENSION_METADATA = "ARROW:extension:metadata";
  static final String BFLOAT16 = "lance.bfloat16";

  /** Keys that tell how one table stores a field, and would mislead in a copy of it. */
  private static final Pattern STORAGE =
      Pattern.compile("(ARROW:|lance:|lance-encoding:|lance-schema:|tensorlane\\.).*");

  private FieldKeys() {}

  /** The same field with this name and this metadata. */
  public static Field renamed(Field field, String name, Map<String, String> metadata) {
    return new Field(
        name,
        new FieldType(field.isNullable(), field.getType(), field.getDictionary(), metadata),
        field.getChildren());
  }

  public static boolean isMap(Field field) {
    return field.getType() instanceof ArrowType.Map
        || (field.getType() instanceof ArrowType.List
            && field.getMetadata().containsKey(MAP)
            && field.getChildren().get(0).getChildren().size() == 2);
  }

  /** Whether the field is always null for Spark, whatever Arrow type stands in for that. */
  static boolean isVoid(Field field) {
    return DataTypes.NullType.sql().equals(field.getMetadata().get(SPARK_TYPE))
        && field.getType() instanceof ArrowType.Bool;
  }

  /** Whether a scan gives JSON text for the field, which is stored in a binary form. */
  public static boolean isJson(Field field) {
    return "lance.json".equals(field.getMetadata().get(EXTENSION));
  }

  /** Whether a scan gives the places of the field's values rather than the values. */
  public static boolean isBlob(Field field) {
    return field.getMetadata().containsKey(BLOB)
        || field.getMetadata().getOrDefault(EXTENSION, "").startsWith("lance.blob");
  }

  public static boolean isBfloat16(Field field) {
    return BFLOAT16.equals(field.getMetadata().get(EXTENSION))
        && field.getType() instanceof ArrowType.FixedSizeBinary bytes
        && bytes.getByteWidth() == Short.BYTES;
  }

  /** Whether it is a struct or a list of which some fields can be read without the others. */
  public static boolean hasSeparateFields(Field field) {
    ArrowType type = field.getType();
    return (type instanceof ArrowType.Struct
            || type instanceof ArrowType.List
            || type instanceof ArrowType.LargeList)
        && field.getDictionary() == null
        && typeMarks(field).isEmpty()
        && !field.getMetadata().containsKey("packed")
        && !field.getMetadata().containsKey("lance-encoding:packed");
  }

  /** The entries that change which Spark type a field has. */
  public static Map<String, String> typeMarks(Field field) {
    Map<String, String> marks = new TreeMap<>(field.getMetadata());
    marks.keySet().retainAll(Set.of(SPARK_TYPE, MAP, EXTENSION));
    return marks;
  }

  static boolean isAboutStorage(String key) {
    return key.equals(VECTOR_SIZE) || key.equals(TENSOR_SHAPE) || STORAGE.matcher(key).matches();
  }
}

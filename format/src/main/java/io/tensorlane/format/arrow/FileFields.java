package io.tensorlane.format.arrow;

import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.FieldType;
import org.apache.spark.sql.types.DataTypes;

/** The fields in which Lance takes the values of a table's, where those are of another type. */
public final class FileFields {
  private FileFields() {}

  public static List<Field> of(List<Field> stored) {
    return stored.stream().map(FileFields::of).toList();
  }

  private static Field of(Field stored) {
    Map<String, String> metadata = new TreeMap<>(stored.getMetadata());
    ArrowType type = stored.getType();
    if (FieldKeys.isJson(stored)) {
      // Lance parses the text into its binary form.
      type = ArrowType.Utf8.INSTANCE;
      metadata.put(FieldKeys.EXTENSION, "arrow.json");
    } else if (type instanceof ArrowType.Null) {
      // A page of nulls is the same for any type, and Lance aborts on Arrow 12's null type.
      type = ArrowType.Bool.INSTANCE;
      metadata.put(FieldKeys.SPARK_TYPE, DataTypes.NullType.sql());
    }
    return new Field(
        stored.getName(),
        new FieldType(stored.isNullable(), type, stored.getDictionary(), metadata),
        of(stored.getChildren()));
  }
}

package io.tensorlane.lance.workaround;

import io.tensorlane.format.arrow.FieldKeys;
import io.tensorlane.lance.partition.Partitioning;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.DictionaryEncoding;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.FieldType;
import org.jspecify.annotations.Nullable;

/**
 * Lance's field ids, kept in the metadata of Arrow fields. A data file knows its columns by them,
 * and without them Lance would number by position and swap the columns of a table that lost or
 * gained one.
 */
public final class FieldIds {
  private static final String KEY = "lance:field_id";

  private FieldIds() {}

  /** The id of a field, and those inside it. */
  record Node(int id, List<Node> children) {}

  public static OptionalInt of(Field field) {
    return Stream.ofNullable(field.getMetadata().get(KEY)).mapToInt(Integer::parseInt).findAny();
  }

  /** Numbers new fields as Lance does: depth first, with a fixed-size list as one field. */
  public static List<Field> number(List<Field> fields, int firstId) {
    return number(fields, new AtomicInteger(firstId));
  }

  /** The fields with the ids that the table gave them. */
  static List<Field> copy(List<Field> fields, List<Node> ids) {
    return IntStream.range(0, fields.size())
        .mapToObj(
            i -> {
              Field field = fields.get(i);
              List<Node> childIds = ids.get(i).children();
              return withId(
                  field,
                  ids.get(i).id(),
                  childIds.isEmpty() ? field.getChildren() : copy(field.getChildren(), childIds));
            })
        .toList();
  }

  public static List<Field> strip(List<Field> fields) {
    return fields.stream().map(field -> withId(field, null, strip(field.getChildren()))).toList();
  }

  public static IntStream all(List<Field> fields) {
    return fields.stream()
        .flatMapToInt(field -> IntStream.concat(of(field).stream(), all(field.getChildren())));
  }

  /** The fields at any depth. */
  public static Map<Integer, Field> byId(List<Field> fields) {
    Map<Integer, Field> found = new HashMap<>();
    for (Field field : fields) {
      if (field.getMetadata().containsKey(KEY)) {
        found.put(Integer.valueOf(field.getMetadata().get(KEY)), field);
      }
      found.putAll(byId(field.getChildren()));
    }
    return found;
  }

  /** Whether a file that was written for one field is right for the other. */
  public static boolean areInterchangeable(Field one, Field other) {
    return essence(one).equals(essence(other));
  }

  private static List<Object> essence(Field field) {
    return List.of(
        field.getName(),
        field.getType(),
        field.isNullable(),
        field.getMetadata().getOrDefault(KEY, ""),
        FieldKeys.typeMarks(field),
        FieldKeys.isBlob(field),
        field.getMetadata().getOrDefault(Partitioning.KEY, ""),
        Optional.ofNullable(field.getDictionary()).map(DictionaryEncoding::getIndexType),
        field.getChildren().stream().map(FieldIds::essence).toList());
  }

  private static List<Field> number(List<Field> fields, AtomicInteger next) {
    List<Field> numbered = new ArrayList<>();
    for (Field field : fields) {
      int id = next.getAndIncrement();
      boolean leaf =
          field.getType() instanceof ArrowType.FixedSizeList
              && !(field.getChildren().get(0).getType() instanceof ArrowType.Struct);
      numbered.add(
          withId(field, id, leaf ? field.getChildren() : number(field.getChildren(), next)));
    }
    return numbered;
  }

  private static Field withId(Field field, @Nullable Integer id, List<Field> children) {
    Map<String, String> metadata = new TreeMap<>(field.getMetadata());
    metadata.compute(KEY, (key, old) -> id == null ? null : id.toString());
    return new Field(
        field.getName(),
        new FieldType(field.isNullable(), field.getType(), field.getDictionary(), metadata),
        children);
  }
}

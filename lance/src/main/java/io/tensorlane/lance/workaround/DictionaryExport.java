package io.tensorlane.lance.workaround;

import io.tensorlane.lance.jni.ArrowMemory;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.arrow.c.ArrowSchema;
import org.apache.arrow.c.Data;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.dictionary.Dictionary;
import org.apache.arrow.vector.dictionary.DictionaryProvider;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.FieldType;
import org.apache.arrow.vector.types.pojo.Schema;
import org.apache.arrow.vector.util.DictionaryUtility;
import org.lance.operation.Operation;
import org.lance.operation.SchemaOperation;

/** The SDK hands an operation's schema to Lance without its dictionaries, and fails on any. */
public final class DictionaryExport {
  private DictionaryExport() {}

  /** Exports the schema in the SDK's place, which then takes that. */
  static void prepare(Operation operation) {
    if (!(operation instanceof SchemaOperation change)
        || withKeys(change.schema()).equals(change.schema())) {
      return;
    }
    ArrowSchema exported = ArrowSchema.allocateNew(ArrowMemory.root());
    DictionaryProvider dictionaries = emptyFor(change.schema(), ArrowMemory.root());
    Data.exportSchema(ArrowMemory.root(), withKeys(change.schema()), dictionaries, exported);
    dictionaries.getDictionaryIds().forEach(id -> dictionaries.lookup(id).getVector().close());
    try {
      java.lang.reflect.Field own = SchemaOperation.class.getDeclaredField("cSchema");
      own.setAccessible(true);
      own.set(change, exported);
    } catch (ReflectiveOperationException e) {
      throw new LinkageError(e.getMessage(), e);
    }
  }

  /** Each dictionary field has the type of its keys, as Arrow's vectors have it. */
  public static Schema withKeys(Schema schema) {
    return new Schema(withKeys(schema.getFields()), schema.getCustomMetadata());
  }

  /** The caller closes their vectors. */
  public static DictionaryProvider emptyFor(Schema schema, BufferAllocator allocator) {
    Map<Long, Dictionary> dictionaries = new HashMap<>();
    schema
        .getFields()
        .forEach(field -> DictionaryUtility.toMemoryFormat(field, allocator, dictionaries));
    return new DictionaryProvider.MapDictionaryProvider(
        dictionaries.values().toArray(Dictionary[]::new));
  }

  private static List<Field> withKeys(List<Field> fields) {
    return fields.stream()
        .map(
            field ->
                field.getDictionary() == null
                    ? new Field(
                        field.getName(), field.getFieldType(), withKeys(field.getChildren()))
                    : new Field(
                        field.getName(),
                        new FieldType(
                            field.isNullable(),
                            field.getDictionary().getIndexType(),
                            field.getDictionary(),
                            field.getMetadata()),
                        List.of()))
        .toList();
  }
}

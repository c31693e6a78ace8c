package io.tensorlane.connector.lance.stream;

import io.tensorlane.format.arrow.Names;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.catalyst.util.ArrayBasedMapData;
import org.apache.spark.sql.catalyst.util.ArrayData;
import org.apache.spark.sql.catalyst.util.GenericArrayData;
import org.apache.spark.sql.catalyst.util.MapData;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.MapType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/** Reads values that were written before their structs got more fields. */
final class AddedFields {
  private AddedFields() {}

  /** The wanted type, without the fields that the stored one lacks. */
  static DataType without(DataType wanted, DataType stored) {
    if (wanted instanceof ArrayType array && stored instanceof ArrayType held) {
      return DataTypes.createArrayType(without(array.elementType(), held.elementType()));
    } else if (wanted instanceof MapType map && stored instanceof MapType held) {
      return DataTypes.createMapType(
          without(map.keyType(), held.keyType()), without(map.valueType(), held.valueType()));
    } else if (!(wanted instanceof StructType struct && stored instanceof StructType held)) {
      return wanted;
    } else {
      StructType kept = new StructType();
      for (StructField field : struct.fields()) {
        int index = Names.indexOf(List.of(held.fieldNames()), field.name(), false);
        if (index >= 0) {
          kept =
              kept.add(
                  field.name(),
                  without(field.dataType(), held.fields()[index].dataType()),
                  true,
                  field.metadata());
        }
      }
      // Some field must tell which structs are null.
      return kept.isEmpty() ? held : kept;
    }
  }

  /** A value of the type that {@link #without} gave, with null for the other fields. */
  static @Nullable Object fill(@Nullable Object value, DataType read, DataType wanted) {
    if (value instanceof ArrayData items
        && read instanceof ArrayType from
        && wanted instanceof ArrayType to) {
      return fillEach(items, from.elementType(), to.elementType());
    } else if (value instanceof MapData map
        && read instanceof MapType from
        && wanted instanceof MapType to) {
      return new ArrayBasedMapData(
          fillEach(map.keyArray(), from.keyType(), to.keyType()),
          fillEach(map.valueArray(), from.valueType(), to.valueType()));
    } else if (value instanceof InternalRow row
        && read instanceof StructType from
        && wanted instanceof StructType to) {
      Object[] values = new Object[to.size()];
      for (int i = 0; i < values.length; i++) {
        scala.Option<Object> index = from.getFieldIndex(to.fields()[i].name());
        if (index.isDefined() && !row.isNullAt((int) index.get())) {
          DataType type = from.fields()[(int) index.get()].dataType();
          values[i] = fill(row.get((int) index.get(), type), type, to.fields()[i].dataType());
        }
      }
      return new GenericInternalRow(values);
    }
    return value;
  }

  private static ArrayData fillEach(ArrayData items, DataType read, DataType wanted) {
    return DataType.equalsIgnoreNullability(read, wanted)
        ? items
        : new GenericArrayData(
            IntStream.range(0, items.numElements())
                .mapToObj(i -> items.isNullAt(i) ? null : fill(items.get(i, read), read, wanted))
                .toArray());
  }
}

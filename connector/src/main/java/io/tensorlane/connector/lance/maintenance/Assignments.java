package io.tensorlane.connector.lance.maintenance;

import io.tensorlane.connector.interop.ScalaCollections;
import io.tensorlane.connector.interop.SessionFunctions;
import io.tensorlane.format.UsageException;
import io.tensorlane.format.arrow.Names;
import io.tensorlane.format.arrow.PlainTypes;
import io.tensorlane.format.tfrecord.VectorStruct;
import java.util.List;
import java.util.function.UnaryOperator;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.ApplyFunctionExpression;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.util.ArrayData;
import org.apache.spark.sql.catalyst.util.CharVarcharUtils;
import org.apache.spark.sql.catalyst.util.QuotingUtils;
import org.apache.spark.sql.connector.catalog.functions.ScalarFunction;
import org.apache.spark.sql.functions;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.MapType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;
import scala.Option;

/** Casts the values for columns to their types, by the rules of UPDATE. */
final class Assignments {
  private Assignments() {}

  /** The columns are in the same order. */
  static Dataset<Row> cast(Dataset<Row> given, StructType columns) {
    StructType plain = CharVarcharUtils.replaceCharVarcharWithStringInSchema(columns);
    Dataset<Row> values = given;
    for (int i = 0; i < columns.size(); i++) {
      StructField own = given.schema().fields()[i];
      DataType wanted = columns.fields()[i].dataType();
      requireSameFields(own.dataType(), wanted, own.name());
      if (PlainTypes.isMlVector(own.dataType()) && wanted instanceof ArrayType) {
        values =
            changed(
                values,
                own.name(),
                vector ->
                    new ApplyFunctionExpression(
                        new AllValues(own.dataType()), ScalaCollections.toSeq(List.of(vector))));
      }
    }
    values = values.to(plain);
    for (StructField column : plain.fields()) {
      Option<DataType> bounded = CharVarcharUtils.getRawType(column.metadata());
      if (bounded.isDefined()) {
        values =
            changed(
                values,
                column.name(),
                text -> CharVarcharUtils.stringLengthCheck(text, bounded.get()));
      }
    }
    return values;
  }

  private static Dataset<Row> changed(
      Dataset<Row> rows, String column, UnaryOperator<Expression> change) {
    return SessionFunctions.calling(
        rows.sparkSession(),
        operands -> change.apply(operands.get(0)),
        List.of(functions.col(QuotingUtils.quoteIdentifier(column))),
        value -> rows.withColumn(column, value));
  }

  /** Spark would make a missing field null, and drop an unknown one. */
  private static void requireSameFields(DataType given, DataType wanted, String path) {
    if (given instanceof ArrayType own && wanted instanceof ArrayType array) {
      requireSameFields(own.elementType(), array.elementType(), path);
    } else if (given instanceof MapType own && wanted instanceof MapType map) {
      requireSameFields(own.keyType(), map.keyType(), path);
      requireSameFields(own.valueType(), map.valueType(), path);
    } else if (given instanceof StructType own && wanted instanceof StructType struct) {
      for (StructField field : struct.fields()) {
        int index = Names.indexOf(List.of(own.fieldNames()), field.name(), false);
        if (index < 0 || own.size() != struct.size()) {
          throw new UsageException(
              "'%s' has the fields %s in the table, and %s in the DataFrame. Give all of them, as withField does."
                  .formatted(path, List.of(struct.fieldNames()), List.of(own.fieldNames())));
        }
        requireSameFields(
            own.fields()[index].dataType(), field.dataType(), Names.inside(path, field.name()));
      }
    }
  }

  /** Of one of MLlib's vectors. */
  private record AllValues(DataType vector) implements ScalarFunction<ArrayData> {
    @Override
    public @Nullable ArrayData produceResult(InternalRow input) {
      return input.isNullAt(0)
          ? null
          : VectorStruct.allValues(input.getStruct(0, VectorStruct.FIELD_COUNT));
    }

    @Override
    public DataType[] inputTypes() {
      return new DataType[] {vector};
    }

    @Override
    public DataType resultType() {
      return DataTypes.createArrayType(DataTypes.DoubleType);
    }

    @Override
    public String name() {
      return "vector_to_array";
    }
  }
}

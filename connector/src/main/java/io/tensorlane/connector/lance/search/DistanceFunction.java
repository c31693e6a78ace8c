package io.tensorlane.connector.lance.search;

import io.tensorlane.connector.lance.read.Distances;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.connector.catalog.functions.ScalarFunction;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.jspecify.annotations.Nullable;

/** A vector's distance from the query, as Lance defines it. Null for a null vector. */
record DistanceFunction(Distances query) implements ScalarFunction<Float> {
  static final DataType VECTOR = DataTypes.createArrayType(DataTypes.FloatType);

  /** Each task has its own copy of the function. */
  @Override
  public @Nullable Float produceResult(InternalRow input) {
    if (input.isNullAt(0)) {
      return null;
    }
    query.load(input.getArray(0), /* doubles= */ false);
    return query.to(0);
  }

  @Override
  public DataType[] inputTypes() {
    return new DataType[] {VECTOR};
  }

  @Override
  public DataType resultType() {
    return DataTypes.FloatType;
  }

  @Override
  public String name() {
    return "vector_distance";
  }

  @Override
  public String toString() {
    return name();
  }
}

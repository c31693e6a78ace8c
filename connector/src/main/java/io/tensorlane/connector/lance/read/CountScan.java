package io.tensorlane.connector.lance.read;

import io.tensorlane.connector.lance.sdk.TableVersion;
import java.util.stream.IntStream;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.connector.read.LocalScan;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructType;

/** {@code COUNT(*)} of a whole version, from its manifest. */
record CountScan(TableVersion version, long count, int columns) implements LocalScan {
  static StructType schema(int columns) {
    return DataTypes.createStructType(
        IntStream.range(0, columns)
            .mapToObj(i -> DataTypes.createStructField("count_" + i, DataTypes.LongType, false))
            .toList());
  }

  @Override
  public InternalRow[] rows() {
    return new InternalRow[] {CountReader.row(count, columns)};
  }

  @Override
  public StructType readSchema() {
    return schema(columns);
  }
}

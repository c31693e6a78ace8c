package io.tensorlane.benchmarks;

import java.io.IOException;
import java.nio.file.Path;
import java.util.Map;
import org.apache.spark.sql.DataFrameReader;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.types.StructType;

/** One way to store a DataFrame and read it back. */
interface Storage {
  void write(Dataset<Row> rows, Path folder) throws IOException;

  Dataset<Row> read(SparkSession spark, StructType schema, Path folder);

  /** A baseline, given by its class's name, or else any Spark format. */
  static Storage of(String format, Map<String, String> writeOptions) {
    if (format.equals(ProtobufBaseline.class.getName())) {
      return new ProtobufBaseline();
    } else if (format.equals(LanceSdkBaseline.class.getName())) {
      return new LanceSdkBaseline();
    }
    return new Storage() {
      @Override
      public void write(Dataset<Row> rows, Path folder) {
        rows.write().format(format).options(writeOptions).save(folder.toString());
      }

      @Override
      public Dataset<Row> read(SparkSession spark, StructType schema, Path folder) {
        DataFrameReader reader = spark.read().format(format);
        // A Lance table has its schema, and lance-spark refuses to be given one.
        return (Format.LANCE.isProvidedBy(format) ? reader : reader.schema(schema))
            .load(folder.toString());
      }
    };
  }
}

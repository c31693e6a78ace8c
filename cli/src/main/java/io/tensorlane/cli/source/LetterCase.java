package io.tensorlane.cli.source;

import java.io.IOException;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.MapType;
import org.apache.spark.sql.types.StructType;

/** Names match in any letter case, unless the data has two that differ in nothing else. */
final class LetterCase {
  private static final String SETTING = "spark.sql.caseSensitive";

  interface Loader {
    Dataset<Row> load() throws IOException;
  }

  private LetterCase() {}

  /** Leaves the session case-sensitive if the data needs that. */
  static Dataset<Row> keepingTwins(SparkSession spark, Optional<StructType> given, Loader loader)
      throws IOException {
    boolean sensitive = spark.sessionState().conf().caseSensitiveAnalysis();
    spark.conf().set(SETTING, sensitive || given.map(LetterCase::hasTwins).orElse(true));
    Dataset<Row> rows = loader.load();
    spark.conf().set(SETTING, sensitive || hasTwins(SafeNames.original(rows.schema())));
    return rows;
  }

  private static boolean hasTwins(DataType type) {
    if (type instanceof StructType struct) {
      return Stream.of(struct.fieldNames())
                  .map(name -> name.toLowerCase(Locale.ROOT))
                  .distinct()
                  .count()
              < struct.size()
          || Stream.of(struct.fields()).anyMatch(field -> hasTwins(field.dataType()));
    }
    return (type instanceof ArrayType array && hasTwins(array.elementType()))
        || (type instanceof MapType map && hasTwins(map.valueType()));
  }
}

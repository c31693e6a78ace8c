package io.tensorlane.connector.tfrecord;

import java.util.Arrays;
import java.util.stream.Stream;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;

/** The columns of a scan's rows: features, then partition values, then {@code _metadata}. */
record ScanColumns(
    StructType allData, StructType data, StructType partition, boolean withMetadata) {

  StructType rowSchema() {
    StructType row =
        new StructType(
            Stream.of(data, partition)
                .flatMap(part -> Arrays.stream(part.fields()))
                .toArray(StructField[]::new));
    return withMetadata ? row.add(FileMetadataColumn.NAME, FileMetadataColumn.TYPE, false) : row;
  }
}

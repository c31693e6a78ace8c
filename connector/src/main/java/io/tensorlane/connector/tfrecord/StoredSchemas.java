package io.tensorlane.connector.tfrecord;

import io.tensorlane.connector.interop.ScalaCollections;
import io.tensorlane.deserializer.inference.BytesAs;
import io.tensorlane.format.ColumnKeys;
import io.tensorlane.format.tfrecord.RecordType;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.hadoop.fs.FileStatus;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.types.StructType;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Finds a schema that lies beside the files, which spares the pass over them. */
public final class StoredSchemas {
  private static final Logger LOG = LoggerFactory.getLogger(StoredSchemas.class);

  private StoredSchemas() {}

  /** With the column of splits, if there is one. */
  public static Optional<StructType> at(
      SparkSession spark, List<String> paths, Map<String, String> options) {
    TfRecordTable table = TfRecordTable.of(spark, paths, options);
    Optional<TfdsListing> tfds = table.tfds().map(TfdsIndex::listing);
    return find(
            ReadContext.of(spark, options),
            ScalaCollections.toList(table.fileIndex().allFiles()),
            tfds)
        .map(
            columns ->
                ColumnKeys.splitOf(table.fileIndex().partitionSchema())
                    .map(columns::add)
                    .orElse(columns));
  }

  /** Of the records in these data files. */
  static Optional<StructType> findOrInfer(
      ReadContext context, List<FileStatus> files, Optional<TfdsListing> tfds) {
    Optional<StructType> stored = find(context, files, tfds);
    if (stored.isEmpty() && tfds.isPresent() && wantsOne(context)) {
      LOG.warn(
          "The schema of {} is inferred, because a feature is of a custom class, or the folders' features differ.",
          tfds.get().folders().get(0).path());
    }
    return stored.or(() -> SchemaInference.infer(context, files));
  }

  private static Optional<StructType> find(
      ReadContext context, List<FileStatus> files, Optional<TfdsListing> tfds) {
    files.forEach(file -> ReplacedFiles.requireNoMarker(file.getPath()));
    if (!wantsOne(context)) {
      return Optional.empty();
    }
    return (context.options().bytesAs() == BytesAs.AUTO
            ? ExportSchemas.find(context, files)
            : Optional.<StructType>empty())
        .or(() -> tfds.flatMap(listing -> listing.schema(context)));
  }

  private static boolean wantsOne(ReadContext context) {
    return TfRecordOptions.STORED_SCHEMA.get(context.given())
        && !context.options().inferArrays()
        && context.options().recordType() != RecordType.BYTE_ARRAY;
  }
}

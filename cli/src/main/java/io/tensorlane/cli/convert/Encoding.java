package io.tensorlane.cli.convert;

import io.tensorlane.api.DataFormat;
import io.tensorlane.cli.source.Columns;
import io.tensorlane.cli.source.HuggingFaceFeatures;
import io.tensorlane.cli.source.Providers;
import io.tensorlane.cli.source.SafeNames;
import io.tensorlane.cli.source.Source;
import io.tensorlane.connector.options.Option;
import io.tensorlane.format.ColumnKeys;
import io.tensorlane.format.UsageException;
import io.tensorlane.format.tfrecord.DatasetInfo;
import io.tensorlane.format.tfrecord.Layout;
import io.tensorlane.format.tfrecord.NameMatching;
import io.tensorlane.format.tfrecord.RecordLayout;
import io.tensorlane.format.tfrecord.TfdsColumn;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.apache.spark.sql.DataFrameWriter;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.DoubleType;
import org.apache.spark.sql.types.MetadataBuilder;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;

/**
 * How rows are stored in the target's format. Making one checks that the flags suit that format.
 */
public record Encoding(
    DataFormat format,
    Map<String, String> options,
    List<String> partitionColumns,
    Map<String, Integer> vectorSizes) {
  private static final String RECORD_TYPE = "recordType";

  public Encoding {
    if (format == DataFormat.FILES) {
      throw new UsageException(
          "A folder of files can only be read. Convert to tfrecord, tfds, lance, parquet, csv or json.");
    } else if (format != DataFormat.LANCE && !vectorSizes.isEmpty()) {
      throw new UsageException("--vector-column is only for a Lance target.");
    } else if (format == DataFormat.LANCE && options.containsKey("compression")) {
      throw new UsageException(
          "Lance chooses each column's compression by itself. Leave out --compression.");
    }
  }

  /** Adds the options that these rows need, unless the user has set them. */
  Encoding suitedTo(Source source, StructType columns, boolean sharded, String target) {
    Map<String, String> suited = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    suited.putAll(options);
    if (format == DataFormat.CSV || format == DataFormat.JSON) {
      TextColumns.JSON.forEach(suited::putIfAbsent);
      (format == DataFormat.CSV ? TextColumns.CSV : Map.<String, String>of())
          .forEach(suited::putIfAbsent);
    } else if (isTfds()) {
      // The folder that is written to has a temporary name.
      suited.putIfAbsent("tfdsName", DatasetInfo.of(columns).name(target));
      suited.putIfAbsent("tfdsVersion", DatasetInfo.of(columns).version(target));
    } else if (format == DataFormat.TFRECORD
        && source.holdsRawRecords()
        && columns.size() == 1
        && columns.fields()[0].dataType().equals(DataTypes.BinaryType)) {
      suited.putIfAbsent(RECORD_TYPE, "ByteArray");
    } else if (format == DataFormat.TFRECORD
        && (suited.containsKey("featureLists")
            || features(columns).anyMatch(Layout.Steps.class::isInstance))) {
      suited.putIfAbsent(RECORD_TYPE, "SequenceExample");
    } else if (format == DataFormat.LANCE && sharded && !suited.containsKey("max_row_per_file")) {
      suited.putIfAbsent("max_rows_per_file", "999999999");
    }
    List<String> partitions =
        partitionColumns.stream()
            .map(name -> Columns.require(columns, name, "--partition-by").name())
            .toList();
    vectorSizes.keySet().forEach(name -> Columns.require(columns, name, "--vector-column"));
    return new Encoding(format, suited, partitions, vectorSizes);
  }

  boolean isTfds() {
    return format == DataFormat.TFRECORD && Boolean.parseBoolean(options.get("tfds"));
  }

  boolean escapesFormulas() {
    return format == DataFormat.CSV
        && Option.flag(TextColumns.ESCAPE_FORMULAS).orElse(true).get(options);
  }

  boolean overwritesOnlyItsPartitions(SparkSession spark) {
    String mode =
        options.getOrDefault(
            "partitionOverwriteMode", spark.conf().get("spark.sql.sources.partitionOverwriteMode"));
    return !partitionColumns.isEmpty() && mode.equalsIgnoreCase("dynamic");
  }

  /** The features whose values the format will round. */
  List<String> roundedFeatures(StructType columns) {
    return format != DataFormat.TFRECORD
        ? List.of()
        : features(
                new StructType(
                    Stream.of(columns.fields())
                        .filter(column -> TfdsColumn.of(column).isEmpty())
                        .toArray(StructField[]::new)))
            .filter(feature -> feature.type().sparkType() instanceof DoubleType)
            .map(Layout.Leaf::name)
            .toList();
  }

  /** The table's columns are those of a Lance table that is appended to, or none. */
  DataFrameWriter<Row> writer(Dataset<Row> rows, StructType table) {
    Dataset<Row> stored =
        format == DataFormat.LANCE
            ? Columns.relabel(rows, SafeNames.safe(withVectorSizes(rows.schema()), table))
            : format == DataFormat.CSV
                ? TextColumns.forCsv(rows, partitionColumns, escapesFormulas())
                : rows;
    String provider =
        format == DataFormat.PARQUET && HuggingFaceFeatures.areIn(rows.schema())
            ? HuggingFaceParquet.class.getName()
            : Providers.of(format);
    DataFrameWriter<Row> writer = stored.write().format(provider).options(options);
    return partitionColumns.isEmpty()
        ? writer
        : writer.partitionBy(partitionColumns.toArray(String[]::new));
  }

  /** The options may hold credentials. */
  @Override
  public String toString() {
    return format.shortName();
  }

  private StructType withVectorSizes(StructType schema) {
    StructField[] columns = schema.fields().clone();
    vectorSizes.forEach(
        (name, size) -> {
          StructField column = Columns.require(schema, name, "--vector-column");
          MetadataBuilder metadata =
              new MetadataBuilder()
                  .withMetadata(column.metadata())
                  .putLong(ColumnKeys.VECTOR_SIZE, size);
          columns[schema.fieldIndex(column.name())] =
              new StructField(
                  column.name(), column.dataType(), column.nullable(), metadata.build());
        });
    return new StructType(columns);
  }

  private static Stream<Layout.Leaf> features(StructType columns) {
    return new RecordLayout(columns, NameMatching.of(true)).root().leaves().stream();
  }
}

package io.tensorlane.connector.tfrecord;

import io.tensorlane.connector.interop.ScalaCollections;
import io.tensorlane.connector.options.Option;
import io.tensorlane.format.ColumnKeys;
import io.tensorlane.format.UsageException;
import io.tensorlane.format.tfrecord.DatasetInfo;
import io.tensorlane.format.tfrecord.RecordType;
import io.tensorlane.format.tfrecord.TfdsDescription;
import java.io.Serializable;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.execution.datasources.InsertIntoHadoopFsRelationCommand;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StringType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;

/**
 * The options of a write to TensorFlow Datasets' layout, parsed and checked on the driver.
 *
 * @param given the rows' columns
 * @param splitOrdinal of the column that names each row's split, or -1
 * @param split that of all rows, or empty where the column says
 */
record TfdsOptions(
    WriteOptions records,
    StructType given,
    int splitOrdinal,
    String split,
    String name,
    String version,
    long maxRecordsPerFile)
    implements Serializable {
  private static final Pattern SPLIT_NAME = Pattern.compile("(?!all$)\\w[\\w-]{0,99}");

  static TfdsOptions parse(SparkSession session, InsertIntoHadoopFsRelationCommand write) {
    Map<String, String> options = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    options.putAll(ScalaCollections.toJavaMap(write.options()));
    if (write.catalogTable().isDefined()) {
      throw onlyInSave();
    } else if (TfRecordOptions.CODEC.find(options).isEmpty()) {
      // Hadoop's settings for compression are not meant for this layout.
      options.putIfAbsent(TfRecordOptions.COMPRESSION.key(), "none");
    }
    StructType given =
        new StructType(
            ScalaCollections.toList(write.outputColumns()).stream()
                .map(
                    column ->
                        new StructField(column.name(), column.dataType(), true, column.metadata()))
                .toArray(StructField[]::new));
    Optional<String> split = TfRecordOptions.SPLIT.find(options);
    Optional<StructField> column =
        ColumnKeys.splitOf(given)
            .or(
                () ->
                    Stream.of(given.fields())
                        .filter(
                            field ->
                                split.isEmpty()
                                    && field.name().equalsIgnoreCase(ColumnKeys.SPLIT)
                                    && field.dataType() instanceof StringType)
                        .findFirst());
    if (!ScalaCollections.toList(write.partitionColumns()).stream()
        .allMatch(
            partition ->
                column.filter(field -> field.name().equals(partition.name())).isPresent())) {
      throw new UsageException(
          "A TFDS dataset has no partitions but its splits, which a string column named split gives. Leave out partitionBy.");
    }
    split
        .flatMap(TfdsOptions::faultOf)
        .ifPresent(
            fault -> {
              throw Option.invalid(TfRecordOptions.SPLIT.key(), split.get(), fault);
            });
    int ordinal = column.map(field -> given.fieldIndex(field.name())).orElse(-1);
    WriteOptions records =
        WriteOptions.parse(
            session,
            options,
            session.sessionState().newHadoopConfWithOptions(write.options()),
            without(given, ordinal));
    if (records.recordType() != RecordType.EXAMPLE
        || records.codec().kind() != OutputCodec.Kind.NONE) {
      throw new UsageException(
          "TFDS reads only uncompressed Examples. Leave out recordType and compression.");
    }
    TfdsDescription unused = TfdsDescription.of(without(given, ordinal), Set.of());
    DatasetInfo source = DatasetInfo.of(given);
    String folder = write.outputPath().toUri().getPath();
    return new TfdsOptions(
        records,
        given,
        ordinal,
        split.orElse(column.isPresent() ? "" : "train"),
        TfRecordOptions.TFDS_NAME
            .find(options)
            .orElseGet(() -> TfRecordOptions.TFDS_NAME.parse(source.name(folder))),
        TfRecordOptions.TFDS_VERSION
            .find(options)
            .orElseGet(() -> TfRecordOptions.TFDS_VERSION.parse(source.version(folder))),
        Option.whole("maxRecordsPerFile", 0)
            .find(options)
            .orElse(session.sessionState().conf().maxRecordsPerFile()));
  }

  static UsageException onlyInSave() {
    return Option.invalid(
        TfRecordOptions.TFDS.key(),
        "true",
        "It is for save(path) in the active session, and not for tables or streams.");
  }

  /** Empty for a name that TFDS takes for a split. */
  static Optional<String> faultOf(String split) {
    return SPLIT_NAME.matcher(split).matches()
        ? Optional.empty()
        : Optional.of("A split's name is letters, digits, _ and -, and not 'all'.");
  }

  /** Those that become features. */
  StructType columns() {
    return without(given, splitOrdinal);
  }

  /** Fits the given rows. The column of splits is void in it, and so is never stored. */
  StructType storedColumns() {
    StructField[] fields = given.fields().clone();
    if (splitOrdinal >= 0) {
      fields[splitOrdinal] =
          DataTypes.createStructField(fields[splitOrdinal].name(), DataTypes.NullType, true);
    }
    return new StructType(fields);
  }

  private static StructType without(StructType columns, int ordinal) {
    return new StructType(
        IntStream.range(0, columns.size())
            .filter(i -> i != ordinal)
            .mapToObj(i -> columns.fields()[i])
            .toArray(StructField[]::new));
  }
}

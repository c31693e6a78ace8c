package io.tensorlane.cli.source;

import com.fasterxml.jackson.databind.JsonNode;
import io.tensorlane.format.UnfitDataException;
import java.io.IOException;
import java.time.Duration;
import java.time.LocalDate;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.parquet.hadoop.ParquetFileReader;
import org.apache.parquet.hadoop.metadata.FileMetaData;
import org.apache.parquet.hadoop.metadata.ParquetMetadata;
import org.apache.parquet.hadoop.util.HadoopInputFile;
import org.apache.parquet.schema.GroupType;
import org.apache.parquet.schema.LogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.TimeUnit;
import org.apache.parquet.schema.LogicalTypeAnnotation.TimestampLogicalTypeAnnotation;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.Type;
import org.apache.parquet.schema.Types;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.execution.datasources.parquet.ParquetToSparkSchemaConverter;
import org.apache.spark.sql.functions;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.LongType;
import org.apache.spark.sql.types.MapType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.types.TimestampNTZType;
import org.apache.spark.sql.types.TimestampType;

/** Adds to Spark's read of Parquet the features of Hugging Face, and times in nanoseconds. */
public final class ParquetFiles {
  private static final String NANOS_AS_LONG = "spark.sql.legacy.parquet.nanosAsLong";

  private ParquetFiles() {}

  /**
   * Spark writes a file for its first partition even without rows, and Hugging Face's datasets
   * fails on that.
   */
  public static void removeEmptyFirst(FileSystem files, Path folder) throws IOException {
    List<FileStatus> parts =
        Stream.of(files.listStatus(folder, path -> path.getName().startsWith("part-"))).toList();
    List<FileStatus> empty =
        parts.stream()
            .filter(
                part ->
                    part.getPath().getName().startsWith("part-00000-")
                        && footer(part, files.getConf())
                            .filter(footer -> footer.getBlocks().isEmpty())
                            .isPresent())
            .toList();
    for (FileStatus part : empty.size() < parts.size() ? empty : List.<FileStatus>of()) {
      files.delete(part.getPath(), false);
    }
  }

  static Dataset<Row> load(Source source) {
    Configuration hadoop = source.hadoop();
    Optional<FileMetaData> first =
        source.files().stream()
            .limit(1)
            .flatMap(file -> footer(file.status(), hadoop).stream())
            .map(ParquetMetadata::getFileMetaData)
            .findFirst();
    boolean hasNanos =
        first
            .filter(footer -> !inMicros(footer.getSchema()).equals(footer.getSchema()))
            .isPresent();
    Dataset<Row> rows =
        hasNanos && !Boolean.parseBoolean(source.spark().conf().get(NANOS_AS_LONG))
            ? withTimes(source, hadoop)
            : source.read(source.schema());
    if (first
        .filter(footer -> !HuggingFaceFeatures.classesIn(footer.getKeyValueMetaData()).isEmpty())
        .isPresent()) {
      requireSameClasses(source, hadoop);
    }
    return first
        .map(
            footer ->
                Columns.relabel(
                    rows, HuggingFaceFeatures.addTo(rows.schema(), footer.getKeyValueMetaData())))
        .orElse(rows);
  }

  /** A label's number means a class only within its own file. */
  private static void requireSameClasses(Source source, Configuration hadoop) {
    Set<Set<JsonNode>> classes =
        source.files().parallelStream()
            .flatMap(file -> footer(file.status(), hadoop).stream())
            .map(
                footer ->
                    HuggingFaceFeatures.classesIn(footer.getFileMetaData().getKeyValueMetaData()))
            .filter(names -> !names.isEmpty())
            .collect(Collectors.toSet());
    if (classes.size() > 1) {
      throw new UnfitDataException(
              "its files give a ClassLabel different names, so one number would mean two classes. Convert each by itself, or give them the same features.")
          .within(source.toString());
    }
  }

  /** Spark reads them as numbers, which become its own times unless that would lose a digit. */
  private static Dataset<Row> withTimes(Source source, Configuration hadoop) {
    source.spark().conf().set(NANOS_AS_LONG, true);
    ParquetToSparkSchemaConverter converter =
        new ParquetToSparkSchemaConverter(source.spark().sessionState().conf());
    Map<String, DataType> timed = new HashMap<>();
    source.files().parallelStream()
        .flatMap(file -> footer(file.status(), hadoop).stream())
        .map(ParquetMetadata::getFileMetaData)
        .map(FileMetaData::getSchema)
        .distinct()
        .toList()
        .forEach(
            schema ->
                Stream.of(converter.convert(inMicros(schema)).fields())
                    .forEach(column -> timed.put(column.name(), column.dataType())));
    Dataset<Row> rows = source.read(Optional.empty());
    for (StructField column : rows.schema().fields()) {
      DataType wanted = timed.getOrDefault(column.name(), column.dataType());
      Column values = Columns.named(column.name());
      if (DataType.equalsIgnoreNullability(wanted, column.dataType())) {
        continue;
      }
      Column rests = converted(values, column.dataType(), wanted, (nanos, type) -> nanos.mod(1000));
      Column zeros =
          converted(values, column.dataType(), wanted, (nanos, type) -> nanos.multiply(0));
      if (rows.where(rests.cast(DataTypes.StringType).notEqual(zeros.cast(DataTypes.StringType)))
          .isEmpty()) {
        rows =
            rows.withColumn(
                column.name(), converted(values, column.dataType(), wanted, ParquetFiles::time));
      } else {
        source.note(
            "'%s' has times that Spark's microseconds cannot hold, so they stay nanoseconds since 1970. To round one, select timestamp_micros(%s div 1000)."
                .formatted(column.name(), column.name()));
      }
    }
    return source.schema().map(rows::to).orElse(rows);
  }

  private static Column time(Column nanos, DataType type) {
    Column micros = functions.call_function("div", nanos, functions.lit(1000));
    return type instanceof TimestampNTZType
        ? functions
            .lit(LocalDate.EPOCH.atStartOfDay())
            .plus(functions.lit(Duration.ofNanos(1000)).multiply(micros))
        : functions.timestamp_micros(micros);
  }

  /** Changes each number in a value that stands for a time. */
  private static Column converted(
      Column value, DataType read, DataType wanted, BiFunction<Column, DataType, Column> change) {
    if (read instanceof ArrayType array && wanted instanceof ArrayType times) {
      return functions.transform(
          value, element -> converted(element, array.elementType(), times.elementType(), change));
    } else if (read instanceof MapType map && wanted instanceof MapType times) {
      return functions.transform_values(
          value, (key, each) -> converted(each, map.valueType(), times.valueType(), change));
    } else if (read instanceof StructType struct && wanted instanceof StructType times) {
      return functions.when(
          value.isNotNull(),
          functions.struct(
              Stream.of(struct.fields())
                  .map(
                      field ->
                          converted(
                                  value.getField(field.name()),
                                  field.dataType(),
                                  Columns.find(times, field.name()).orElse(field).dataType(),
                                  change)
                              .as(field.name()))
                  .toArray(Column[]::new)));
    }
    return read instanceof LongType
            && (wanted instanceof TimestampType || wanted instanceof TimestampNTZType)
        ? change.apply(value, wanted)
        : value;
  }

  private static MessageType inMicros(MessageType schema) {
    return new MessageType(
        schema.getName(), schema.getFields().stream().map(ParquetFiles::fieldInMicros).toList());
  }

  private static Type fieldInMicros(Type type) {
    if (type instanceof GroupType group) {
      return group.withNewFields(
          group.getFields().stream().map(ParquetFiles::fieldInMicros).toList());
    }
    return type.getLogicalTypeAnnotation() instanceof TimestampLogicalTypeAnnotation time
            && time.getUnit() == TimeUnit.NANOS
        ? Types.primitive(type.asPrimitiveType().getPrimitiveTypeName(), type.getRepetition())
            .as(LogicalTypeAnnotation.timestampType(time.isAdjustedToUTC(), TimeUnit.MICROS))
            .named(type.getName())
        : type;
  }

  /** Empty for a damaged file, which Spark's read reports. */
  private static Optional<ParquetMetadata> footer(FileStatus file, Configuration hadoop) {
    try (ParquetFileReader reader =
        ParquetFileReader.open(HadoopInputFile.fromStatus(file, hadoop))) {
      return Optional.of(reader.getFooter());
    } catch (IOException | RuntimeException damaged) {
      return Optional.empty();
    }
  }
}

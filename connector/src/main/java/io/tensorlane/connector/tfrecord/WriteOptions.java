package io.tensorlane.connector.tfrecord;

import io.tensorlane.connector.options.Option;
import io.tensorlane.format.tfrecord.NameMatching;
import io.tensorlane.format.tfrecord.RecordLayout;
import io.tensorlane.format.tfrecord.RecordType;
import io.tensorlane.serializer.example.ExampleSerializer;
import io.tensorlane.serializer.example.RecordSerializer;
import java.io.Serializable;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.types.StructType;

/** The options and settings of a write, parsed and checked on the driver. */
record WriteOptions(
    RecordType recordType,
    OutputCodec codec,
    List<String> featureLists,
    NameMatching matching,
    boolean daliIndex)
    implements Serializable {

  /** Also checks that these options can write this schema. */
  static WriteOptions parse(
      SparkSession session, Map<String, String> given, Configuration hadoop, StructType schema) {
    TfRecordOptions.checkWrite(given);
    if (TfRecordOptions.WRITE_LOCALITY.get(given).equals("local")) {
      throw Option.invalid(
          TfRecordOptions.WRITE_LOCALITY.key(),
          "local",
          "Files left on the executors' own disks cannot be committed, so a retried task would lose"
              + " or repeat rows. Write to a shared file system, and give each worker its shards"
              + " from there.");
    }
    WriteOptions parsed =
        new WriteOptions(
            TfRecordOptions.WRITTEN_RECORDS.get(given),
            OutputCodec.parse(given, hadoop),
            Stream.of(TfRecordOptions.FEATURE_LISTS.get(given).split(","))
                .map(String::strip)
                .filter(name -> !name.isEmpty())
                .toList(),
            NameMatching.of(session.sessionState().conf().caseSensitiveAnalysis()),
            TfRecordOptions.DALI_INDEX.get(given));
    if (parsed.daliIndex && parsed.codec.kind() != OutputCodec.Kind.NONE) {
      throw Option.invalid(
          TfRecordOptions.DALI_INDEX.key(),
          "true",
          "DALI reads only uncompressed shards. Set compression=none.");
    }
    if (!TfRecordOptions.TFDS.get(given)) {
      Stream.of(TfRecordOptions.SPLIT, TfRecordOptions.TFDS_NAME, TfRecordOptions.TFDS_VERSION)
          .flatMap(option -> option.given(given).stream())
          .findFirst()
          .ifPresent(
              option -> {
                throw Option.invalid(
                    option.getKey(), option.getValue(), "A write takes it only with tfds=true.");
              });
    }
    parsed.newSerializer(schema);
    return parsed;
  }

  RecordSerializer newSerializer(StructType schema) {
    if (recordType != RecordType.BYTE_ARRAY) {
      return new ExampleSerializer(new RecordLayout(schema, matching), recordType, featureLists);
    } else if (!featureLists.isEmpty()) {
      throw Option.invalid(
          TfRecordOptions.FEATURE_LISTS.key(),
          String.join(",", featureLists),
          "ByteArray records have no feature lists. Remove the option.");
    }
    RecordLayout.requireOneBinaryColumn(schema);
    return RecordSerializer.byteArray(schema.fields()[0].name());
  }
}

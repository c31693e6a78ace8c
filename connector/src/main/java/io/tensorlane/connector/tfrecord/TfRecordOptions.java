package io.tensorlane.connector.tfrecord;

import io.tensorlane.connector.options.DecisiveOptions;
import io.tensorlane.connector.options.Option;
import io.tensorlane.connector.options.OptionSet;
import io.tensorlane.deserializer.inference.BytesAs;
import io.tensorlane.format.tfrecord.DatasetInfo;
import io.tensorlane.format.tfrecord.Frame;
import io.tensorlane.format.tfrecord.RecordType;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.zip.Deflater;

/** The options of reads and writes, in one set since a catalog table has one for both. */
final class TfRecordOptions {
  enum Mode {
    FAILFAST,
    DROPMALFORMED
  }

  static final long ALL_BYTES = Long.MAX_VALUE;

  private static final OptionSet ALL =
      new OptionSet(
          List.of(
              "path",
              "paths",
              "basePath",
              "pathGlobFilter",
              "recursiveFileLookup",
              "modifiedBefore",
              "modifiedAfter",
              "timeZone",
              "ignoreCorruptFiles",
              "ignoreMissingFiles",
              "maxRecordsPerFile"));

  static final Option<RecordType> WRITTEN_RECORDS =
      ALL.add(Option.choice("recordType", List.of(RecordType.values())).orElse(RecordType.EXAMPLE));

  /** An Example is a SequenceExample without feature lists, so this default reads both. */
  static final Option<RecordType> READ_RECORDS =
      WRITTEN_RECORDS.orElse(RecordType.SEQUENCE_EXAMPLE);

  static final Option<Mode> MODE =
      ALL.add(Option.choice("mode", List.of(Mode.values())).orElse(Mode.FAILFAST));
  static final Option<Boolean> VERIFY_CHECKSUMS = ALL.add(Option.flag("verifyChecksums"));
  static final Option<Boolean> SPLITTABLE = ALL.add(Option.flag("splittable").orElse(true));
  static final Option<Long> MAX_RECORD_BYTES =
      ALL.add(Option.size("maxRecordBytes", Frame.MAX_DATA_BYTES).orElse(512L << 20));
  static final Option<Long> INFERENCE_BYTES =
      ALL.add(orAll(Option.size("inferenceBytes", ALL_BYTES)));
  static final Option<Boolean> INFER_ARRAYS = ALL.add(Option.flag("inferArrays").orElse(false));
  static final Option<BytesAs> BYTES_AS =
      ALL.add(Option.choice("bytesAs", List.of(BytesAs.values())).orElse(BytesAs.AUTO));

  static final Option<Boolean> STORED_SCHEMA = ALL.add(Option.flag("storedSchema").orElse(true));
  static final Option<String> SPLIT = ALL.add(Option.text("split"));
  static final Option<Boolean> TFDS = ALL.add(Option.flag("tfds").orElse(false));
  static final Option<String> TFDS_NAME =
      ALL.add(
          matching(
              "tfdsName",
              DatasetInfo.NAME,
              "Use a letter, and then letters, digits and underscores."));
  static final Option<String> TFDS_VERSION =
      ALL.add(matching("tfdsVersion", DatasetInfo.VERSION, "Use three numbers, as in 1.0.0."));
  static final Option<Boolean> DALI_INDEX = ALL.add(Option.flag("daliIndex").orElse(false));
  static final Option<String> COMPRESSION = ALL.add(Option.text("compression"));
  static final Option<String> CODEC = ALL.add(Option.text("codec"));
  static final Option<Integer> ZSTD_LEVEL =
      ALL.add(Option.integer("compressionLevel", -7, 22).orElse(3));
  static final Option<Integer> DEFLATE_LEVEL =
      Option.integer(ZSTD_LEVEL.key(), Deflater.DEFAULT_COMPRESSION, Deflater.BEST_COMPRESSION);
  static final Option<String> FEATURE_LISTS = ALL.add(Option.text("featureLists").orElse(""));
  static final Option<String> WRITE_LOCALITY =
      ALL.add(
          Option.choice("writeLocality", List.of("distributed", "local")).orElse("distributed"));
  static final Option<String> PARTITION_OVERWRITE_MODE =
      ALL.add(Option.text("partitionOverwriteMode"));

  private TfRecordOptions() {}

  static void checkRead(Map<String, String> options) {
    DecisiveOptions.checkRead("A TFRecord read", options, ALL.keys());
  }

  static void checkWrite(Map<String, String> options) {
    DecisiveOptions.checkWrite("A TFRecord write", options, ALL.keys());
  }

  static void warnOfTypos(Map<String, String> options) {
    ALL.warnOfTypos(options);
  }

  private static Option<String> matching(String key, Pattern pattern, String remedy) {
    return Option.of(key, remedy, value -> Optional.of(value).filter(pattern.asMatchPredicate()));
  }

  private static Option<Long> orAll(Option<Long> size) {
    return Option.of(
            size.key(),
            size.remedy(),
            value ->
                value.equalsIgnoreCase("all") ? Optional.of(ALL_BYTES) : size.parser().apply(value))
        .orElse(ALL_BYTES);
  }
}

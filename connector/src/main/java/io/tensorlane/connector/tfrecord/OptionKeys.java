package io.tensorlane.connector.tfrecord;

import io.tensorlane.connector.options.DecisiveOptions;
import io.tensorlane.connector.options.Options;
import java.util.List;
import java.util.Map;

/** The names of the options. {@link ReadOptions} and {@link WriteOptions} give them meaning. */
final class OptionKeys {
  static final String RECORD_TYPE = "recordType";
  static final String COMPRESSION = "compression";
  static final String CODEC = "codec";
  static final String COMPRESSION_LEVEL = "compressionLevel";
  static final String FEATURE_LISTS = "featureLists";
  static final String WRITE_LOCALITY = "writeLocality";
  static final String MODE = "mode";
  static final String VERIFY_CHECKSUMS = "verifyChecksums";
  static final String SPLITTABLE = "splittable";
  static final String MAX_RECORD_BYTES = "maxRecordBytes";
  static final String INFERENCE_BYTES = "inferenceBytes";
  static final String INFER_ARRAYS = "inferArrays";
  static final String BYTES_AS = "bytesAs";
  static final String PARTITION_OVERWRITE_MODE = "partitionOverwriteMode";

  /**
   * Both sides' keys, since a catalog table has one set for both, and then Spark's file options.
   */
  private static final List<String> KNOWN =
      List.of(
          RECORD_TYPE,
          COMPRESSION,
          CODEC,
          COMPRESSION_LEVEL,
          FEATURE_LISTS,
          WRITE_LOCALITY,
          MODE,
          VERIFY_CHECKSUMS,
          SPLITTABLE,
          MAX_RECORD_BYTES,
          INFERENCE_BYTES,
          INFER_ARRAYS,
          BYTES_AS,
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
          "maxRecordsPerFile",
          PARTITION_OVERWRITE_MODE);

  private OptionKeys() {}

  static void checkRead(Map<String, String> options) {
    DecisiveOptions.checkRead("A TFRecord read", options, KNOWN);
  }

  static void checkWrite(Map<String, String> options) {
    DecisiveOptions.checkWrite("A TFRecord write", options, KNOWN);
  }

  static void warnOfTypos(Map<String, String> options) {
    new Options(options).warnOfTypos(KNOWN);
  }
}

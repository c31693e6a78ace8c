package io.tensorlane.connector.tfrecord;

import io.tensorlane.connector.interop.ScalaCollections;
import io.tensorlane.connector.options.Options;
import io.tensorlane.deserializer.framing.FramingRules;
import io.tensorlane.deserializer.inference.BytesAs;
import io.tensorlane.format.tfrecord.Frame;
import io.tensorlane.format.tfrecord.NameMatching;
import io.tensorlane.format.tfrecord.RecordType;
import java.io.Serializable;
import java.util.Map;
import java.util.regex.Pattern;
import org.apache.hadoop.conf.Configuration;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.FileSourceOptions;

/**
 * The options and settings of a read, parsed and checked on the driver.
 *
 * @param inferenceBytes {@link #ALL_BYTES}, or the size of the sample
 */
record ReadOptions(
    RecordType recordType,
    FramingRules framing,
    boolean splittable,
    long inferenceBytes,
    boolean inferArrays,
    BytesAs bytesAs,
    NameMatching matching,
    boolean ignoreCorruptFiles,
    boolean ignoreMissingFiles)
    implements Serializable {

  static final long ALL_BYTES = Long.MAX_VALUE;

  private static final long DEFAULT_MAX_RECORD_BYTES = 512L << 20;
  private static final String CHECKSUM_SETTING = "tensorflow.read.crc32check";
  private static final Pattern COMPRESSED_NAME =
      Pattern.compile(".*\\.(gz|deflate|zst|bz2|snappy|lz4)");

  private enum Mode {
    FAILFAST,
    DROPMALFORMED
  }

  /** For what Hadoop's settings play no part in. It spares the copy of them that a read takes. */
  static ReadOptions parse(SparkSession session, Map<String, String> given) {
    return parse(session, given, session.sparkContext().hadoopConfiguration());
  }

  static ReadOptions parse(SparkSession session, Map<String, String> given, Configuration hadoop) {
    Options options = new Options(given);
    FileSourceOptions fileOptions = new FileSourceOptions(ScalaCollections.toScalaMap(given));
    FramingRules framing =
        new FramingRules(
            options
                .flag(OptionKeys.VERIFY_CHECKSUMS)
                .orElse(hadoop.getBoolean(CHECKSUM_SETTING, true)),
            options
                .size(OptionKeys.MAX_RECORD_BYTES, Frame.MAX_DATA_BYTES)
                .orElse(DEFAULT_MAX_RECORD_BYTES)
                .intValue(),
            options.choice(OptionKeys.MODE, Mode.values()).orElse(Mode.FAILFAST)
                == Mode.DROPMALFORMED);
    boolean inferFromAll =
        options.text(OptionKeys.INFERENCE_BYTES).orElse("all").equalsIgnoreCase("all");
    return new ReadOptions(
        // An Example is a SequenceExample without feature lists, so this default reads both.
        options
            .choice(OptionKeys.RECORD_TYPE, RecordType.values())
            .orElse(RecordType.SEQUENCE_EXAMPLE),
        framing,
        // ignoreCorruptFiles would swallow the error with which a task reports a wrong split.
        options.flag(OptionKeys.SPLITTABLE).orElse(true) && !fileOptions.ignoreCorruptFiles(),
        inferFromAll
            ? ALL_BYTES
            : options.size(OptionKeys.INFERENCE_BYTES, ALL_BYTES).orElseThrow(),
        options.flag(OptionKeys.INFER_ARRAYS).orElse(false),
        options.choice(OptionKeys.BYTES_AS, BytesAs.values()).orElse(BytesAs.AUTO),
        NameMatching.of(session.sessionState().conf().caseSensitiveAnalysis()),
        fileOptions.ignoreCorruptFiles(),
        fileOptions.ignoreMissingFiles());
  }

  /**
   * A name never decides how a file is read, but it can spare the tasks that would read nothing.
   */
  boolean splits(org.apache.hadoop.fs.Path file) {
    return splittable && !COMPRESSED_NAME.matcher(file.getName()).matches();
  }
}

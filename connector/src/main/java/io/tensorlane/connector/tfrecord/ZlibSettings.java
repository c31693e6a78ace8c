package io.tensorlane.connector.tfrecord;

import io.tensorlane.connector.options.Option;
import java.util.List;
import java.util.Locale;
import java.util.zip.Deflater;
import org.apache.hadoop.conf.Configuration;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Hadoop's settings for its gzip and zlib codecs, as the numbers that {@link Deflater} takes. */
final class ZlibSettings {
  private static final Logger LOG = LoggerFactory.getLogger(ZlibSettings.class);
  private static final String LEVEL = "zlib.compress.level";
  private static final String STRATEGY = "zlib.compress.strategy";

  /** From level -1 on. */
  private static final List<String> LEVELS =
      List.of(
          "DEFAULT_COMPRESSION",
          "NO_COMPRESSION",
          "BEST_SPEED",
          "TWO",
          "THREE",
          "FOUR",
          "FIVE",
          "SIX",
          "SEVEN",
          "EIGHT",
          "BEST_COMPRESSION");

  /** From strategy 0 on. */
  private static final List<String> STRATEGIES =
      List.of("DEFAULT_STRATEGY", "FILTERED", "HUFFMAN_ONLY", "RLE", "FIXED");

  private ZlibSettings() {}

  static int level(Configuration hadoop) {
    return Deflater.DEFAULT_COMPRESSION + position(hadoop, LEVEL, LEVELS);
  }

  static int strategy(Configuration hadoop) {
    int strategy = position(hadoop, STRATEGY, STRATEGIES);
    if (strategy > Deflater.HUFFMAN_ONLY) {
      LOG.warn(
          "Ignoring {}={}, which Java's zlib does not offer.", STRATEGY, STRATEGIES.get(strategy));
      return Deflater.DEFAULT_STRATEGY;
    }
    return strategy;
  }

  /** The first name is the default. */
  private static int position(Configuration hadoop, String key, List<String> names) {
    String value = hadoop.getTrimmed(key, "");
    int position = value.isEmpty() ? 0 : names.indexOf(value.toUpperCase(Locale.ROOT));
    if (position < 0) {
      throw Option.invalid(key, value, "Use one of " + String.join(", ", names) + ".");
    }
    return position;
  }
}

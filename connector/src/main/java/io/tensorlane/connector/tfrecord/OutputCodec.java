package io.tensorlane.connector.tfrecord;

import io.tensorlane.connector.options.Option;
import io.tensorlane.format.UsageException;
import io.tensorlane.serializer.framing.Compressors;
import java.io.IOException;
import java.io.OutputStream;
import java.io.Serializable;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.io.compress.CompressionCodec;
import org.apache.hadoop.util.ReflectionUtils;

/**
 * The compression of a write.
 *
 * @param strategy that of {@link java.util.zip.Deflater}, for gzip and zlib
 * @param hadoopClass the Hadoop codec that does the work, for {@link Kind#HADOOP}
 */
record OutputCodec(Kind kind, int level, int strategy, String hadoopClass, String suffix)
    implements Serializable {
  private static final String HADOOP_PACKAGE = "org.apache.hadoop.io.compress.";
  private static final String COMPRESS_SETTING = "mapreduce.output.fileoutputformat.compress";
  private static final String CODEC_SETTING = COMPRESS_SETTING + ".codec";

  enum Kind {
    NONE,
    GZIP,
    ZLIB,
    ZSTD,
    HADOOP
  }

  static OutputCodec parse(Map<String, String> options, Configuration hadoop) {
    List<OutputCodec> named =
        Stream.of(TfRecordOptions.COMPRESSION, TfRecordOptions.CODEC)
            .flatMap(
                option ->
                    option
                        .find(options)
                        .map(name -> named(option.key(), name, options, hadoop))
                        .stream())
            .distinct()
            .toList();
    if (named.size() > 1) {
      throw new UsageException(
          "Options compression ('%s') and codec ('%s') are one option, and disagree. Remove one."
              .formatted(
                  TfRecordOptions.COMPRESSION.find(options).orElseThrow(),
                  TfRecordOptions.CODEC.find(options).orElseThrow()));
    } else if (named.size() == 1) {
      return named.get(0);
    }
    String inherited =
        hadoop.getBoolean(COMPRESS_SETTING, false)
            ? hadoop.getTrimmed(CODEC_SETTING, "gzip")
            : "none";
    return named(CODEC_SETTING, inherited, options, hadoop);
  }

  boolean isReadByTensorFlow() {
    return kind != Kind.ZSTD && kind != Kind.HADOOP;
  }

  OutputStream compress(OutputStream file, Configuration hadoop) throws IOException {
    return switch (kind) {
      case NONE -> file;
      case GZIP -> Compressors.gzip(file, level, strategy);
      case ZLIB -> Compressors.zlib(file, level, strategy);
      case ZSTD -> Compressors.zstd(file, level);
      case HADOOP -> hadoopCodec(hadoopClass, hadoop).createOutputStream(file);
    };
  }

  private static OutputCodec named(
      String key, String name, Map<String, String> options, Configuration hadoop) {
    // The Hadoop classes for these formats give the same files, but take no level or need native
    // code.
    return switch (name.toLowerCase(Locale.ROOT).replace(HADOOP_PACKAGE, "")) {
      case "none", "uncompressed" ->
          withoutLevel(new OutputCodec(Kind.NONE, 0, 0, "", ""), options);
      case "gzip", "gzipcodec" -> deflate(Kind.GZIP, ".gz", options, hadoop);
      case "zlib", "deflate", "defaultcodec", "deflatecodec" ->
          deflate(Kind.ZLIB, ".deflate", options, hadoop);
      case "zstd", "zstandardcodec" ->
          new OutputCodec(Kind.ZSTD, TfRecordOptions.ZSTD_LEVEL.get(options), 0, "", ".zst");
      case "bzip2" -> named(key, HADOOP_PACKAGE + "BZip2Codec", options, hadoop);
      case "snappy" -> named(key, HADOOP_PACKAGE + "SnappyCodec", options, hadoop);
      case "lz4" -> named(key, HADOOP_PACKAGE + "Lz4Codec", options, hadoop);
      default -> withoutLevel(workingHadoopCodec(key, name, hadoop), options);
    };
  }

  private static OutputCodec deflate(
      Kind kind, String suffix, Map<String, String> options, Configuration hadoop) {
    int level =
        TfRecordOptions.DEFLATE_LEVEL.find(options).orElseGet(() -> ZlibSettings.level(hadoop));
    return new OutputCodec(kind, level, ZlibSettings.strategy(hadoop), "", suffix);
  }

  private static OutputCodec withoutLevel(OutputCodec codec, Map<String, String> options) {
    TfRecordOptions.ZSTD_LEVEL
        .given(options)
        .ifPresent(
            level -> {
              throw Option.invalid(
                  level.getKey(),
                  level.getValue(),
                  "Only compression=gzip, zlib and zstd take a level.");
            });
    return codec;
  }

  /** Tries the codec, so that a missing native library shows on the driver. */
  private static OutputCodec workingHadoopCodec(
      String key, String className, Configuration hadoop) {
    Class<?> type = hadoop.getClassByNameOrNull(className);
    if (type == null || !CompressionCodec.class.isAssignableFrom(type)) {
      throw Option.invalid(
          key,
          className,
          "Use none, gzip, zlib, zstd, or the class name of a Hadoop codec on the class path.");
    }
    try {
      CompressionCodec codec = hadoopCodec(className, hadoop);
      codec.createOutputStream(OutputStream.nullOutputStream()).close();
      return new OutputCodec(Kind.HADOOP, 0, 0, className, codec.getDefaultExtension());
    } catch (IOException | RuntimeException | LinkageError e) {
      throw new UsageException(
          "Option %s names '%s', which does not work here (%s). Use gzip or zlib."
              .formatted(key, className, e),
          e);
    }
  }

  private static CompressionCodec hadoopCodec(String className, Configuration hadoop)
      throws IOException {
    try {
      return ReflectionUtils.newInstance(
          hadoop.getClassByName(className).asSubclass(CompressionCodec.class), hadoop);
    } catch (ClassNotFoundException e) {
      throw new IOException("The codec " + className + " is not on the executor's class path.", e);
    }
  }
}

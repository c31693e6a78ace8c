package io.tensorlane.connector.detect;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.tensorlane.api.DataFormat;
import io.tensorlane.deserializer.compression.CompressionSniffer;
import io.tensorlane.deserializer.compression.Decompression;
import io.tensorlane.deserializer.compression.GuardedDecompression;
import io.tensorlane.format.DataException;
import io.tensorlane.format.tfrecord.Compression;
import io.tensorlane.format.tfrecord.Frame;
import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.Optional;
import java.util.regex.Pattern;

/** Knows a format by the first bytes of a file, or of its compressed content. */
final class FileHeads {
  private static final int HEAD_BYTES = 4096;

  /** A byte order mark may come first. */
  private static final Pattern JSON_START =
      Pattern.compile("(\357\273\277)?\\s*(\\[\\s*)?\\{\\s*[\"}]");

  private FileHeads() {}

  static Optional<DataFormat> formatOf(InputStream file, String name) throws IOException {
    InputStream in = new BufferedInputStream(file);
    in.mark(HEAD_BYTES);
    byte[] head = in.readNBytes(HEAD_BYTES);
    in.reset();
    Optional<DataFormat> plain = formatOf(head);
    Optional<Compression> compression = CompressionSniffer.sniff(head, name);
    if (plain.isPresent() || compression.isEmpty()) {
      return plain;
    }
    try (InputStream content =
        new GuardedDecompression(in, Decompression.of(compression.get()), name)) {
      return formatOf(content.readNBytes(HEAD_BYTES));
    } catch (DataException damaged) {
      // Reading the file will say what is wrong with it.
      return Optional.empty();
    }
  }

  private static Optional<DataFormat> formatOf(byte[] head) {
    String text = new String(head, ISO_8859_1);
    if (head.length >= Frame.HEADER_BYTES && Frame.isHeader(head, 0)) {
      return Optional.of(DataFormat.TFRECORD);
    } else if (text.startsWith("PAR1")) {
      return Optional.of(DataFormat.PARQUET);
    }
    return JSON_START.matcher(text).lookingAt() ? Optional.of(DataFormat.JSON) : Optional.empty();
  }
}

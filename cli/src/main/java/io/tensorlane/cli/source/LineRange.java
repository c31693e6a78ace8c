package io.tensorlane.cli.source;

import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.Serializable;
import java.net.URI;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FSDataInputStream;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.io.compress.CompressionCodecFactory;
import org.apache.hadoop.util.LineReader;
import scala.Tuple2;

/**
 * The lines of a file that start in a range of bytes. Not a record, which Spark's Kryo cannot
 * serialize.
 */
final class LineRange implements Serializable {
  private static final long serialVersionUID = 1L;
  private static final int MAX_LINE_BYTES = 128 << 20;

  private final String uri;
  private final long start;
  private final long end;

  private LineRange(Path file, long start, long end) {
    this.uri = file.toUri().toString();
    this.start = start;
    this.end = end;
  }

  /** Of the files that Spark would read, in order. A compressed one is one range. */
  static List<LineRange> of(Source source, boolean wholeFiles) {
    Set<Path> read =
        Stream.of(
                source
                    .spark()
                    .read()
                    .options(source.options())
                    .text(source.paths().toArray(String[]::new))
                    .inputFiles())
            .map(file -> new Path(URI.create(file)))
            .collect(Collectors.toSet());
    CompressionCodecFactory codecs = new CompressionCodecFactory(source.hadoop());
    long step = source.spark().sessionState().conf().filesMaxPartitionBytes();
    List<LineRange> ranges = new ArrayList<>();
    for (DataFile file : source.files()) {
      long length = read.contains(file.path()) ? file.status().getLen() : 0;
      boolean whole = wholeFiles || codecs.getCodec(file.path()) != null;
      for (long start = 0; start < length; start += whole ? length : step) {
        ranges.add(new LineRange(file.path(), start, whole ? Long.MAX_VALUE : start + step));
      }
    }
    return ranges;
  }

  Path file() {
    return new Path(URI.create(uri));
  }

  boolean isFirst() {
    return start == 0;
  }

  /** How many lines it has read, and the fault of the last. The check gives "" for a sound line. */
  Tuple2<Long, String> firstFault(Configuration hadoop, Function<Text, String> check)
      throws IOException {
    long lines = 0;
    try (InputStream in = DataFile.open(file(), hadoop)) {
      if (in instanceof FSDataInputStream plain) {
        plain.seek(start);
      }
      LineReader reader = new LineReader(in);
      Text line = new Text();
      // As in Hadoop's own splits, the range before reads the line that begins here or spans here.
      long position = start + (isFirst() ? 0 : reader.readLine(line, 0, Integer.MAX_VALUE));
      while (position <= end) {
        int bytes = reader.readLine(line, MAX_LINE_BYTES, MAX_LINE_BYTES + 1);
        if (bytes == 0) {
          break;
        }
        position += bytes;
        lines++;
        String fault =
            bytes > MAX_LINE_BYTES
                ? "the line is longer than 128 MB. Put each object on a line of its own, as jq -c '.[]' does."
                : check.apply(line);
        if (!fault.isEmpty()) {
          return new Tuple2<>(lines, fault);
        }
      }
      return new Tuple2<>(lines, "");
    } catch (EOFException
        | java.util.zip.ZipException
        | org.apache.hadoop.fs.ChecksumException damaged) {
      return new Tuple2<>(lines + 1, "the file is damaged: " + damaged.getMessage());
    }
  }
}

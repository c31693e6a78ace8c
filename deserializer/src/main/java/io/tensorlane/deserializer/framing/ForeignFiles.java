package io.tensorlane.deserializer.framing;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_16;

import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;

/** Recognises files that are not TFRecord data, to skip them or to say what they are. */
public final class ForeignFiles {
  private static final Pattern SIDE_FILE =
      Pattern.compile(
          "(?s)(.*/)?(dataset_info\\.json|features\\.json|[^/]*\\.(labels\\.txt|idx|pbtxt))");

  private record Signature(String magic, String description) {}

  private static final List<Signature> SIGNATURES =
      List.of(
          new Signature(
              "version https://git-lfs",
              "a Git LFS pointer in place of the data (fetch that with git lfs pull)"),
          new Signature("PAR1", "a Parquet file"),
          new Signature("Obj\1", "an Avro file"),
          new Signature("ORC", "an ORC file"),
          new Signature("SEQ\6", "a Hadoop SequenceFile"),
          new Signature("ARROW1", "an Arrow file"),
          new Signature("PK\3\4", "a zip archive"),
          new Signature("\3757zXZ\0", "an xz file (decompress it first)"),
          new Signature("\4\"M\30", "an LZ4 frame (decompress it first)"),
          new Signature("\37\213\10", "a gzip file (it is compressed twice)"),
          new Signature("\211PNG", "a PNG image"),
          new Signature("\377\330\377", "a JPEG image"),
          new Signature("\211HDF", "an HDF5 file"),
          new Signature("\223NUMPY", "a NumPy array"));

  private static final int TAR_MAGIC_OFFSET = 257;

  private ForeignFiles() {}

  /** Whether the name is one that dataset tools give to the files beside their shards. */
  public static boolean hasSideFileName(String path) {
    return SIDE_FILE.matcher(path).matches();
  }

  /** What a file that begins with these bytes looks like. */
  static Optional<String> describe(byte[] head) {
    String text = new String(head, ISO_8859_1);
    if (text.startsWith("ustar", TAR_MAGIC_OFFSET)) {
      return Optional.of("a tar archive (unpack it first)");
    } else if ((text.startsWith("\377\376") || text.startsWith("\376\377"))
        && isText(new String(head, UTF_16))) {
      return Optional.of("UTF-16 text (save JSON as UTF-8)");
    }
    return SIGNATURES.stream()
        .filter(signature -> text.startsWith(signature.magic()))
        .map(Signature::description)
        .findFirst()
        .or(() -> isText(text) ? Optional.of("text") : Optional.empty());
  }

  /**
   * A frame's length has zero bytes, so even a header cut after four bytes is not taken for text.
   */
  private static boolean isText(String head) {
    return head.length() >= Integer.BYTES
        && head.chars().allMatch(c -> c >= ' ' || Character.isWhitespace(c))
        && head.chars().filter(c -> c < 0x7f).count() * 2 > head.length();
  }
}

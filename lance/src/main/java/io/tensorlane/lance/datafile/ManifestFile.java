package io.tensorlane.lance.datafile;

import com.google.protobuf.ByteString;
import com.google.protobuf.CodedInputStream;
import com.google.protobuf.WireFormat;
import io.tensorlane.lance.OpenVersion;
import io.tensorlane.lance.TableHandle;
import io.tensorlane.lance.datafile.FileMessages.Manifest;
import io.tensorlane.lance.storage.StoredFile;
import io.tensorlane.lance.storage.TableFolder;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.NoSuchFileException;
import java.time.Instant;
import java.util.List;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;

/** Reads what a version's manifest holds and the SDK does not tell, or tells only slowly. */
public record ManifestFile(StoredFile file) {
  public static final String FOLDER = "_versions";

  private static final String SUFFIX = ".manifest";
  private static final int FOOTER_BYTES = 16;
  private static final int COUNTDOWN_DIGITS = 20;

  /**
   * A manifest without its lists.
   *
   * @param rows empty if its writer has not counted them
   */
  public record Outline(Manifest rest, long fragments, Optional<Long> rows) {
    public Instant committedAt() {
      return timeOf(rest);
    }
  }

  public interface Reading<T> {
    T from(ManifestFile manifest) throws IOException;
  }

  public static Manifest read(OpenVersion version, TableFolder folder) {
    return find(version, folder).orElseThrow(version.version()::gone);
  }

  /** Empty if the version was cleaned up, or the table replaced, since it was opened. */
  public static Optional<Manifest> find(OpenVersion version, TableFolder folder) {
    return version.cached(
        Manifest.class,
        () ->
            version
                .table()
                .call(
                    "read the manifest of version %d of".formatted(version.number()),
                    () -> parse(version.number(), folder))
                .filter(manifest -> timeOf(manifest).equals(version.version().committedAt())));
  }

  /** The paths of a table's manifests, by their versions. A detached version is negative. */
  public static NavigableMap<Long, String> list(TableHandle table) {
    NavigableMap<Long, String> paths = new TreeMap<>();
    for (String name :
        table.call("list the versions of", () -> table.folder().orElseThrow().list(FOLDER))) {
      if (name.matches("d?\\d{1,20}\\" + SUFFIX)) {
        long number = Long.parseUnsignedLong(name.replaceAll("\\D", ""));
        boolean countsDown =
            name.length() == COUNTDOWN_DIGITS + SUFFIX.length() && !name.startsWith("d");
        paths.put(countsDown ? -1 - number : number, FOLDER + "/" + name);
      }
    }
    return paths;
  }

  /** Empty if a vacuum has removed it. */
  public static <T> Optional<T> at(TableHandle table, String path, Reading<T> reading) {
    return table.call(
        "read " + path + " of",
        () -> {
          try (StoredFile file = table.folder().orElseThrow().open(path)) {
            return Optional.of(reading.from(new ManifestFile(file)));
          } catch (FileNotFoundException | NoSuchFileException absent) {
            return Optional.empty();
          }
        });
  }

  public Manifest whole() throws IOException {
    return Manifest.parseFrom(body());
  }

  /** It makes no object for a fragment, since each version of a long history lists them all. */
  public Outline outline() throws IOException {
    ByteBuffer body = body();
    CodedInputStream in = CodedInputStream.newInstance(body);
    ByteString rest = ByteString.EMPTY;
    long fragments = 0;
    long rows = 0;
    for (int start = 0, tag; (tag = in.readTag()) != 0; start = in.getTotalBytesRead()) {
      int field = WireFormat.getTagFieldNumber(tag);
      if (field == Manifest.FRAGMENTS_FIELD_NUMBER) {
        long live = liveRows(in);
        rows = rows < 0 || live < 0 ? -1 : rows + live;
        fragments++;
      } else if (in.skipField(tag) && field != Manifest.FIELDS_FIELD_NUMBER) {
        rest = rest.concat(ByteString.copyFrom(body.slice(start, in.getTotalBytesRead() - start)));
      }
    }
    return new Outline(
        Manifest.parseFrom(rest), fragments, Optional.of(rows).filter(count -> count >= 0));
  }

  /** The message that a manifest gives this position for. */
  public ByteBuffer section(long start) throws IOException {
    return new Extent(start + Integer.BYTES, new Extent(start, Integer.BYTES).read(file).getInt())
        .read(file);
  }

  private ByteBuffer body() throws IOException {
    return section(new Extent(file.size() - FOOTER_BYTES, Long.BYTES).read(file).getLong());
  }

  /** Of the next fragment. Negative if they were not counted. */
  private static long liveRows(CodedInputStream in) throws IOException {
    int outer = in.pushLimit(in.readRawVarint32());
    long stored = 0;
    long deleted = -1;
    for (int tag; (tag = in.readTag()) != 0; ) {
      switch (WireFormat.getTagFieldNumber(tag)) {
        case Manifest.Fragment.PHYSICAL_ROWS_FIELD_NUMBER -> stored = in.readUInt64();
        case Manifest.Fragment.DELETIONS_FIELD_NUMBER ->
            deleted = Manifest.Fragment.Deletions.parseFrom(in.readByteBuffer()).getRows();
        default -> in.skipField(tag);
      }
    }
    in.popLimit(outer);
    return stored == 0 || deleted == 0 ? -1 : stored - Math.max(0, deleted);
  }

  private static Optional<Manifest> parse(long number, TableFolder folder) throws IOException {
    // The newer names count down from 2^64 - 1.
    for (String name : List.of(Long.toUnsignedString(-1 - number), Long.toString(number))) {
      String path = FOLDER + "/" + name + SUFFIX;
      if (folder.kindOf(path) == TableFolder.Kind.FILE) {
        try (StoredFile file = folder.open(path)) {
          return Optional.of(new ManifestFile(file).whole());
        }
      }
    }
    return Optional.empty();
  }

  private static Instant timeOf(Manifest manifest) {
    return Instant.ofEpochSecond(
        manifest.getCommittedAt().getSeconds(), manifest.getCommittedAt().getNanos());
  }
}

package io.tensorlane.connector.lance.sdk;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tensorlane.connector.lance.store.StoredFile;
import io.tensorlane.format.MalformedDataException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.BitSet;
import java.util.stream.LongStream;

/** Checks that the metadata of a data file's columns has the shape that Lance takes for granted. */
final class ColumnMetadataCheck {
  private static final int VARINT = 0;
  private static final int DELIMITED = 2;
  private static final int MAX_DEPTH = 64;
  private static final int MAX_FIELD = 31;
  private static final int MAX_LAYER = 6;
  private static final int BUFFER_ALIGNMENT = 64;

  private final int minorVersion;
  private final long dataEnd;
  private final StoredFile file;

  // Of the page at hand, whose buffers are listed before its layout.
  private long[] offsets = new long[0];
  private long firstBuffer;
  private long[] layers = new long[0];
  private boolean misread;

  ColumnMetadataCheck(StoredFile file, int minorVersion, long dataEnd) {
    this.file = file;
    this.minorVersion = minorVersion;
    this.dataEnd = dataEnd;
  }

  /** Gives false if the column is sound, but Lance would misread it. */
  boolean checkColumn(ByteBuffer bytes) throws IOException {
    misread = false;
    message(MetadataMessage.COLUMN, bytes, 0);
    return !misread;
  }

  void checkBuffer(long position, long length) {
    require(
        position >= 0
            && length >= 0
            && length <= dataEnd - position
            && (minorVersion == 0 || position % BUFFER_ALIGNMENT == 0));
  }

  private void message(MetadataMessage shape, ByteBuffer bytes, int depth) throws IOException {
    require(depth < MAX_DEPTH);
    long[] numbers = new long[MAX_FIELD + 1];
    BitSet seen = new BitSet();
    while (bytes.hasRemaining()) {
      long tag = varint(bytes);
      long number = tag >>> 3;
      boolean known = number >= 1 && number <= shape.members.size();
      // Formats after 2.1 add fields, which can only be stepped over.
      require(known || (number > 0 && number <= MAX_FIELD && (minorVersion > 1 || !shape.choice)));
      seen.set((int) number - 1);
      String kind = known ? shape.members.get((int) number - 1).kind() : "-";
      if ((tag & 7) == VARINT) {
        require(kind.equals("number") || kind.equals("-"));
        numbers[(int) number] = varint(bytes);
      } else {
        require((tag & 7) == DELIMITED && !kind.equals("number"));
        int length = Math.toIntExact(varint(bytes));
        field(shape, kind, bytes.slice(bytes.position(), length), depth);
        bytes.position(bytes.position() + length);
      }
    }
    require(!shape.choice || seen.cardinality() == 1);
    for (int member = 0; member < shape.members.size(); member++) {
      require(seen.get(member) || !shape.members.get(member).required());
    }
    require(shape != MetadataMessage.PAGE || offsets.length == 0);
    if (shape == MetadataMessage.FULL_ZIP) {
      misread |=
          MisreadPages.misplacesValues(
              file,
              firstBuffer,
              new MisreadPages.Layout(numbers[1], numbers[2], numbers[3], numbers[4], numbers[5]),
              layers);
    }
  }

  private void field(MetadataMessage owner, String kind, ByteBuffer value, int depth)
      throws IOException {
    switch (kind) {
      case "bytes", "-" -> {}
      case "numbers" -> varints(value);
      case "layers" -> {
        layers = varints(value);
        require(LongStream.of(layers).allMatch(layer -> layer >= 1 && layer <= MAX_LAYER));
        misread |= MisreadPages.miscountsStructs(layers);
      }
      case "offsets" -> offsets = varints(value);
      case "sizes" -> checkPageBuffers(varints(value));
      case "url" -> checkUrl(owner, UTF_8.decode(value).toString());
      case "layout" ->
          message(
              minorVersion == 0 ? MetadataMessage.ARRAY : MetadataMessage.LAYOUT, value, depth + 1);
      default -> message(MetadataMessage.valueOf(kind), value, depth + 1);
    }
  }

  private void checkPageBuffers(long[] sizes) {
    require(sizes.length == offsets.length);
    for (int buffer = 0; buffer < sizes.length; buffer++) {
      checkBuffer(offsets[buffer], sizes[buffer]);
    }
    firstBuffer = offsets.length == 0 ? 0 : offsets[0];
    offsets = new long[0];
  }

  private void checkUrl(MetadataMessage owner, String url) {
    if (url.equals("/lance.encodings.PageLayout")) {
      throw new MalformedDataException(
          "the file has a draft of format 2.1, which only Lance before 0.38 reads. Rewrite the"
              + " table with that Lance, in format 2.0.");
    }
    String page =
        minorVersion == 0 ? "/lance.encodings.ArrayEncoding" : "/lance.encodings21.PageLayout";
    require(
        url.equals(owner == MetadataMessage.COLUMN_ANY ? "/lance.encodings.ColumnEncoding" : page));
  }

  private static long[] varints(ByteBuffer bytes) {
    LongStream.Builder values = LongStream.builder();
    while (bytes.hasRemaining()) {
      values.add(varint(bytes));
    }
    return values.build().toArray();
  }

  private static long varint(ByteBuffer bytes) {
    long value = 0;
    for (int shift = 0; ; shift += 7) {
      require(shift < Long.SIZE);
      byte next = bytes.get();
      value |= (next & 0x7fL) << shift;
      if (next >= 0) {
        return value;
      }
    }
  }

  private static void require(boolean holds) {
    if (!holds) {
      throw DataFileCheck.damaged("its column metadata cannot be decoded");
    }
  }
}

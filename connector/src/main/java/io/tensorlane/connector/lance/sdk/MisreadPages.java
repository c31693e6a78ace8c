package io.tensorlane.connector.lance.sdk;

import io.tensorlane.connector.lance.store.StoredFile;
import java.io.BufferedInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;

/**
 * Finds the sound pages that Lance 7.0.0 misreads. It gives wrong values for them, fails, or
 * aborts.
 */
final class MisreadPages {
  private static final int ALL_VALID_ITEM = 1;
  private static final int ALL_VALID_LIST = 2;
  private static final int NULLABLE_ITEM = 3;

  /** The fields of the message that describes a full-zip page, by their numbers from 1. */
  record Layout(
      long repetitionBits, long definitionBits, long valueBits, long lengthBits, long items) {}

  private MisreadPages() {}

  /** Whether it has a list inside a struct, as all such columns do. */
  static boolean threatens(Field field) {
    return field.getChildren().stream()
        .anyMatch(
            field.getType() instanceof ArrowType.Struct
                ? MisreadPages::holdsList
                : MisreadPages::threatens);
  }

  private static boolean holdsList(Field field) {
    return (field.getType().isComplex() && !(field.getType() instanceof ArrowType.Struct))
        || field.getChildren().stream().anyMatch(MisreadPages::holdsList);
  }

  /**
   * Each item of a page has a definition level, which tells which of the layers around it, from the
   * innermost, is null or empty. The lowest levels have a value's slot. In a full-zip page Lance
   * counts one more of those for each nullable struct outside the innermost list, and so expects a
   * value after a null or empty list.
   */
  static boolean misplacesValues(StoredFile file, long position, Layout layout, long[] layers)
      throws IOException {
    long withSlot =
        LongStream.of(layers)
            .takeWhile(layer -> !isList(layer))
            .filter(layer -> layer == NULLABLE_ITEM)
            .count();
    long takenForSlot = LongStream.of(layers).filter(layer -> layer == NULLABLE_ITEM).count();
    if (withSlot == takenForSlot) {
      return false;
    }
    InputStream page = new BufferedInputStream(file.from(position));
    long controlBits = layout.repetitionBits() + layout.definitionBits();
    for (long item = 0; item < layout.items(); item++) {
      long level =
          number(page, controlBits <= Byte.SIZE ? Byte.SIZE : Short.SIZE)
              & ((1L << layout.definitionBits()) - 1);
      if (level > withSlot && level <= takenForSlot) {
        return true;
      } else if (layout.lengthBits() == 0) {
        page.skipNBytes(level <= withSlot ? layout.valueBits() / Byte.SIZE : 0);
      } else if (level == 0) {
        page.skipNBytes(number(page, layout.lengthBits()));
      }
    }
    return false;
  }

  /**
   * Whether the page has null structs in a list that can be null or empty, above a list that is
   * never either.
   */
  static boolean miscountsStructs(long[] layers) {
    String shape =
        LongStream.of(layers)
            .filter(layer -> layer != ALL_VALID_ITEM)
            .mapToObj(layer -> layer == ALL_VALID_LIST ? "v" : isList(layer) ? "l" : "s")
            .collect(Collectors.joining());
    return shape.matches(".*v.*s.*l.*");
  }

  private static boolean isList(long layer) {
    return layer != ALL_VALID_ITEM && layer != NULLABLE_ITEM;
  }

  private static long number(InputStream page, long bits) throws IOException {
    long value = 0;
    for (int shift = 0; shift < bits; shift += Byte.SIZE) {
      int next = page.read();
      if (next < 0) {
        throw new EOFException();
      }
      value |= (long) next << shift;
    }
    return value;
  }
}

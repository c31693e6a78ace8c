package io.tensorlane.format.arrow;

import org.apache.arrow.vector.types.pojo.ArrowType;

/**
 * How an Arrow string or list type marks its values' bounds: by offsets, or else by a fixed size.
 */
public record ValueBounds(int offsetBytes, int fixedSize) {
  public static ValueBounds of(ArrowType type) {
    return switch (type.getTypeID()) {
      case FixedSizeList -> new ValueBounds(0, ((ArrowType.FixedSizeList) type).getListSize());
      case FixedSizeBinary -> new ValueBounds(0, ((ArrowType.FixedSizeBinary) type).getByteWidth());
      case LargeList, LargeUtf8, LargeBinary -> new ValueBounds(Long.BYTES, 0);
      default -> new ValueBounds(Integer.BYTES, 0);
    };
  }

  public boolean areStored() {
    return offsetBytes > 0;
  }
}

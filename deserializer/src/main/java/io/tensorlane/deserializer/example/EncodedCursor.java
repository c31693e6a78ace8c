package io.tensorlane.deserializer.example;

import io.tensorlane.deserializer.row.RowBuffer;
import io.tensorlane.deserializer.wire.FeatureValues;
import io.tensorlane.format.HalfFloats;
import io.tensorlane.format.UnfitDataException;
import io.tensorlane.format.tfrecord.FeatureKind;
import io.tensorlane.format.tfrecord.Tensor;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.List;
import java.util.zip.InflaterInputStream;
import org.jspecify.annotations.Nullable;

/** Tensors that are each one byte string, which may be compressed. */
final class EncodedCursor implements TensorCursor {
  /** Bounds what a small record can unpack to. */
  private static final int MAX_BYTES = 512 << 20;

  private final Tensor tensor;
  private final ListsCursor strings;
  private final @Nullable ListsCursor shapes;
  private final ValueDecoder decoder;
  private final int[] declared;
  private final int[] shape;
  private ByteBuffer current = ByteBuffer.allocate(0);

  /** The cursors are those of the tensor's encoded parts. */
  EncodedCursor(Tensor tensor, List<ListsCursor> parts) {
    this.tensor = tensor;
    strings = parts.get(0);
    shapes = parts.size() > 1 ? parts.get(1) : null;
    decoder = new ValueDecoder(tensor.type());
    declared = TensorCursor.toArray(tensor.shape());
    shape = declared.clone();
  }

  @Override
  public boolean open() {
    if (!strings.open()) {
      return false;
    } else if (strings.count() > 0 && !strings.values().is(FeatureKind.BYTES)) {
      throw new UnfitDataException(
          "its kind is %s, but an encoded tensor is bytes."
              .formatted(strings.values().kind().listName()));
    } else if (shapes != null
        && strings.count() > 0
        && !(shapes.open()
            && shapes.values().is(FeatureKind.INT64)
            && shapes.count() == (long) strings.count() * shape.length)) {
      throw new UnfitDataException("it does not have one shape for each tensor.");
    }
    return true;
  }

  @Override
  public int nextLength(int level) {
    int own = level - tensor.sequences().size();
    if (own == 0) {
      loadNext();
    }
    return own < 0 ? strings.nextLength(level) : shape[own];
  }

  @Override
  public void readElements(RowBuffer out, int array, int count) {
    int cell = RowBuffer.firstElementCell(array, count);
    for (int i = 0; i < count; i++, cell += tensor.type().elementBytes()) {
      readValue(out, array, cell);
    }
  }

  @Override
  public void readField(RowBuffer out, int struct, int cell) {
    int start = out.size();
    readValue(out, struct, cell);
    decoder.padField(out, start);
  }

  private void readValue(RowBuffer out, int container, int cell) {
    if (shape.length == 0) {
      loadNext();
    }
    switch (tensor.dtype()) {
      case BOOL -> out.putByte(cell, (byte) (current.get() == 0 ? 0 : 1));
      case INT8 -> out.putByte(cell, current.get());
      case UINT8 -> out.putShort(cell, (short) Byte.toUnsignedInt(current.get()));
      case INT16 -> out.putShort(cell, current.getShort());
      case UINT16 -> out.putInt(cell, Short.toUnsignedInt(current.getShort()));
      case INT32, FLOAT32 -> out.putInt(cell, current.getInt());
      case UINT32 -> out.putLong(cell, Integer.toUnsignedLong(current.getInt()));
      case INT64, FLOAT64 -> out.putLong(cell, current.getLong());
      case UINT64 -> decoder.putUnsigned(current.getLong(), out, container, cell);
      case FLOAT16 ->
          out.putInt(cell, Float.floatToRawIntBits(HalfFloats.toFloat(current.getShort())));
      case BFLOAT16 ->
          out.putInt(cell, Float.floatToRawIntBits(HalfFloats.fromBrain(current.getShort())));
      case STRING -> throw new IllegalStateException("Strings are never encoded");
    }
  }

  private void loadNext() {
    byte[] bytes = new byte[strings.values().nextBytesLength()];
    strings.values().takeBytes(bytes, 0, bytes.length);
    current =
        ByteBuffer.wrap(tensor.encoding() == Tensor.Encoding.ZLIB ? inflate(bytes) : bytes)
            .order(ByteOrder.LITTLE_ENDIAN);
    if (current.remaining() % tensor.dtype().bytes != 0) {
      throw new UnfitDataException(
          "its %d bytes are not whole values of %s."
              .formatted(current.remaining(), tensor.dtype()));
    }
    TensorCursor.resolve(
        shapes == null ? declared : storedShape(shapes.values()),
        current.remaining() / tensor.dtype().bytes,
        shape);
  }

  private int[] storedShape(FeatureValues stored) {
    double size = 1;
    for (int level = 0; level < shape.length; level++) {
      long length = stored.nextLong();
      size *= (double) Math.max(1, length);
      if (length < 0
          || size > Integer.MAX_VALUE
          || (declared[level] != Tensor.ANY && declared[level] != length)) {
        throw new UnfitDataException(
            "it has the length %d, which does not fit the shape %s."
                .formatted(length, tensor.shape()));
      }
      shape[level] = (int) length;
    }
    return shape;
  }

  private static byte[] inflate(byte[] packed) {
    try (InputStream in = new InflaterInputStream(new ByteArrayInputStream(packed))) {
      byte[] bytes = in.readNBytes(MAX_BYTES);
      if (in.read() >= 0) {
        throw new UnfitDataException("a tensor unpacks to more than 512 MB.");
      }
      return bytes;
    } catch (IOException e) {
      throw new UnfitDataException("it is not a tensor in zlib's format: " + e.getMessage());
    }
  }
}

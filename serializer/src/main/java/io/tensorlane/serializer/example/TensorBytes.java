package io.tensorlane.serializer.example;

import io.tensorlane.format.HalfFloats;
import io.tensorlane.format.UnfitDataException;
import io.tensorlane.format.tfrecord.Tags;
import io.tensorlane.format.tfrecord.Tensor;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.util.Arrays;
import java.util.function.IntConsumer;
import java.util.zip.DeflaterOutputStream;
import org.apache.spark.sql.catalyst.expressions.SpecializedGetters;
import org.apache.spark.sql.catalyst.util.ArrayData;

/** Encodes a tensor as one byte string of little-endian values, which may be compressed. */
final class TensorBytes {
  private final Tensor tensor;
  private final int[] shape;
  private final ByteArrayOutputStream plain = new ByteArrayOutputStream();

  TensorBytes(Tensor tensor) {
    this.tensor = tensor;
    this.shape = new int[tensor.shape().size()];
  }

  static void requireLength(int expected, int length, Tensor tensor) {
    if (expected != Tensor.ANY && expected != length) {
      throw new UnfitDataException(
          "an array has %d elements where its tensor of the shape %s has %d. Cast the column to store it as plain arrays."
              .formatted(length, tensor.dimensions(), expected));
    }
  }

  /** Prepends it as one value of a bytes list, and gives its lengths, the last first. */
  void prepend(SpecializedGetters source, int index, ReverseBuffer out, IntConsumer lengths) {
    Arrays.setAll(shape, tensor.shape()::get);
    plain.reset();
    add(source, index, 0);
    int sizeBefore = out.size();
    out.prepend(tensor.encoding() == Tensor.Encoding.ZLIB ? deflated() : plain.toByteArray());
    out.wrap(Tags.RUN, sizeBefore);
    for (int level = shape.length - 1; level >= 0; level--) {
      lengths.accept(Math.max(0, shape[level]));
    }
  }

  private void add(SpecializedGetters source, int index, int level) {
    if (level == shape.length) {
      long bits = bits(source, index);
      for (int i = 0; i < tensor.dtype().bytes; i++) {
        plain.write((int) (bits >>> (i * Byte.SIZE)));
      }
      return;
    }
    ArrayData elements = source.getArray(index);
    ValueEncoder.requireNoNulls(elements);
    requireLength(shape[level], elements.numElements(), tensor);
    shape[level] = elements.numElements();
    for (int i = 0; i < elements.numElements(); i++) {
      add(elements, i, level + 1);
    }
  }

  private long bits(SpecializedGetters source, int index) {
    return switch (tensor.dtype()) {
      case BOOL -> source.getBoolean(index) ? 1 : 0;
      case INT8 -> source.getByte(index);
      case UINT8 -> unsigned(source.getShort(index));
      case INT16 -> source.getShort(index);
      case UINT16 -> unsigned(source.getInt(index));
      case INT32 -> source.getInt(index);
      case UINT32 -> unsigned(source.getLong(index));
      case INT64 -> source.getLong(index);
      case UINT64 -> ValueEncoder.unsignedBits(source, index);
      case FLOAT16 -> HalfFloats.toHalf(source.getFloat(index));
      case BFLOAT16 -> HalfFloats.toBrain(source.getFloat(index));
      case FLOAT32 -> Float.floatToRawIntBits(source.getFloat(index));
      case FLOAT64 -> Double.doubleToRawLongBits(source.getDouble(index));
      case STRING -> throw new IllegalStateException("Strings are never encoded");
    };
  }

  private long unsigned(long value) {
    if (value >>> (tensor.dtype().bytes * Byte.SIZE) != 0) {
      throw ValueEncoder.outOfRange(value, tensor.dtype());
    }
    return value;
  }

  private byte[] deflated() {
    ByteArrayOutputStream packed = new ByteArrayOutputStream();
    try (OutputStream out = new DeflaterOutputStream(packed)) {
      plain.writeTo(out);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return packed.toByteArray();
  }
}

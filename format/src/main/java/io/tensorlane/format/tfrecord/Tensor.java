package io.tensorlane.format.tfrecord;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.stream.Stream;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;

/**
 * Values inside some levels of lists, laid out in an Example as TensorFlow Datasets does it.
 *
 * <p>With one sequence or none, the values are one list, so all lists of a level have one length.
 * With more, the sequences are ragged, and their lengths are features of their own.
 *
 * @param sequences the length of each sequence around the tensor, or {@link #ANY}
 * @param shape the tensor's own
 */
public record Tensor(
    String name,
    ValueType type,
    List<Integer> sequences,
    List<Integer> shape,
    Encoding encoding,
    Dtype dtype) {
  public static final int ANY = -1;
  public static final String FLAT_VALUES = "/ragged_flat_values";
  public static final String ROW_LENGTHS = "/ragged_row_lengths_";

  /** An encoded tensor is one byte string of little-endian values. */
  public enum Encoding {
    NONE,
    BYTES,
    ZLIB
  }

  static Tensor ragged(String name, ValueType type, int depth) {
    return new Tensor(
        name, type, Collections.nCopies(depth, ANY), List.of(), Encoding.NONE, Dtype.holding(type));
  }

  public Tensor named(String other) {
    return new Tensor(other, type, sequences, shape, encoding, dtype);
  }

  public Tensor holding(ValueType other) {
    return new Tensor(name, other, sequences, shape, encoding, dtype);
  }

  public boolean isRagged() {
    return sequences.size() > 1;
  }

  public boolean isEncoded() {
    return encoding != Encoding.NONE;
  }

  /** The length of each level, the outermost first. */
  public List<Integer> dimensions() {
    return Stream.concat(sequences.stream(), shape.stream()).toList();
  }

  /** Whether the lengths follow from the number of values, where they are not stored. */
  public boolean isDetermined() {
    return isEncoded()
        || (isRagged() ? !shape.contains(ANY) : Collections.frequency(dimensions(), ANY) <= 1);
  }

  /** Of an encoded one: its byte strings, and their shapes if those do not follow from the size. */
  public List<Tensor> encodedParts() {
    Tensor bytes =
        new Tensor(name, ValueType.BINARY, sequences, List.of(), Encoding.NONE, Dtype.STRING);
    return Collections.frequency(shape, ANY) <= 1
        ? List.of(bytes)
        : List.of(
            bytes.named(name + "/value"),
            new Tensor(
                name + "/shape",
                ValueType.LONG,
                sequences,
                List.of(shape.size()),
                Encoding.NONE,
                Dtype.INT32));
  }

  /** The values, and then the lengths of each ragged level. */
  public List<Layout.Leaf> features() {
    if (isEncoded()) {
      return encodedParts().stream().flatMap(part -> part.features().stream()).toList();
    }
    List<Layout.Leaf> features = new ArrayList<>();
    features.add(new Layout.Values(isRagged() ? name + FLAT_VALUES : name, type));
    for (int level = 1; level < sequences.size(); level++) {
      features.add(new Layout.Values(name + ROW_LENGTHS + (level - 1), ValueType.LONG));
    }
    return features;
  }

  public DataType sparkType() {
    DataType nested = type.sparkType();
    for (int level = 0; level < sequences.size() + shape.size(); level++) {
      nested = DataTypes.createArrayType(nested);
    }
    return nested;
  }
}

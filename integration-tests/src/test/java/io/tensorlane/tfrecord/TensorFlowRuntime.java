package io.tensorlane.tfrecord;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.LongStream;
import org.tensorflow.EagerSession;
import org.tensorflow.Operand;
import org.tensorflow.ndarray.NdArray;
import org.tensorflow.ndarray.NdArrays;
import org.tensorflow.ndarray.Shape;
import org.tensorflow.op.Ops;
import org.tensorflow.op.data.DatasetToSingleElement;
import org.tensorflow.types.TString;
import org.tensorflow.types.family.TType;

/** TensorFlow's native reader and writer of TFRecord files. */
final class TensorFlowRuntime implements AutoCloseable {
  private static final List<Class<? extends TType>> STRINGS = List.of(TString.class);

  private final EagerSession session = EagerSession.create();
  final Ops tf = Ops.create(session);

  /** All records of a file that has some. The compression is "", GZIP, ZLIB or SNAPPY. */
  @SuppressWarnings("unchecked")
  Operand<TString> read(Path file, String compression) {
    var records =
        tf.data.tfRecordDataset(
            tf.constant(file.toString()),
            tf.constant(compression),
            tf.constant(0L),
            tf.constant(0L));
    List<Shape> batchShape = List.of(Shape.of(-1));
    var batch =
        tf.data.batchDataset(
            records, tf.constant(100_000L), tf.constant(false), STRINGS, batchShape);
    DatasetToSingleElement single = tf.data.datasetToSingleElement(batch, STRINGS, batchShape);
    return (Operand<TString>) single.components().get(0);
  }

  List<byte[]> readBytes(Path file, String compression) {
    TString records = read(file, compression).asTensor();
    return LongStream.range(0, records.size())
        .mapToObj(i -> records.asBytes().getObject(i))
        .toList();
  }

  void write(Path file, String compression, List<byte[]> records) {
    TString tensor =
        TString.tensorOfBytes(NdArrays.vectorOfObjects(records.toArray(byte[][]::new)));
    var dataset =
        tf.data.tensorSliceDataset(List.of(tf.constantOf(tensor)), List.of(Shape.scalar()));
    tf.data.datasetToTfRecord(dataset, tf.constant(file.toString()), tf.constant(compression));
  }

  /** A tensor's values in row-major order. */
  static List<Object> values(Operand<?> operand) {
    List<Object> values = new ArrayList<>();
    ((NdArray<?>) operand.asTensor()).scalars().forEach(scalar -> values.add(scalar.getObject()));
    return values;
  }

  Operand<TString> names(String... names) {
    NdArray<String> array = NdArrays.ofObjects(String.class, Shape.of(names.length));
    for (int i = 0; i < names.length; i++) {
      array.setObject(names[i], i);
    }
    return tf.constant(array);
  }

  @Override
  public void close() {
    session.close();
  }
}

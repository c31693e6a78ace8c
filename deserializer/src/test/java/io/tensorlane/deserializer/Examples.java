package io.tensorlane.deserializer;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import com.google.protobuf.ByteString;
import java.util.List;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.tensorflow.proto.BytesList;
import org.tensorflow.proto.Feature;
import org.tensorflow.proto.FeatureList;
import org.tensorflow.proto.FloatList;
import org.tensorflow.proto.Int64List;
import org.tensorflow.proto.SequenceExample;

/** Builds records with TensorFlow's generated classes. */
public final class Examples {
  public static final Feature UNSET = Feature.getDefaultInstance();

  private Examples() {}

  public static Feature ints(long... values) {
    return Feature.newBuilder()
        .setInt64List(Int64List.newBuilder().addAllValue(LongStream.of(values).boxed().toList()))
        .build();
  }

  public static Feature floats(Float... values) {
    return Feature.newBuilder()
        .setFloatList(FloatList.newBuilder().addAllValue(List.of(values)))
        .build();
  }

  /** Each character stands for one byte. */
  public static Feature bytes(String... values) {
    BytesList.Builder list = BytesList.newBuilder();
    Stream.of(values).forEach(value -> list.addValue(ByteString.copyFrom(value, ISO_8859_1)));
    return Feature.newBuilder().setBytesList(list).build();
  }

  public static FeatureList steps(Feature... steps) {
    return FeatureList.newBuilder().addAllFeature(List.of(steps)).build();
  }

  /** Takes names, each followed by its Feature or FeatureList. */
  public static byte[] record(Object... namesAndValues) {
    SequenceExample.Builder record = SequenceExample.newBuilder();
    for (int i = 0; i < namesAndValues.length; i += 2) {
      String name = (String) namesAndValues[i];
      if (namesAndValues[i + 1] instanceof Feature feature) {
        record.getContextBuilder().putFeature(name, feature);
      } else {
        record.getFeatureListsBuilder().putFeatureList(name, (FeatureList) namesAndValues[i + 1]);
      }
    }
    return record.build().toByteArray();
  }
}

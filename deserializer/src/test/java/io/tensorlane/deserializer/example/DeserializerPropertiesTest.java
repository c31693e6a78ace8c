package io.tensorlane.deserializer.example;

import static io.tensorlane.deserializer.example.ProtobufOracle.SCHEMA;
import static io.tensorlane.deserializer.example.ProtobufOracle.SPARK_WRITER;
import static io.tensorlane.deserializer.example.ProtobufOracle.deserializer;
import static io.tensorlane.deserializer.example.ProtobufOracle.parse;
import static io.tensorlane.deserializer.example.ProtobufOracle.rowOf;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.tensorlane.deserializer.wire.RecordValidator;
import io.tensorlane.format.tfrecord.RecordType;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.sql.types.DataType;

/** The deserializer against TensorFlow's generated classes and Spark's own row writer. */
class DeserializerPropertiesTest {

  @Property(tries = 1500, seed = "20261225")
  void givesTheRowThatTensorFlowParses(@ForAll long seed) throws IOException {
    ExampleDeserializer deserializer = deserializer(IntStream.range(0, SCHEMA.length()).toArray());
    for (int i = 0; i < 3; i++) {
      byte[] record = new WireVariants(seed + i).record();
      byte[] amidNoise = new byte[record.length + 40];
      new Random(seed).nextBytes(amidNoise);
      System.arraycopy(record, 0, amidNoise, 20, record.length);
      byte[] expected = SPARK_WRITER.apply(rowOf(parse(record))).getBytes();

      assertThat(deserializer.deserialize(record, 0, record.length).getBytes()).isEqualTo(expected);
      assertThat(deserializer.deserialize(amidNoise, 20, record.length).getBytes())
          .isEqualTo(expected);
    }
  }

  @Property(tries = 500, seed = "7")
  void aColumnIsTheSameWhateverElseIsSelected(@ForAll long seed) throws IOException {
    byte[] record = new WireVariants(seed).record();
    int column = Math.floorMod(seed, SCHEMA.length());

    assertThat(deserializer(column).deserialize(record, 0, record.length))
        .isEqualTo(ProtobufOracle.columnOf(parse(record), column));
  }

  /** The share that passes decides how a record is scanned. */
  @Property(tries = 50, seed = "17")
  void aFilterSeesItsColumnAndGivesWholeRows(@ForAll long seed) throws IOException {
    Random random = new Random(seed);
    int column = random.nextInt(SCHEMA.length());
    double share = random.nextDouble();
    boolean[] passes = new boolean[1];
    List<UnsafeRow> tested = new ArrayList<>();
    RecordSelector selector =
        deserializer(IntStream.range(0, SCHEMA.length()).toArray())
            .where(new int[] {column}, row -> tested.add(row) && passes[0]);
    for (int i = 0; i < 20; i++) {
      byte[] record = new WireVariants(seed + i).record();
      passes[0] = random.nextDouble() < share;

      assertThat(selector.deserialize(record, 0, record.length))
          .isEqualTo(passes[0] ? SPARK_WRITER.apply(rowOf(parse(record))) : null);
      assertThat(tested)
          .hasSize(i + 1)
          .last()
          .isEqualTo(ProtobufOracle.columnOf(parse(record), column));
    }
  }

  @Property(tries = 50, seed = "19")
  void aColumnThatIsReadTwiceIsTheSameBothTimes(@ForAll long seed) {
    int column = Math.floorMod(seed, SCHEMA.length());
    int other = (column + 1) % SCHEMA.length();
    byte[] record = new WireVariants(seed).record();
    UnsafeRow once = deserializer(new int[] {column, other}).deserialize(record, 0, record.length);
    UnsafeRow twice =
        deserializer(new int[] {column, column, other}).deserialize(record, 0, record.length);

    DataType type = SCHEMA.fields()[column].dataType();
    assertThat(twice.get(0, type)).isEqualTo(once.get(0, type));
    assertThat(twice.get(1, type)).isEqualTo(once.get(0, type));
  }

  @Property(tries = 20_000, seed = "11")
  void aMutatedRecordGivesProtobufsValuesOrATypedError(@ForAll long seed) {
    ProtobufOracle.assertSameValuesOrTypedError(
        mutate(new WireVariants(seed).record(), new Random(seed)));
  }

  @Property(tries = 500, seed = "13")
  void theValidatorAcceptsEveryLegalEncoding(@ForAll long seed) {
    byte[] record = new WireVariants(seed).record();
    byte[] padded = Arrays.copyOf(record, record.length + 8);
    assertThat(
            catchThrowable(
                () ->
                    new RecordValidator(RecordType.SEQUENCE_EXAMPLE)
                        .check(padded, 0, record.length)))
        .isNull();
  }

  private static byte[] mutate(byte[] record, Random random) {
    if (record.length == 0 || random.nextInt(10) == 0) {
      return Arrays.copyOf(record, random.nextInt(record.length + 1));
    }
    record[random.nextInt(record.length)] ^=
        (byte) (random.nextBoolean() ? 1 << random.nextInt(8) : random.nextInt());
    return record;
  }
}

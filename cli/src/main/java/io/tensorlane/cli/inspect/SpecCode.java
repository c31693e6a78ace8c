package io.tensorlane.cli.inspect;

import io.tensorlane.format.tfrecord.FeatureKind;
import java.util.List;
import java.util.stream.Collectors;

/** Spells a feature spec in Python. */
final class SpecCode {
  private final StringBuilder features = new StringBuilder();
  private final StringBuilder featureLists = new StringBuilder();

  static String scalar(FeatureKind kind, boolean mayBeAbsent) {
    return "FixedLenFeature([], %s%s)"
        .formatted(dtype(kind), mayBeAbsent ? ", default_value=" + zero(kind) : "");
  }

  static String fixedList(FeatureKind kind, int length, boolean mayBeAbsent) {
    return "FixedLenFeature([%s], %s%s)"
        .formatted(
            length,
            dtype(kind),
            mayBeAbsent ? ", default_value=[%s] * %s".formatted(zero(kind), length) : "");
  }

  static String fixedSteps(FeatureKind kind, int length) {
    return "FixedLenSequenceFeature([%s], %s)".formatted(length, dtype(kind));
  }

  static String ragged(FeatureKind kind) {
    return "RaggedFeature(%s)".formatted(dtype(kind));
  }

  static String nested(FeatureKind kind, String values, List<String> rowLengths) {
    return "RaggedFeature(%s, value_key=%s, partitions=[%s])"
        .formatted(
            dtype(kind),
            literal(values),
            rowLengths.stream()
                .map(name -> "tf.io.RaggedFeature.RowLengths(%s)".formatted(literal(name)))
                .collect(Collectors.joining(", ")));
  }

  void addFeature(String name, String spec) {
    features.append(entry(name, spec));
  }

  void addFeatureList(String name, String spec) {
    featureLists.append(entry(name, spec));
  }

  @Override
  public String toString() {
    String head = "import tensorflow as tf\n\nfeature_spec = {\n" + features + "}\n";
    if (featureLists.isEmpty()) {
      return head
          + """


          def parse(records: tf.Tensor) -> dict:
              return tf.io.parse_example(records, feature_spec)
          """;
    }
    return head
        + "\nsequence_spec = {\n"
        + featureLists
        + """
        }


        def parse(records: tf.Tensor) -> tuple[dict, dict]:
            context, sequences, _ = tf.io.parse_sequence_example(records, feature_spec, sequence_spec)
            return context, sequences
        """;
  }

  private static String entry(String name, String spec) {
    return "    %s: tf.io.%s,\n".formatted(literal(name), spec);
  }

  /** In ASCII, so that no name can end the literal or the line, in any encoding. */
  private static String literal(String text) {
    return text.codePoints()
        .mapToObj(SpecCode::escaped)
        .collect(Collectors.joining("", "\"", "\""));
  }

  private static String escaped(int character) {
    if (character == '"' || character == '\\') {
      return "\\" + (char) character;
    } else if (character >= ' ' && character <= '~') {
      return Character.toString(character);
    }
    return character <= 0xffff
        ? "\\" + "u%04x".formatted(character)
        : "\\U%08x".formatted(character);
  }

  private static String dtype(FeatureKind kind) {
    return switch (kind) {
      case INT64 -> "tf.int64";
      case FLOAT -> "tf.float32";
      case BYTES -> "tf.string";
    };
  }

  private static String zero(FeatureKind kind) {
    return switch (kind) {
      case INT64 -> "0";
      case FLOAT -> "0.0";
      case BYTES -> "b\"\"";
    };
  }
}

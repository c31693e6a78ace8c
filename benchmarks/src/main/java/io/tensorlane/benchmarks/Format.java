package io.tensorlane.benchmarks;

import java.util.List;
import java.util.Locale;

/** Tensorlane's two formats. */
enum Format {
  TFRECORD,
  LANCE;

  static Format named(String name) {
    return valueOf(name.toUpperCase(Locale.ROOT));
  }

  Contestant ours(String jar) {
    return new Contestant(
        this == LANCE ? "Tensorlane Lance" : "Tensorlane TFRecord", toString(), List.of(jar));
  }

  Contestant baseline() {
    return this == LANCE
        ? new Contestant("Lance SDK", LanceSdkBaseline.class.getName(), List.of())
        : new Contestant("protobuf classes", ProtobufBaseline.class.getName(), List.of());
  }

  /** Whether a Spark format name, or a baseline's class name, stands for this format. */
  boolean isProvidedBy(String name) {
    return name.toLowerCase(Locale.ROOT)
        .matches(this == LANCE ? ".*lance.*" : ".*(tfrecord|protobuf).*");
  }

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }
}

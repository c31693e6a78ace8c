package io.tensorlane.cli.source;

import io.tensorlane.api.DataFormat;

/** Names each format in a way that an older connector on the cluster cannot also claim. */
public final class Providers {
  private Providers() {}

  public static String of(DataFormat format) {
    return switch (format) {
      case TFRECORD -> "io.tensorlane.connector.tfrecord.TfRecordSource";
      case LANCE -> "io.tensorlane.connector.lance.LanceSource";
      case PARQUET, JSON, CSV, FILES -> format.shortName();
    };
  }
}

package io.tensorlane.connector.lance.sdk;

import org.lance.fragment.DataFile;

final class DataFileCheck {
  private DataFileCheck() {}

  static void run(TableLocation table, DataFile file) {}
}

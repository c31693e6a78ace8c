package io.tensorlane.connector.tfrecord;

/** {@code format("tfrecords")}, the name that spark-tensorflow-connector used. */
public final class TfRecordsAlias extends TfRecordSource {

  public TfRecordsAlias() {}

  @Override
  public String shortName() {
    return "tfrecords";
  }
}

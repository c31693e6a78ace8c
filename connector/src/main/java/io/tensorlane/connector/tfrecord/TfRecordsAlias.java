package io.tensorlane.connector.tfrecord;

/** {@code format("tfrecords")}, the name that spark-tensorflow-connector used. */
public final class TfRecordsAlias extends TfRecordSource {

  static final String ALIAS = "tfrecords";

  public TfRecordsAlias() {}

  @Override
  public String shortName() {
    return ALIAS;
  }
}

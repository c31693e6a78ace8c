package io.tensorlane.format.tfrecord;

/** What a record's data is. */
public enum RecordType {
  EXAMPLE("Example"),
  SEQUENCE_EXAMPLE("SequenceExample"),
  BYTE_ARRAY("ByteArray");

  private final String optionValue;

  RecordType(String optionValue) {
    this.optionValue = optionValue;
  }

  @Override
  public String toString() {
    return optionValue;
  }
}

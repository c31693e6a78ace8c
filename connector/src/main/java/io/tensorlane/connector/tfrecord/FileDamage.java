package io.tensorlane.connector.tfrecord;

import io.tensorlane.api.FileCheck;
import io.tensorlane.deserializer.framing.DropListener;
import io.tensorlane.format.DataException;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;

/** Collects the faults of one file. */
final class FileDamage implements FileCheck, DropListener, Serializable {
  private static final long serialVersionUID = 1L;
  private static final int MAX_FAULTS = 5;

  private final String path;
  private final ArrayList<String> firstFaults = new ArrayList<>();
  private long soundRecords;
  private long faultCount;

  FileDamage(String path) {
    this.path = path;
  }

  void countSoundRecord() {
    soundRecords++;
  }

  @Override
  public void dropped(DataException fault) {
    if (faultCount++ < MAX_FAULTS) {
      firstFaults.add(fault.getMessage());
    }
  }

  @Override
  public String path() {
    return path;
  }

  @Override
  public long soundRecords() {
    return soundRecords;
  }

  @Override
  public long faultCount() {
    return faultCount;
  }

  @Override
  public List<String> firstFaults() {
    return List.copyOf(firstFaults);
  }
}

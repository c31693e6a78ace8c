package io.tensorlane.api;

import java.util.List;

/** What a check found in one file. Only Tensorlane implements it. */
public interface FileCheck {
  String path();

  long soundRecords();

  /** The number of damaged places. Neighbouring damaged records may count as one. */
  long faultCount();

  /** The first few faults, each with the file, the byte offset and the cause. */
  List<String> firstFaults();
}

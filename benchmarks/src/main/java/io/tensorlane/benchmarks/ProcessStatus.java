package io.tensorlane.benchmarks;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Asks Linux about a process. Each answer is NaN off Linux, and once the process has ended. */
final class ProcessStatus {
  private ProcessStatus() {}

  /** The most memory that it has held. */
  static double peakBytes(long pid) {
    return field(pid, "status", "VmHWM") * 1024;
  }

  static double residentBytes(long pid) {
    return field(pid, "status", "VmRSS") * 1024;
  }

  /** What it has read from files and sockets, the page cache included. */
  static double bytesRead(long pid) {
    return field(pid, "io", "rchar");
  }

  /** Native ones too. */
  static double threads(long pid) {
    return field(pid, "status", "Threads");
  }

  private static double field(long pid, String file, String name) {
    try {
      Matcher field =
          Pattern.compile(name + ":\\s+(\\d+)")
              .matcher(Files.readString(Path.of("/proc/" + pid + "/" + file)));
      return field.find() ? Double.parseDouble(field.group(1)) : Double.NaN;
    } catch (IOException unknown) {
      return Double.NaN;
    }
  }
}

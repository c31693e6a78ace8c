package io.tensorlane.benchmarks;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Asks Linux about a process's memory. */
final class ProcessMemory {
  private static final Pattern PEAK = Pattern.compile("VmHWM:\\s+(\\d+) kB");

  private ProcessMemory() {}

  /** The most that it has held. NaN off Linux, and once it has ended. */
  static double peakBytes(long pid) {
    try {
      Matcher peak = PEAK.matcher(Files.readString(Path.of("/proc/" + pid + "/status")));
      return peak.find() ? Double.parseDouble(peak.group(1)) * 1024 : Double.NaN;
    } catch (IOException unknown) {
      return Double.NaN;
    }
  }
}

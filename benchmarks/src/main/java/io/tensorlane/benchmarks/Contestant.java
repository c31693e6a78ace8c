package io.tensorlane.benchmarks;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A format to measure, with the jars that provide it. */
record Contestant(String name, String format, List<String> jars) {
  private static final Pattern PEER = Pattern.compile("([\\w.-]+)=([^:]+):(.+)");

  static final Contestant PARQUET = new Contestant("Parquet", "parquet", List.of());

  /** The floor for reads, which needs Tensorlane's jar to be planned alike. */
  static Contestant floor(String jar) {
    return new Contestant("Rows already built", BuiltRows.class.getName(), List.of(jar));
  }

  boolean isFloor() {
    return format.equals(BuiltRows.class.getName());
  }

  static Contestant parsePeer(String text) {
    Matcher peer = PEER.matcher(text);
    if (!peer.matches()) {
      throw new IllegalArgumentException("A peer is NAME=FORMAT:JAR[,JAR...]");
    }
    List<String> jars = List.of(peer.group(3).split(","));
    for (String jar : jars) {
      if (!Files.isRegularFile(Path.of(jar))) {
        throw new IllegalArgumentException("There is no jar at " + jar);
      }
    }
    return new Contestant(peer.group(1), peer.group(2), jars);
  }

  /** On Scala 2.13, spark-tfrecord reads a list in time that grows with its length squared. */
  boolean isQuadratic(Operation operation, Workload workload, String scalaVersion) {
    return name.equals("spark-tfrecord")
        && !scalaVersion.startsWith("2.12")
        && workload == Workload.TOKENS
        && (operation == Operation.READ || operation == Operation.FILTERED);
  }
}

package io.tensorlane.cli.inspect;

import io.tensorlane.api.DataFormat;
import io.tensorlane.api.FileCheck;
import io.tensorlane.api.LanceFiles;
import io.tensorlane.api.TfRecordFiles;
import io.tensorlane.cli.source.FolderLayout;
import io.tensorlane.cli.source.JsonCheck;
import io.tensorlane.cli.source.Source;
import io.tensorlane.cli.terminal.Console;
import io.tensorlane.cli.terminal.Failures;
import io.tensorlane.cli.terminal.Text;
import java.io.IOException;
import java.util.Iterator;
import java.util.List;
import java.util.Set;
import org.apache.hadoop.fs.RawLocalFileSystem;
import org.apache.spark.rdd.InputFileBlockHolder;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.internal.SQLConf;
import scala.Tuple2;

/** Reads all of a dataset, and lists what is damaged. */
public final class Verification {
  private static final String IGNORE_CORRUPT = "ignoreCorruptFiles";

  private Verification() {}

  /** Prints the outcome, and gives true if nothing is damaged. */
  public static boolean run(Source source, Console console) throws IOException {
    return switch (source.format()) {
      case TFRECORD -> checkRecords(source, console);
      case LANCE -> checkChecksums(source, console) && checkByScan(source, console);
      default -> checkByScan(source, console);
    };
  }

  /** Comes before the scan, since decoding damaged values can end the process. */
  private static boolean checkChecksums(Source source, Console console) throws IOException {
    LanceFiles.Check files =
        LanceFiles.check(source.spark(), source.path().forSpark(), source.options());
    files.faults().forEach(console::println);
    if (!files.faults().isEmpty()) {
      console.println(
          "%s: %s, %s. No row was read."
              .formatted(
                  source,
                  Text.count(files.soundFiles(), "sound file"),
                  Text.count(files.faults().size(), "fault")));
    }
    if (files.uncheckedFiles() > 0) {
      console.message(
          "%s: %s without a checksum, in which a changed value can go unseen."
              .formatted(source, Text.count(files.uncheckedFiles(), "file")));
    }
    return files.faults().isEmpty();
  }

  private static boolean checkRecords(Source source, Console console) throws IOException {
    List<FileCheck> files = TfRecordFiles.check(source.spark(), source.paths(), source.options());
    if (FolderLayout.of(source.path()).partitionings().isEmpty()) {
      console.println("%s: no files.".formatted(source));
      return false;
    }
    List<FileCheck> damaged = files.stream().filter(file -> file.faultCount() > 0).toList();
    for (FileCheck file : damaged) {
      file.firstFaults().forEach(console::println);
      if (file.faultCount() > file.firstFaults().size()) {
        console.println(
            "%s: %s."
                .formatted(
                    file.path(),
                    Text.count(file.faultCount() - file.firstFaults().size(), "more fault")));
      }
    }
    long records = files.stream().mapToLong(FileCheck::soundRecords).sum();
    console.println(
        damaged.isEmpty()
            ? "%s: %s, no damage.".formatted(source, Text.count(records, "record"))
            : "%s: %s, %s."
                .formatted(
                    source,
                    Text.count(records, "sound record"),
                    Text.count(damaged.size(), "damaged file")));
    if (records == 0 && !damaged.isEmpty() && !source.holdsRawRecords()) {
      console.message("If the records are not Examples, add --read-option recordType=ByteArray.");
    }
    return damaged.isEmpty();
  }

  private static boolean checkByScan(Source source, Console console) throws IOException {

    List<String> malformed = JsonCheck.faults(source);
    if (!malformed.isEmpty()) {
      malformed.forEach(console::println);
      console.println("%s: %s.".formatted(source, Text.count(malformed.size(), "fault")));
      return false;
    }
    // With one file or fragment in a task, a fault hides no other.
    long taskBytes = source.spark().sessionState().conf().filesMaxPartitionBytes();
    List<Tuple2<Long, String>> tasks =
        typed(source)
            .withSetting(SQLConf.FILES_OPEN_COST_IN_BYTES().key(), taskBytes)
            .withOption(IGNORE_CORRUPT, "false")
            .load()
            .queryExecution()
            .toRdd()
            .toJavaRDD()
            .mapPartitions(Verification::rowsAndFault)
            .collect();

    List<String> faults =
        tasks.stream()
            .map(Tuple2::_2)
            .filter(fault -> !fault.isEmpty())
            .distinct()
            .sorted()
            .toList();
    faults.forEach(console::println);
    String rows = Text.count(tasks.stream().mapToLong(Tuple2::_1).sum(), "readable row");
    console.println(
        "%s: %s, %s."
            .formatted(
                source,
                rows,
                faults.isEmpty() ? "no damage found" : Text.count(faults.size(), "fault")));
    return faults.isEmpty();
  }

  /** Inference skips damaged files, so that the scan can list them all. */
  private static Source typed(Source source) throws IOException {
    if (!Set.of(DataFormat.PARQUET, DataFormat.JSON).contains(source.format())
        || source.schema().isPresent()) {
      return source;
    }
    try {
      // Spark does not pass over a local file that contradicts its .crc file.
      return source.withSchema(
          source
              .withOption(IGNORE_CORRUPT, "true")
              .withOption("fs.file.impl", RawLocalFileSystem.class.getName())
              .withOption("fs.file.impl.disable.cache", "true")
              .load()
              .schema());
    } catch (Exception noSoundFile) {
      // Inferring again fails with the first file's fault.
      return source;
    }
  }

  private static Iterator<Tuple2<Long, String>> rowsAndFault(Iterator<InternalRow> rows) {
    long count = 0;
    String fault = "";
    try {
      for (; rows.hasNext(); count++) {
        rows.next();
      }
    } catch (Exception e) {
      // Each format has exceptions of its own for damage, and Scala declares none.
      String file = InputFileBlockHolder.getInputFilePath().toString();
      String cause = Failures.describe(e).orElse(e.toString());
      fault = cause.contains(file) ? cause : file + ": " + cause;
    }
    return List.of(new Tuple2<>(count, fault)).iterator();
  }
}

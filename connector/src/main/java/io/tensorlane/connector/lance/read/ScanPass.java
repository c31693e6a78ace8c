package io.tensorlane.connector.lance.read;

import static java.util.Objects.requireNonNull;

import io.tensorlane.deserializer.arrow.ArrowBatch;
import io.tensorlane.deserializer.arrow.ArrowData;
import io.tensorlane.format.DataException;
import io.tensorlane.lance.scan.BatchStream;
import io.tensorlane.lance.scan.Hits;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.spark.TaskContext;
import org.jspecify.annotations.Nullable;

/**
 * One reading of some columns of a task's rows, batch by batch, without the rows that fail a test.
 */
final class ScanPass implements AutoCloseable {
  final BatchStream stream;

  /** What a search has worked out for the rows. */
  final Hits scores;

  private final List<RowTest> tests;
  private final Projection projection;
  private final Map<String, BlobValues> blobs = new HashMap<>();
  private @Nullable ArrowData data;
  private Optional<int[]> kept = Optional.empty();

  /** The stream gives the fields of the projection and of the tests. */
  ScanPass(BatchStream stream, Projection projection, List<RowTest> tests, Hits scores) {
    this.stream = stream;
    this.scores = scores;
    this.projection = projection;
    this.tests = tests;
  }

  /** Moves to the next batch that has a row left. */
  boolean next() {
    do {
      Optional.ofNullable(TaskContext.get()).ifPresent(TaskContext::killTaskIfInterrupted);
      OptionalLong address = stream.next();
      if (address.isEmpty()) {
        return false;
      }
      data = ArrowData.at(address.getAsLong());
      kept = stream.wantedRows();
      blobs.values().forEach(this::load);
      if (!stream.isMeasured()) {
        stream.measure(averageRowBytes());
      }
      for (RowTest test : tests) {
        kept = test.apply(this).or(() -> kept);
      }
    } while (rows() == 0);
    return true;
  }

  int rows() {
    return kept.map(positions -> positions.length).orElse(requireNonNull(data).length());
  }

  /** Those of the rows that are left, in order. */
  IntStream positionsFrom(int first) {
    return kept.map(all -> Arrays.stream(all, Arrays.binarySearch(all, first), all.length))
        .orElseGet(() -> IntStream.range(first, requireNonNull(data).length()));
  }

  /** They follow the pass from batch to batch. */
  BlobValues blobsOf(String column) {
    return blobs.computeIfAbsent(column, absent -> load(new BlobValues(this, column)));
  }

  private BlobValues load(BlobValues values) {
    try {
      values.load(requireNonNull(data));
      return values;
    } catch (DataException e) {
      throw e.within(stream.place());
    }
  }

  void loadInto(ArrowBatch batch) {
    try {
      batch.load(requireNonNull(data));
      kept.ifPresent(batch::select);
    } catch (DataException e) {
      throw e.within(stream.place());
    }
  }

  /** Of the batch, as Spark's rows. */
  double averageRowBytes() {
    return Stream.concat(Stream.of(projection), tests.stream().map(RowTest::projection))
        .map(part -> new BoundBatch(part).load(this).rowBytes())
        .mapToDouble(rows -> LongStream.of(rows).average().orElse(0))
        .sum();
  }

  @Override
  public void close() {
    stream.close();
  }
}

package io.tensorlane.connector.lance.write;

import static java.util.Objects.requireNonNull;

import io.tensorlane.connector.interop.ScalaCollections;
import io.tensorlane.format.UnfitDataException;
import io.tensorlane.lance.partition.Partition;
import io.tensorlane.lance.partition.Partitioning;
import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import org.apache.spark.SparkEnv;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.BoundReference;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.UnsafeProjection;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.sql.execution.UnsafeExternalRowSorter;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.util.collection.unsafe.sort.PrefixComparators;
import org.apache.spark.util.collection.unsafe.sort.RecordComparator;
import org.jspecify.annotations.Nullable;

/**
 * Brings a task's rows together by partition, each in their order. Those of the first partition
 * need not wait, so a job that writes one day sorts nothing. The others go to Spark's sorter, which
 * spills.
 */
final class PartitionSorter implements AutoCloseable {
  /** More are taken for a mistake in the choice of the column. */
  static final int MAX_PARTITIONS = 100_000;

  /** A row's sort key is its partition's number, and then its own. */
  private static final int ROW_BITS = 44;

  interface Sink {
    void accept(Partition partition, InternalRow row) throws IOException;
  }

  private final Partitioning partitioning;
  private final PartitionFinder finder;
  private final StructType columns;
  private final Sink sink;
  private final Map<Partition, Integer> numbers = new LinkedHashMap<>();
  private @Nullable UnsafeProjection keyed;
  private @Nullable UnsafeExternalRowSorter sorter;
  private @Nullable Partition last;
  private int lastNumber;
  private long held;

  PartitionSorter(Partitioning partitioning, StructType columns, boolean caseSensitive, Sink sink) {
    this.partitioning = partitioning;
    this.finder = new PartitionFinder(partitioning, columns, caseSensitive);
    this.columns = columns;
    this.sink = sink;
  }

  @SuppressWarnings("ReferenceEquality") // The finder gives the same object for a run.
  void add(InternalRow row) throws IOException {
    Partition partition = finder.of(row);
    if (partition != last) {
      last = partition;
      lastNumber = numbers.computeIfAbsent(partition, absent -> numbers.size());
    }
    if (lastNumber == 0) {
      sink.accept(partition, row);
    } else if (lastNumber >= MAX_PARTITIONS) {
      throw new UnfitDataException(
          "One task has rows for more than %d partitions by %s. Partition by a column with fewer values."
              .formatted(MAX_PARTITIONS, partitioning));
    } else {
      hold(row, (long) lastNumber << ROW_BITS | held++);
    }
  }

  /** Passes on the rows that it holds. */
  void finish() throws IOException {
    if (sorter != null) {
      List<Partition> byNumber = List.copyOf(numbers.keySet());
      for (scala.collection.Iterator<InternalRow> rows = sorter.sort(); rows.hasNext(); ) {
        InternalRow row = rows.next();
        sink.accept(byNumber.get((int) (row.getLong(columns.size()) >>> ROW_BITS)), row);
      }
    }
  }

  Set<Partition> partitions() {
    return numbers.keySet();
  }

  @Override
  public void close() {
    if (sorter != null) {
      sorter.cleanupResources();
    }
  }

  private void hold(InternalRow row, long key) throws IOException {
    if (sorter == null) {
      List<Expression> values = new ArrayList<>();
      IntStream.range(0, columns.size())
          .forEach(i -> values.add(new BoundReference(i, columns.fields()[i].dataType(), true)));
      values.add(new Literal(0L, DataTypes.LongType));
      keyed = UnsafeProjection.create(ScalaCollections.toSeq(values));
      sorter =
          UnsafeExternalRowSorter.createWithRecordComparator(
              columns.add("key", DataTypes.LongType),
              NoTies::new,
              PrefixComparators.LONG,
              new Keys(columns.size()),
              SparkEnv.get().memoryManager().pageSizeBytes(),
              /* canUseRadixSort= */ true);
    }
    UnsafeRow copy = requireNonNull(keyed).apply(row);
    copy.setLong(columns.size(), key);
    sorter.insertRow(copy);
  }

  private static final class Keys extends UnsafeExternalRowSorter.PrefixComputer {
    private final Prefix prefix = new Prefix();
    private final int position;

    Keys(int position) {
      this.position = position;
    }

    @Override
    public Prefix computePrefix(InternalRow row) {
      prefix.value = row.getLong(position);
      return prefix;
    }
  }

  /** No two rows have the same key. */
  private static final class NoTies extends RecordComparator {
    @Override
    public int compare(
        Object left, long leftStart, int leftBytes, Object right, long rightStart, int rightBytes) {
      return 0;
    }
  }
}

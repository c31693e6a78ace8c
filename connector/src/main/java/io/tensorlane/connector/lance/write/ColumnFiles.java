package io.tensorlane.connector.lance.write;

import static java.util.Objects.requireNonNull;

import io.tensorlane.connector.lance.read.ReadTask;
import io.tensorlane.format.UsageException;
import io.tensorlane.lance.scan.Hits;
import io.tensorlane.lance.write.WrittenFragments;
import java.io.IOException;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.spark.api.java.function.FlatMapFunction;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.connector.read.PartitionReader;
import org.jspecify.annotations.Nullable;

/**
 * Writes one file for each fragment that is not skipped. The rows end in their address and are
 * sorted by it.
 *
 * @param stored reads the values, and then the address, of the rows that are not among those. Null
 *     for new columns, in which such rows get nulls.
 */
record ColumnFiles(
    LanceWriterFactory writers,
    Map<Integer, Long> physicalRows,
    @Nullable ReadTask stored,
    Set<Integer> skipped)
    implements FlatMapFunction<Iterator<InternalRow>, ColumnFiles.Written> {

  /** Not a record, which Kryo would refuse. */
  static final class Written implements Serializable {
    private static final long serialVersionUID = 1L;
    final int fragment;
    final WrittenFragments file;
    final long matchedRows;

    Written(int fragment, WrittenFragments file, long matchedRows) {
      this.fragment = fragment;
      this.file = file;
      this.matchedRows = matchedRows;
    }
  }

  /** Rows by ascending address. */
  private final class Cursor {
    private final Iterator<InternalRow> rows;
    @Nullable InternalRow row;

    Cursor(Iterator<InternalRow> rows) {
      this.rows = rows;
      advance();
    }

    void advance() {
      row = rows.hasNext() ? rows.next() : null;
    }

    boolean isAt(long address) {
      return row != null && address() == address;
    }

    long address() {
      if (requireNonNull(row).isNullAt(writers.columns().size())) {
        throw new UsageException("The DataFrame has a row whose _rowaddr is null.");
      }
      return row.getLong(writers.columns().size());
    }
  }

  @Override
  public Iterator<Written> call(Iterator<InternalRow> rows) throws IOException {
    List<Written> files = new ArrayList<>();
    try {
      for (Cursor given = new Cursor(rows); given.row != null; ) {
        int fragment = Hits.fragmentOf(given.address());
        if (skipped.contains(fragment)) {
          given.advance();
        } else if (stored == null || !physicalRows.containsKey(fragment)) {
          files.add(write(fragment, given, new Cursor(Collections.emptyIterator())));
        } else {
          try (PartitionReader<InternalRow> old = stored.of(fragment).open()) {
            files.add(write(fragment, given, new Cursor(ReadTask.iterator(old))));
          }
        }
      }
      return files.iterator();
    } catch (IOException | RuntimeException e) {
      files.forEach(written -> written.file.discard(writers.files().table()));
      throw e;
    }
  }

  private Written write(int fragment, Cursor given, Cursor old) throws IOException {
    long base = (long) fragment << Integer.SIZE;
    long end = base + physicalRows.getOrDefault(fragment, 0L);
    // A deleted row needs some value too.
    InternalRow filler =
        writers.files().schema().getFields().stream().allMatch(Field::isNullable)
            ? new GenericInternalRow(writers.columns().size())
            : requireNonNull(given.row).copy();
    long matched = 0;
    try (LanceDataWriter writer = writers.open()) {
      for (long address = base; address < end; address++) {
        boolean live = stored == null || old.isAt(address);
        matched += live && given.isAt(address) ? 1 : 0;
        writer.write(
            requireNonNull(given.isAt(address) ? given.row : old.isAt(address) ? old.row : filler));
        if (old.isAt(address)) {
          old.advance();
        }
        if (given.isAt(address)) {
          given.advance();
        }
        if (given.isAt(address)) {
          throw new UsageException(
              "The DataFrame has more than one row for the table's row at address %d. Each row or key may occur once."
                  .formatted(address));
        }
      }
      if (given.row != null && Hits.fragmentOf(given.address()) == fragment) {
        throw new UsageException(
            "The table has no row at the address %d.".formatted(given.address()));
      }
      return new Written(fragment, writer.finish(), matched);
    }
  }
}

package io.tensorlane.lance.scan;

import io.tensorlane.format.arrow.SparkSchemas;
import io.tensorlane.format.arrow.ValueBounds;
import io.tensorlane.lance.FieldPath;
import io.tensorlane.lance.datafile.ColumnSize;
import io.tensorlane.lance.snapshot.FragmentSize;
import io.tensorlane.lance.snapshot.Snapshot;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;

/**
 * Estimates how many bytes some columns take for each row. A manifest knows only the size of whole
 * files.
 */
public final class RowWidth {
  /** For a column of varying length in a table too old to record its files' sizes. */
  private static final int UNKNOWN_BYTES = 64;

  /** Most strings are names and ids, and most other values of varying length are larger. */
  private static final int STRINGS_TO_A_VALUE = 32;

  private final Parts wanted;
  private final Parts table;

  /** The bytes of the fields of fixed size, and the number of the others. */
  private record Parts(long fixedBytes, long strings, long others) {
    static Parts of(List<Field> fields) {
      return fields.stream().map(Parts::of).reduce(new Parts(0, 0, 0), Parts::plus);
    }

    static Parts of(Field field) {
      ArrowType type = field.getType();
      return switch (type.getTypeID()) {
        case Utf8, LargeUtf8 -> new Parts(0, 1, 0);
        case Binary, LargeBinary, List, LargeList, Map -> new Parts(0, 0, 1);
        case FixedSizeBinary -> new Parts(ValueBounds.of(type).fixedSize(), 0, 0);
        case Struct -> of(field.getChildren());
        case FixedSizeList -> {
          Parts item = of(field.getChildren());
          yield new Parts(item.fixedBytes * ValueBounds.of(type).fixedSize(), 0, item.varying());
        }
        default -> new Parts(SparkSchemas.typeOf(field).defaultSize(), 0, 0);
      };
    }

    Parts plus(Parts other) {
      return new Parts(
          fixedBytes + other.fixedBytes, strings + other.strings, others + other.others);
    }

    long varying() {
      return strings + others;
    }

    double weight() {
      return (double) strings / STRINGS_TO_A_VALUE + (double) others;
    }
  }

  RowWidth(List<Field> table, List<Field> wanted) {
    this.table = Parts.of(table);
    this.wanted = Parts.of(wanted);
  }

  public static RowWidth of(Snapshot table, Collection<FieldPath> fields) {
    return new RowWidth(table.fields(), FieldPath.select(table.fields(), fields));
  }

  /** Whether only reading some rows can tell their size. */
  boolean varies() {
    return wanted.varying() > 0;
  }

  double fixedBytes() {
    return (double) wanted.fixedBytes;
  }

  /** Any one field of varying length may take all the bytes that the fixed ones leave. */
  public double atMost(FragmentSize fragment) {
    return Math.max(1, fixedBytes() + (varies() ? varyingBytes(fragment) : 0));
  }

  /** For a fragment whose files' metadata is out of reach. */
  ColumnSize guess(FragmentSize fragment) {
    double rowBytes =
        fixedBytes() + (varies() ? varyingBytes(fragment) * wanted.weight() / table.weight() : 0);
    return new ColumnSize((long) (rowBytes * (double) fragment.physicalRows()), rowBytes);
  }

  /** The fixed fields that are not wanted are taken to compress to half. */
  private double varyingBytes(FragmentSize fragment) {
    double stored = (double) fragment.bytes() / (double) Math.max(1, fragment.physicalRows());
    return stored == 0
        ? (double) wanted.varying() * UNKNOWN_BYTES
        : Math.max(
            (double) wanted.varying() * Long.BYTES,
            stored - fixedBytes() - ((double) table.fixedBytes - fixedBytes()) / 2);
  }
}

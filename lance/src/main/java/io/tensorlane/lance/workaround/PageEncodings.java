package io.tensorlane.lance.workaround;

import io.tensorlane.format.arrow.FieldKeys;
import io.tensorlane.format.arrow.FileFields;
import io.tensorlane.format.arrow.LeafStatistics;
import io.tensorlane.lance.datafile.FormatVersion;
import io.tensorlane.lance.write.FileSpec;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.apache.arrow.vector.TypeLayout;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.FieldType;
import org.apache.arrow.vector.types.pojo.Schema;

/**
 * How each column of a file is laid out, where Lance's own choice would lose the values.
 *
 * <ul>
 *   <li>A <em>mini-block</em> holds up to 4,096 values with the null and empty lists among them. A
 *       long run of those overflows it: Lance aborts the process, or writes a page that it cannot
 *       read.
 *   <li>A <em>full-zip</em> page has no such limit, and Lance takes it for values of 256 bytes or
 *       more. But it can misread one whose list lies inside a struct: see {@link MisreadPages}.
 * </ul>
 */
public final class PageEncodings {
  /** Half a mini-block. The values take the rest. */
  private static final int GAP_BUDGET_BITS = 16 * 1024 * Byte.SIZE;

  /** Two values must fit in 8 KiB. */
  private static final int MAX_MINI_BLOCK_VALUE_BYTES = 3500;

  /**
   * Compressing short, unique strings saves a few bytes each, and doubles the time to write them.
   */
  private static final int MAX_ID_BYTES = 16;

  /** Lance takes one choice for all the fields of a column. */
  private enum Layout {
    ANY,
    MINIBLOCK,
    FULLZIP
  }

  /** An innermost field, by what lies above it. */
  private record Leaf(int column, int lists, int structs, boolean listInStruct) {
    Leaf inside(Field parent) {
      boolean struct = parent.getType() instanceof ArrowType.Struct;
      return struct
          ? new Leaf(column, lists, structs + 1, listInStruct)
          : new Leaf(column, lists + 1, structs, listInStruct || structs > 0);
    }

    int maxGaps() {
      int bits = bitLength(lists) + bitLength(1 + structs + 2 * lists);
      return GAP_BUDGET_BITS / bits - LeafStatistics.WINDOW_VALUES;
    }

    private static int bitLength(int value) {
      return Integer.SIZE - Integer.numberOfLeadingZeros(value);
    }
  }

  private final List<Leaf> leaves = new ArrayList<>();
  private final Layout[] layouts;
  private final Schema schema;

  /** Chooses for a file that starts with the batch that has these statistics. */
  public PageEncodings(FileSpec spec, List<LeafStatistics> batch) {
    Schema given = spec.schema();
    Schema plain = new Schema(FileFields.of(given.getFields()), given.getCustomMetadata());
    layouts = new Layout[plain.getFields().size()];
    List<Field> fields = new ArrayList<>();
    for (Field column : plain.getFields()) {
      int first = leaves.size();
      if (spec.format() != FormatVersion.V2_0) {
        addLeaves(column, new Leaf(fields.size(), 0, 0, false));
      }
      Layout layout =
          spec.anyLists() && leaves.stream().skip(first).anyMatch(leaf -> leaf.lists() > 0)
              ? Layout.FULLZIP
              : choose(first, batch);
      layouts[fields.size()] = layout;
      fields.add(
          marked(
              column,
              layout,
              leaves.stream().skip(first).anyMatch(Leaf::listInStruct),
              batch.subList(first, leaves.size()).iterator()));
    }
    schema = new Schema(fields, plain.getCustomMetadata());
  }

  /** If not, the batch must start a new file. */
  public boolean suit(List<LeafStatistics> batch) {
    return IntStream.range(0, leaves.size())
        .allMatch(
            leaf -> {
              Layout layout = layouts[leaves.get(leaf).column()];
              return layout == Layout.FULLZIP
                  || (batch.get(leaf).mostGaps() <= leaves.get(leaf).maxGaps()
                      && (layout == Layout.ANY || fitsMiniBlock(batch.get(leaf))));
            });
  }

  /**
   * The schema with the choices in its fields' metadata. It is the file's, and never the table's.
   */
  public Schema schema() {
    return schema;
  }

  private void addLeaves(Field field, Leaf above) {
    if (!isLeaf(field)) {
      field.getChildren().forEach(child -> addLeaves(child, above.inside(field)));
    } else {
      leaves.add(above);
    }
  }

  /** For the column whose leaves were added last. */
  private Layout choose(int firstLeaf, List<LeafStatistics> batch) {
    boolean listInStruct = leaves.stream().skip(firstLeaf).anyMatch(Leaf::listInStruct);
    // Sparse columns reach their limits at about the same row, and should not each start a file.
    double share = listInStruct ? 1 : 0.75;
    if (IntStream.range(firstLeaf, leaves.size())
        .anyMatch(leaf -> batch.get(leaf).mostGaps() > share * leaves.get(leaf).maxGaps())) {
      return Layout.FULLZIP;
    }
    return listInStruct
            && batch.subList(firstLeaf, leaves.size()).stream()
                .allMatch(PageEncodings::fitsMiniBlock)
        ? Layout.MINIBLOCK
        : Layout.ANY;
  }

  private static boolean fitsMiniBlock(LeafStatistics values) {
    return values.widestBytes() <= MAX_MINI_BLOCK_VALUE_BYTES;
  }

  private static boolean isLeaf(Field field) {
    return !field.getType().isComplex() || field.getType() instanceof ArrowType.FixedSizeList;
  }

  private static Field marked(
      Field field, Layout layout, boolean listInStruct, Iterator<LeafStatistics> statistics) {
    if (FieldKeys.isBlob(field) || field.getDictionary() != null) {
      // They have layouts of their own.
      for (int leaf = FileSpec.countLeaves(List.of(field));
          leaf > 0 && statistics.hasNext();
          leaf--) {
        statistics.next();
      }
      return field;
    }
    Map<String, String> metadata = new TreeMap<>(field.getMetadata());
    if (layout != Layout.ANY) {
      metadata.put("lance-encoding:structural-encoding", layout.name().toLowerCase(Locale.ROOT));
    }
    List<Field> children = field.getChildren();
    if (!isLeaf(field)) {
      children =
          children.stream().map(child -> marked(child, layout, listInStruct, statistics)).toList();
    } else if (statistics.hasNext()) {
      LeafStatistics values = statistics.next();
      // A dictionary is made of mini-blocks. And Lance builds one to learn that it does not pay.
      if (layout == Layout.FULLZIP || values.seemsUnique()) {
        metadata.put("lance-encoding:dict-size-ratio", "0.000000001");
      }
      if (values.seemsUnique()
          && (values.widestBytes() <= MAX_ID_BYTES || values.seemsCompressed())) {
        metadata.put("lance-encoding:compression", "none");
      } else if (listInStruct
          && TypeLayout.getTypeBufferCount(field.getType()) > 2
          && !fitsMiniBlock(values)) {
        // A repair can expand these, and not those of Lance's other choice, FSST.
        metadata.put("lance-encoding:compression", "zstd");
      }
    }
    return new Field(
        field.getName(),
        new FieldType(field.isNullable(), field.getType(), null, metadata),
        children);
  }
}

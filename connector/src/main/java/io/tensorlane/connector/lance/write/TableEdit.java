package io.tensorlane.connector.lance.write;

import io.tensorlane.connector.interop.ScalaCollections;
import io.tensorlane.connector.lance.options.LanceOptions;
import io.tensorlane.connector.lance.options.StorageOptions;
import io.tensorlane.connector.lance.read.GivenVersion;
import io.tensorlane.connector.lance.read.RowMetadata;
import io.tensorlane.format.UsageException;
import io.tensorlane.format.arrow.FieldKeys;
import io.tensorlane.format.arrow.Names;
import io.tensorlane.format.arrow.SparkSchemas;
import io.tensorlane.format.arrow.StoredTypes;
import io.tensorlane.lance.TableHandle;
import io.tensorlane.lance.commit.Alter;
import io.tensorlane.lance.commit.ReplaceColumns;
import io.tensorlane.lance.partition.Partitioning;
import io.tensorlane.lance.snapshot.Snapshot;
import io.tensorlane.lance.snapshot.TableLayout;
import io.tensorlane.lance.snapshot.TableProperties;
import io.tensorlane.lance.workaround.FieldIds;
import io.tensorlane.lance.write.RewriteCheck;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.Schema;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.trees.CurrentOrigin;
import org.apache.spark.sql.catalyst.util.QuotingUtils;
import org.apache.spark.sql.connector.catalog.TableCatalog;
import org.apache.spark.sql.connector.catalog.TableChange;
import org.apache.spark.sql.functions;
import org.apache.spark.sql.internal.SQLConf;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.Metadata;
import org.apache.spark.sql.types.MetadataBuilder;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/** Applies the changes of one ALTER TABLE to a table's columns and properties. */
public final class TableEdit {
  private final TableHandle table;
  private final TableLayout layout;
  private final List<Field> columns;
  private final Map<String, String> properties;
  private final boolean caseSensitive = SQLConf.get().caseSensitiveAnalysis();
  private final Set<String> setKeys = new HashSet<>();
  private final StructType model;

  /** The columns that have another type. */
  private final Set<String> retyped = new HashSet<>();

  private int nextId;

  private TableEdit(TableHandle table, TableLayout layout, StructType model) {
    this.model = model;
    this.table = table;
    this.layout = layout;
    this.columns = new ArrayList<>(layout.schema().getFields());
    this.properties = TableProperties.of(layout.schema());
    this.nextId = layout.nextFieldId();
  }

  /** All changes are one commit. */
  public static void run(TableHandle table, List<TableChange> changes) {
    run(table, changes, new StructType());
  }

  /** Leaves out the changes of columns that were made already, through the table's path. */
  public static void runUnlessDone(TableHandle table, List<TableChange> changes) {
    TableEdit now =
        new TableEdit(table, table.layout().orElseThrow(table::absent), new StructType());
    if (!changes.stream().allMatch(now::isDone)) {
      run(table, changes);
    }
  }

  /** A new column takes its metadata from the model's column of its name. */
  static void run(TableHandle table, List<TableChange> changes, StructType model) {
    Function<TableLayout, TableEdit> edited =
        layout -> {
          TableEdit edit = new TableEdit(table, layout, model);
          changes.forEach(edit::apply);
          return edit;
        };
    if (changes.stream().anyMatch(TableEdit::changesType)) {
      Snapshot scanned = table.latest();
      edited.apply(scanned.version().layout()).rewrite(scanned);
    } else {
      table.commit(new Alter(layout -> edited.apply(layout).result()));
    }
  }

  private static boolean changesType(TableChange change) {
    return change instanceof TableChange.UpdateColumnType
        || (change instanceof TableChange.AddColumn add && add.fieldNames().length > 1);
  }

  /**
   * Lance reads a file in the types that it was written with, so a changed column is written again.
   */
  private void rewrite(Snapshot scanned) {
    Schema schema = result();
    List<Field> fields =
        columns.stream().filter(column -> retyped.contains(column.getName())).toList();
    if (fields.isEmpty()) {
      return;
    }
    RewriteCheck.run(scanned.version(), retyped::contains);
    Stream<Column> values =
        fields.stream()
            .map(
                field ->
                    functions
                        .col(QuotingUtils.quoteIdentifier(field.getName()))
                        .cast(
                            TypeChanges.shapedLike(
                                scanned.columns().apply(field.getName()).dataType(),
                                SparkSchemas.typeOf(field)))
                        .as(field.getName()));
    Dataset<Row> rows =
        GivenVersion.read(SparkSession.active(), scanned)
            .select(
                Stream.concat(values, Stream.of(functions.col(RowMetadata._rowaddr.name())))
                    .toArray(Column[]::new));
    LanceWriterFactory writers =
        LanceWriterFactory.forFields(
            table, layout, rows.drop(RowMetadata._rowaddr.name()).schema(), fields);
    table.commit(
        new ReplaceColumns(
            scanned.version(), schema, ColumnJob.run(scanned, rows, writers, null).files()));
  }

  private void retype(String column, UnaryOperator<DataType> change) {
    int index = Names.require(columns, column, caseSensitive, table.toString());
    Field old = columns.get(index);
    StructField before = SparkSchemas.of(List.of(old)).fields()[0];
    DataType type = change.apply(before.dataType());
    if (type.equals(before.dataType())) {
      return;
    }
    requireUnpartitioned(old, "get another type");
    Metadata metadata =
        new MetadataBuilder()
            .withMetadata(before.metadata())
            .remove(FieldKeys.ELEMENT_TYPE)
            .build();
    Field changed =
        NewColumns.fields(
                List.of(new StructField(old.getName(), type, old.isNullable(), metadata)),
                layout.format(),
                caseSensitive)
            .get(0);
    columns.set(index, FieldIds.number(List.of(StoredTypes.keep(changed, old)), nextId).get(0));
    nextId = FieldIds.all(List.of(columns.get(index))).max().orElseThrow() + 1;
    properties.remove(old.getName() + "." + FieldKeys.ELEMENT_TYPE);
    retyped.add(old.getName());
  }

  private void requireUnpartitioned(Field column, String change) {
    if (!Partitioning.of(List.of(column)).isEmpty()) {
      throw new UsageException(
          "Column '%s' partitions %s, so it cannot %s. Use REPLACE TABLE."
              .formatted(column.getName(), table, change));
    }
  }

  private boolean isDone(TableChange change) {
    if (change instanceof TableChange.AddColumn add && add.fieldNames().length > 1) {
      return SparkSchemas.of(columns)
          .findNestedField(
              ScalaCollections.toSeq(List.of(add.fieldNames())),
              true,
              SQLConf.get().resolver(),
              CurrentOrigin.get())
          .isDefined();
    } else if (change instanceof TableChange.AddColumn add) {
      int index = find(add.fieldNames()[0]);
      return index >= 0
          && SparkSchemas.typeOf(columns.get(index))
              .catalogString()
              .equals(add.dataType().catalogString());
    } else if (change instanceof TableChange.RenameColumn rename) {
      return find(topLevel(rename.fieldNames())) < 0 && find(rename.newName()) >= 0;
    }
    return change instanceof TableChange.DeleteColumn drop && find(topLevel(drop.fieldNames())) < 0;
  }

  private int find(String name) {
    return Names.indexOf(Names.of(columns), name, caseSensitive);
  }

  private void apply(TableChange change) {
    if (change instanceof TableChange.SetProperty set) {
      if (set.property().equals(TableCatalog.PROP_LOCATION)) {
        throw new UsageException(
            "A Lance table's location cannot be set. Move its folder instead.");
      }
      properties.put(set.property(), set.value());
      setKeys.add(set.property());
    } else if (change instanceof TableChange.RemoveProperty remove) {
      properties.remove(remove.property());
    } else if (change instanceof TableChange.AddColumn add) {
      add(add);
    } else if (change instanceof TableChange.RenameColumn rename) {
      rename(indexOf(rename.fieldNames()), rename.newName());
    } else if (change instanceof TableChange.DeleteColumn drop) {
      Field dropped = columns.remove(indexOf(drop.fieldNames()));
      requireUnpartitioned(dropped, "be dropped");
      ColumnStorage.propertiesOf(dropped.getName()).forEach(properties::remove);
    } else if (change instanceof TableChange.UpdateColumnType widen) {
      retype(
          widen.fieldNames()[0],
          old -> TypeChanges.widen(old, widen.fieldNames(), widen.newDataType(), caseSensitive));
    } else if (change instanceof TableChange.UpdateColumnPosition move) {
      place(columns.remove(indexOf(move.fieldNames())), move.position());
    } else if (change instanceof TableChange.UpdateColumnComment comment) {
      int index = indexOf(comment.fieldNames());
      Map<String, String> metadata = new TreeMap<>(columns.get(index).getMetadata());
      metadata.put("comment", comment.newComment());
      replace(index, columns.get(index).getName(), metadata);
    } else {
      throw new UsageException(
          "ALTER TABLE cannot make this change (%s) to a Lance table. It can add, rename, drop, move, widen and comment on columns, and set properties."
              .formatted(change.getClass().getSimpleName()));
    }
  }

  private void add(TableChange.AddColumn add) {
    String name = String.join(".", add.fieldNames());
    if (add.fieldNames().length == 1
        && Names.indexOf(Names.of(layout.schema().getFields()), name, caseSensitive) >= 0) {
      throw new UsageException(
          "Column '%s' exists, and replacing it would erase its values. Add, rename or drop columns one by one."
              .formatted(name));
    } else if (!add.isNullable() || add.defaultValue() != null) {
      throw new UsageException(
          "Column '%s' is null in the rows that the table has, so it can be neither NOT NULL nor have a default. LanceTable.addColumns adds one with values."
              .formatted(name));
    }
    if (add.fieldNames().length > 1) {
      retype(add.fieldNames()[0], old -> TypeChanges.add(old, add, caseSensitive));
      return;
    }
    StructType column =
        add.comment() == null
            ? new StructType()
                .add(
                    name,
                    add.dataType(),
                    true,
                    model.getFieldIndex(name).isDefined()
                        ? model.apply(name).metadata()
                        : Metadata.empty())
            : new StructType().add(name, add.dataType(), true, add.comment());
    ColumnStorage storage = ColumnStorage.of(properties).only(List.of(name), caseSensitive);
    List<Field> added =
        NewColumns.forTable(
            new TableLayout(new Schema(columns), layout.format(), nextId),
            List.of(storage.applyTo(column, caseSensitive).fields()),
            caseSensitive);
    nextId = FieldIds.all(added).max().orElseThrow() + 1;
    place(added.get(0), add.position());
  }

  private void rename(int index, String name) {
    String old = columns.get(index).getName();
    for (String key : ColumnStorage.propertiesOf(old)) {
      Optional.ofNullable(properties.remove(key))
          .ifPresent(value -> properties.put(name + key.substring(old.length()), value));
    }
    replace(index, name, columns.get(index).getMetadata());
    NewColumns.requireName(
        name,
        Names.of(columns).stream()
                .filter(other -> Names.indexOf(List.of(name), other, caseSensitive) == 0)
                .count()
            > 1);
  }

  private void replace(int index, String name, Map<String, String> metadata) {
    columns.set(index, FieldKeys.renamed(columns.get(index), name, metadata));
  }

  private void place(Field column, TableChange.@Nullable ColumnPosition position) {
    columns.add(
        position == null
            ? columns.size()
            : position instanceof TableChange.After after
                ? indexOf(new String[] {after.column()}) + 1
                : 0,
        column);
  }

  private Schema result() {
    if (columns.isEmpty()) {
      throw new UsageException("A Lance table needs at least one column.");
    }
    Map<String, String> changed = new HashMap<>(properties);
    changed.entrySet().removeAll(TableProperties.of(layout.schema()).entrySet());
    LanceOptions.checkWriteValues(changed);
    // A renamed column takes its properties along, whether they were ever true or not.
    Map<String, String> asked = new HashMap<>(changed);
    asked.keySet().retainAll(setKeys);
    ColumnStorage.of(asked).requireSameAs(columns, table, caseSensitive);
    if (changed.containsKey(TableProperties.STABLE_ROW_IDS)) {
      throw new UsageException(
          "The property %s applies only when a table is created."
              .formatted(TableProperties.STABLE_ROW_IDS));
    }
    changed.keySet().stream()
        .filter(StorageOptions::isStorage)
        .findAny()
        .ifPresent(
            key -> {
              throw new UsageException(
                  "'%s' cannot be a property, which all readers of the table would see. Set it on the catalog."
                      .formatted(key));
            });
    return new Schema(
        columns, TableProperties.withProperties(layout.schema().getCustomMetadata(), properties));
  }

  private int indexOf(String[] path) {
    return Names.require(columns, topLevel(path), caseSensitive, table.toString());
  }

  private static String topLevel(String[] path) {
    if (path.length > 1) {
      throw new UsageException(
          "ALTER TABLE can only add and widen the fields inside a column of a Lance table, such as '%s'. Add a new column, and drop the old one."
              .formatted(String.join(".", path)));
    }
    return path[0];
  }
}

package io.tensorlane.connector.lance.write;

import io.tensorlane.connector.lance.options.LanceOptions;
import io.tensorlane.connector.lance.options.StorageOptions;
import io.tensorlane.format.UsageException;
import io.tensorlane.format.arrow.Names;
import io.tensorlane.format.arrow.SparkSchemas;
import io.tensorlane.lance.TableHandle;
import io.tensorlane.lance.commit.Alter;
import io.tensorlane.lance.snapshot.TableLayout;
import io.tensorlane.lance.snapshot.TableProperties;
import io.tensorlane.lance.workaround.FieldIds;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.FieldType;
import org.apache.arrow.vector.types.pojo.Schema;
import org.apache.spark.sql.connector.catalog.TableCatalog;
import org.apache.spark.sql.connector.catalog.TableChange;
import org.apache.spark.sql.internal.SQLConf;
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
  private int nextId;

  private TableEdit(TableHandle table, TableLayout layout) {
    this.table = table;
    this.layout = layout;
    this.columns = new ArrayList<>(layout.schema().getFields());
    this.properties = TableProperties.of(layout.schema());
    this.nextId = layout.nextFieldId();
  }

  /** All changes are one commit. */
  public static void run(TableHandle table, List<TableChange> changes) {
    run(table, changes, false);
  }

  /** Leaves out the changes of columns that were made already, through the table's path. */
  public static void runUnlessDone(TableHandle table, List<TableChange> changes) {
    run(table, changes, true);
  }

  private static void run(TableHandle table, List<TableChange> changes, boolean unlessDone) {
    table.commit(
        new Alter(
            layout -> {
              TableEdit edit = new TableEdit(table, layout);
              if (!(unlessDone && changes.stream().allMatch(edit::isDone))) {
                changes.forEach(edit::apply);
              }
              return edit.result();
            }));
  }

  private boolean isDone(TableChange change) {
    if (change instanceof TableChange.AddColumn add) {
      int index = find(topLevel(add.fieldNames()));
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
      ColumnStorage.propertiesOf(columns.remove(indexOf(drop.fieldNames())).getName())
          .forEach(properties::remove);
    } else if (change instanceof TableChange.UpdateColumnPosition move) {
      place(columns.remove(indexOf(move.fieldNames())), move.position());
    } else if (change instanceof TableChange.UpdateColumnComment comment) {
      int index = indexOf(comment.fieldNames());
      Map<String, String> metadata = new TreeMap<>(columns.get(index).getMetadata());
      metadata.put("comment", comment.newComment());
      replace(index, columns.get(index).getName(), metadata);
    } else {
      throw new UsageException(
          "ALTER TABLE cannot make this change (%s) to a Lance table. It can add, rename, drop, move and comment on columns, and set properties."
              .formatted(change.getClass().getSimpleName()));
    }
  }

  private void add(TableChange.AddColumn add) {
    String name = topLevel(add.fieldNames());
    if (Names.indexOf(Names.of(layout.schema().getFields()), name, caseSensitive) >= 0) {
      throw new UsageException(
          "Column '%s' exists, and replacing it would erase its values. Add, rename or drop columns one by one."
              .formatted(name));
    } else if (!add.isNullable() || add.defaultValue() != null) {
      throw new UsageException(
          "Column '%s' is null in the rows that the table has, so it can be neither NOT NULL nor have a default. LanceTable.addColumns adds one with values."
              .formatted(name));
    }
    StructType column =
        add.comment() == null
            ? new StructType().add(name, add.dataType())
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
    Field old = columns.get(index);
    columns.set(
        index,
        new Field(
            name,
            new FieldType(old.isNullable(), old.getType(), old.getDictionary(), metadata),
            old.getChildren()));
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
          "ALTER TABLE changes whole columns of a Lance table, and '%s' is a field inside one. Add a new column, and drop the old one."
              .formatted(String.join(".", path)));
    }
    return path[0];
  }
}

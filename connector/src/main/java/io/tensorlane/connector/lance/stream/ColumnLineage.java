package io.tensorlane.connector.lance.stream;

import io.tensorlane.lance.TableHandle;
import io.tensorlane.lance.TableVersion;
import io.tensorlane.lance.snapshot.Ref;
import io.tensorlane.lance.snapshot.Snapshot;
import io.tensorlane.lance.workaround.FieldIds;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.arrow.vector.types.pojo.Field;

/** Tells a column that was widened or overwritten from another column that has taken its name. */
final class ColumnLineage {
  private ColumnLineage() {}

  /** The names that both versions have, for different columns. */
  static Set<String> replaced(TableVersion earlier, TableVersion later) {
    Map<String, Integer> before = idsOf(earlier);
    Map<String, Integer> after = idsOf(later);
    return before.keySet().stream()
        .filter(name -> after.containsKey(name) && !after.get(name).equals(before.get(name)))
        .filter(name -> !lasts(name, earlier.table(), earlier.number(), later.number()))
        .collect(Collectors.toSet());
  }

  static Map<String, Integer> idsOf(TableVersion version) {
    return version.layout().schema().getFields().stream()
        .collect(Collectors.toMap(Field::getName, field -> FieldIds.of(field).orElse(-1)));
  }

  /** Halves the versions until it finds those at which the name got another field id. */
  private static boolean lasts(String name, TableHandle table, long first, long last) {
    Snapshot earlier = table.snapshot(new Ref.Numbered(first));
    Snapshot later = table.snapshot(new Ref.Numbered(last));
    Map<String, Integer> before = idsOf(earlier.version());
    Integer id = idsOf(later.version()).get(name);
    if (id == null || !before.containsKey(name)) {
      return false;
    } else if (id.equals(before.get(name))) {
      return true;
    } else if (last == first + 1) {
      // An overwrite numbers the fields anew. Without one, an id that was there has been renamed.
      return !before.containsValue(id) || !earlier.fragments().equals(later.fragments());
    }
    long middle = (first + last) / 2;
    return lasts(name, table, first, middle) && lasts(name, table, middle, last);
  }
}

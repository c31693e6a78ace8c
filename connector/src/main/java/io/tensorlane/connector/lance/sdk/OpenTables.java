package io.tensorlane.connector.lance.sdk;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** The tables that this JVM keeps open for its tasks to share: all in use, and a few idle ones. */
public final class OpenTables {
  private static final int MAX_IDLE = 4;

  /** The least recently used comes first. */
  private static final Map<TableVersion, SharedTable> TABLES = new LinkedHashMap<>(16, 0.75f, true);

  private OpenTables() {}

  /** The number of readers that hold a table. */
  public static synchronized int users() {
    return TABLES.values().stream().mapToInt(table -> table.users).sum();
  }

  public static synchronized int size() {
    return TABLES.size();
  }

  /** Does no I/O, so that a slow table holds up no other. */
  static synchronized SharedTable acquire(TableVersion version) {
    SharedTable table = TABLES.computeIfAbsent(version, SharedTable::new);
    table.users++;
    return table;
  }

  static synchronized void release(SharedTable table) {
    table.users--;
    List<SharedTable> idle = TABLES.values().stream().filter(open -> open.users == 0).toList();
    for (SharedTable evicted : idle.subList(0, Math.max(0, idle.size() - MAX_IDLE))) {
      TABLES.remove(evicted.version());
      evicted.close();
    }
  }
}

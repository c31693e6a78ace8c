package io.tensorlane.lance.catalog;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tensorlane.lance.TableHandle;
import java.net.URLDecoder;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Tables in namespaces. An id is the levels of a namespace, and for a table its name after them.
 */
public interface Catalog {
  /**
   * Where a new table is to be written.
   *
   * @param publish lists it, once it has a version
   * @param abandon leaves no trace of it, if the write has failed
   */
  record Reservation(TableHandle table, Runnable publish, Runnable abandon) {
    public static Reservation of(TableHandle table) {
      return new Reservation(table, () -> {}, () -> {});
    }
  }

  /** Whether a level of an id may be this text. */
  boolean isName(String text);

  /** Whether a new table or namespace may have this name. */
  default boolean isNewName(String text) {
    return isName(text);
  }

  /** Empty unless the table has a version. */
  Optional<TableHandle> find(List<String> table);

  Reservation reserve(List<String> table);

  /** Removes the table and its files. Gives false if there is none. */
  boolean drop(List<String> table);

  List<String> tables(List<String> namespace);

  /** The names that tables may have, found more cheaply than those that they do have. */
  List<String> candidates(List<String> namespace);

  List<String> namespaces(List<String> parent);

  /** A namespace's properties. Empty if there is none of this id. */
  Optional<Map<String, String>> describe(List<String> namespace);

  void createNamespace(List<String> namespace, Map<String, String> properties);

  /** For one without tables and namespaces. It drops the names that killed jobs have declared. */
  void dropNamespace(List<String> namespace);

  static List<String> inside(List<String> namespace, String name) {
    return Stream.concat(namespace.stream(), Stream.of(name)).toList();
  }

  /** The path in a location of Lance's, which spells a local one as a URL. */
  static String pathOf(String location) {
    return location.startsWith("file:")
        ? "file://"
            + URLDecoder.decode(location.replaceFirst("^file:(//)?", "").replace("+", "%2B"), UTF_8)
        : location;
  }
}

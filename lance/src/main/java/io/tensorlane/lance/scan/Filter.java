package io.tensorlane.lance.scan;

import java.io.Serializable;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A condition in Lance's SQL, and the columns that it reads. */
public record Filter(String sql, Set<String> columns, boolean usesIndexes) implements Serializable {
  public static final Filter NONE = new Filter("", Set.of(), false);

  /** It uses no index until it is told to. */
  public Filter and(Filter other) {
    if (isNone() || other.isNone()) {
      return isNone() ? other : this;
    }
    return new Filter(
        "(" + sql + ") AND (" + other.sql + ")",
        Stream.concat(columns.stream(), other.columns.stream()).collect(Collectors.toSet()),
        false);
  }

  public boolean isNone() {
    return sql.isEmpty();
  }
}

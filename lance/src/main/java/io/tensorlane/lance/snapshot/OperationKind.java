package io.tensorlane.lance.snapshot;

/** What made a version. The history of a table shows these names. */
public enum OperationKind {
  CREATE,
  APPEND,
  OVERWRITE,
  DELETE,
  UPDATE,
  RESTORE,
  OPTIMIZE,
  ALTER,
  INDEX,

  /** It changed neither rows, columns nor indexes. */
  METADATA,

  /** What would tell was removed, or a later Lance made it. */
  UNKNOWN;

  /** From Lance's name for an operation, and whether the table has more fragments after it. */
  public static OperationKind of(String operation, boolean grew) {
    return switch (operation) {
      case "Append" -> APPEND;
      case "Merge" -> grew ? APPEND : ALTER;
      case "Project" -> ALTER;
      case "Overwrite" -> OVERWRITE;
      case "Delete" -> DELETE;
      case "Update", "DataReplacement" -> UPDATE;
      case "Restore" -> RESTORE;
      case "Rewrite" -> OPTIMIZE;
      case "CreateIndex" -> INDEX;
      case "Clone" -> CREATE;
      case "ReserveFragments", "UpdateConfig", "UpdateMemWalState", "UpdateBases" -> METADATA;
      default -> UNKNOWN;
    };
  }

  /** Whether all rows of the version before are still there, as they were. */
  public boolean keepsRows() {
    return switch (this) {
      case CREATE, APPEND, OPTIMIZE, ALTER, INDEX, METADATA -> true;
      case OVERWRITE, DELETE, UPDATE, RESTORE, UNKNOWN -> false;
    };
  }
}

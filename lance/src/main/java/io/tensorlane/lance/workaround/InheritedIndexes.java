package io.tensorlane.lance.workaround;

import io.tensorlane.lance.OpenVersion;
import io.tensorlane.lance.TableHandle;
import io.tensorlane.lance.index.IndexFiles;
import io.tensorlane.lance.storage.TableFolder;
import java.util.List;
import java.util.function.UnaryOperator;
import org.lance.index.Index;

/**
 * A branch of a branch looks for every index in its parent's folder, also for one that the parent
 * has inherited.
 */
public final class InheritedIndexes {
  private InheritedIndexes() {}

  /** Before a branch is made of this version. */
  public static void copyInto(OpenVersion parent) {
    TableHandle table = parent.table();
    for (Index segment :
        table.isMain()
            ? List.<Index>of()
            : table.call("read the indexes of", parent.dataset()::getIndexes)) {
      TableFolder own = table.requireFolder("A branch cannot get the indexes of");
      TableHandle holder = IndexFiles.holderOf(table, segment.uuid());
      if (!holder.equals(table)) {
        table.run(
            "copy an index into",
            () ->
                IndexFiles.copy(
                    holder.folder().orElseThrow(),
                    segment.uuid(),
                    own,
                    segment.uuid(),
                    UnaryOperator.identity()));
      }
    }
  }
}

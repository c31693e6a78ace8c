package io.tensorlane.lance.commit;

import java.io.Serializable;
import java.util.HashMap;
import java.util.Map;
import org.roaringbitmap.RoaringBitmap;

/** A set of rows' addresses. Not a record, which Kryo would refuse. */
public final class DeletedRows implements Serializable {
  private static final long serialVersionUID = 1L;

  private final HashMap<Integer, RoaringBitmap> offsets = new HashMap<>();

  public DeletedRows() {}

  public void add(long address) {
    of((int) (address >>> Integer.SIZE)).add((int) address);
  }

  /** Gives this set. */
  public DeletedRows addAll(DeletedRows others) {
    others.offsets.forEach((fragment, rows) -> of(fragment).or(rows));
    return this;
  }

  public long count() {
    return offsets.values().stream().mapToLong(RoaringBitmap::getLongCardinality).sum();
  }

  Map<Integer, RoaringBitmap> byFragment() {
    return offsets;
  }

  private RoaringBitmap of(int fragment) {
    return offsets.computeIfAbsent(fragment, id -> new RoaringBitmap());
  }
}

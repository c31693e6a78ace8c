package io.tensorlane.lance.workaround;

import io.tensorlane.lance.scan.ScanSpec;
import java.io.IOException;

/**
 * Lance fails on a batch that spans two pages of a list of lists, none of them null or empty (Lance
 * issue 7538). The file is sound, and a row never spans pages. So a sequential scan goes on in
 * parts that shrink around a page's end. A filter cannot seek, and starts again row by row.
 */
public final class SpannedPages {
  private static final String SYMPTOM = "exceeds length of values";

  /** A scan of at most so many rows, after the skipped ones. */
  public record Part(int batchRows, long skipped, long most) {}

  private final int batchRows;
  private final boolean seeks;
  private Part part;
  private long delivered;

  /** The rows of the part so far, with the skipped ones. */
  private long reached;

  /** The scan may be cut by a condition beside its own filter. */
  public SpannedPages(ScanSpec scan, int batchRows, boolean cut) {
    seeks = scan.isSequential() && !cut;
    this.batchRows = batchRows;
    part = new Part(batchRows, 0, ScanSpec.NO_LIMIT);
  }

  public Part part() {
    return part;
  }

  /** Counts a batch. False if an earlier part gave its rows. */
  public boolean isNew(long rows) {
    reached += rows;
    boolean isNew = reached > delivered;
    delivered = Math.max(delivered, reached);
    return isNew;
  }

  /** Moves on after a part's end. One that was not filled is the last. */
  public boolean advance() {
    return reached - part.skipped() == part.most()
        && move((int) Math.min(batchRows, 2L * part.batchRows()));
  }

  /** Moves to a smaller part, unless the failure has another cause. */
  public boolean shrink(IOException failure) {
    return part.batchRows() > 1
        && String.valueOf(failure.getMessage()).contains(SYMPTOM)
        && move(seeks ? part.batchRows() / 2 : 1);
  }

  private boolean move(int rows) {
    part = seeks ? new Part(rows, delivered, rows) : new Part(rows, 0, ScanSpec.NO_LIMIT);
    reached = part.skipped();
    return true;
  }
}

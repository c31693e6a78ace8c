package io.tensorlane.lance.scan;

import io.tensorlane.lance.FieldPath;
import io.tensorlane.lance.OpenVersion;
import io.tensorlane.lance.TableHandle;
import io.tensorlane.lance.datafile.FragmentFiles;
import io.tensorlane.lance.jni.HelperThreads;
import io.tensorlane.lance.jni.MemoryBudget;
import io.tensorlane.lance.storage.LocalLocation;
import io.tensorlane.lance.workaround.FieldIds;
import io.tensorlane.lance.workaround.SchemaExport;
import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.arrow.vector.types.pojo.Field;
import org.lance.BlobFile;
import org.lance.Dataset;

/** Reads the values of a blob column by their rows' ids, or by their addresses if it says so. */
public record Blobs(OpenVersion version, String column) {
  /** The values that are read together, and the pieces of a larger one. */
  public static final int GROUP_BYTES = (int) (MemoryBudget.READ_BYTES / 3);

  /** Each value is a request of its own. */
  private static final int REMOTE_READERS = 8;

  private interface Reading<T> {
    T from(List<BlobFile> blobs) throws IOException;
  }

  /** Lance looks for a blob that a branch has inherited in the branch's own folder. */
  public boolean takesAddresses() {
    return !version.table().isMain() && Views.of(version).isPresent();
  }

  /** Whole values that are neither null nor empty, for which Lance would give nothing. */
  public List<byte[]> read(List<Long> rowIds) {
    int readers =
        version.table().location() instanceof LocalLocation
            ? 1
            : Math.min(REMOTE_READERS, rowIds.size());
    return open(
        rowIds,
        blobs -> {
          byte[][] values = new byte[blobs.size()][];
          AtomicInteger next = new AtomicInteger();
          Runnable reader =
              () -> {
                for (int i = next.getAndIncrement();
                    i < values.length;
                    i = next.getAndIncrement()) {
                  values[i] = version.table().call("read a blob of", blobs.get(i)::read);
                }
              };
          // All must have ended before the blobs are closed.
          CompletableFuture.allOf(
                  IntStream.range(0, readers)
                      .mapToObj(
                          i ->
                              CompletableFuture.runAsync(
                                  reader, i == readers - 1 ? Runnable::run : HelperThreads.READERS))
                      .toArray(CompletableFuture<?>[]::new))
              .join();
          return List.of(values);
        });
  }

  /** A value of this length, piece by piece, so that it is in memory once. */
  public void copy(long rowId, int length, byte[] out, int start) {
    open(
        List.of(rowId),
        blobs -> {
          for (long done = 0; done < length; done += GROUP_BYTES) {
            int wanted = (int) Math.min(GROUP_BYTES, length - done);
            copy(blobs.get(0).readRange(done, wanted), wanted, out, start + (int) done);
          }
          return true;
        });
  }

  /** Throws unless the bytes have the length that the scan gave. */
  public void copy(byte[] bytes, int length, byte[] out, int start) {
    if (bytes.length != length) {
      throw FragmentFiles.damaged(
              "a blob has %d bytes in place of %d".formatted(bytes.length, length))
          .inColumn(column)
          .within(version.version().toString());
    }
    System.arraycopy(bytes, 0, out, start, length);
  }

  /** For one that lies outside the table, and whose length the table does not know. */
  public long lengthOf(long rowId) {
    return open(List.of(rowId), blobs -> blobs.get(0).size());
  }

  private <T> T open(List<Long> rowIds, Reading<T> reading) {
    return version
        .table()
        .call(
            "read the blobs in column '%s' of".formatted(column),
            () -> {
              List<BlobFile> blobs = new ArrayList<>();
              try {
                if (takesAddresses()) {
                  rowIds.stream()
                      .collect(
                          Collectors.groupingBy(
                              Hits::fragmentOf, LinkedHashMap::new, Collectors.toList()))
                      .forEach(
                          (fragment, addresses) -> blobs.addAll(takeInHolder(fragment, addresses)));
                } else {
                  blobs.addAll(version.dataset().takeBlobs(rowIds, version.storedName(column)));
                }
                if (blobs.size() != rowIds.size()) {
                  throw new IOException(
                      "it gave %d in place of %d".formatted(blobs.size(), rowIds.size()));
                }
                return reading.from(blobs);
              } finally {
                for (BlobFile blob : blobs) {
                  blob.close();
                }
              }
            });
  }

  /** Through a view of the fragment, in the folder of the branch that has the column's file. */
  private List<BlobFile> takeInHolder(int fragment, List<Long> addresses) {
    Views views = Views.of(version).orElseThrow();
    List<Field> columns = List.of(version.schema().findField(column));
    Set<Integer> fields =
        FieldIds.all(FieldPath.select(SchemaExport.withIds(version), List.of(FieldPath.of(column))))
            .boxed()
            .collect(Collectors.toSet());
    TableHandle holder =
        CheckedFiles.of(version).of(fragment).stream()
            .filter(file -> IntStream.of(file.getFields()).anyMatch(fields::contains))
            .findAny()
            .flatMap(
                file ->
                    version.cached(
                        List.of(Blobs.class, file.getPath()),
                        () -> FragmentFiles.holderOf(version.table(), file)))
            .orElse(version.table());
    try (Dataset view =
        holder.open(
            holder.lastingAddress(),
            views.manifestOf(columns, List.of(fragment), /* withDeletedRows= */ true),
            version.viewCacheBytes(),
            Optional.empty())) {
      return view.takeBlobs(addresses, version.storedName(column));
    }
  }
}

package io.tensorlane.lance.write;

import io.tensorlane.lance.TableHandle;
import io.tensorlane.lance.datafile.CheckedFile;
import io.tensorlane.lance.storage.LocalLocation;
import io.tensorlane.lance.workaround.MisreadPages;
import io.tensorlane.lance.workaround.PageEncodings;
import java.io.File;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.stream.Stream;
import org.apache.arrow.memory.ArrowBuf;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.TypeLayout;
import org.apache.arrow.vector.ipc.message.ArrowFieldNode;
import org.apache.arrow.vector.ipc.message.ArrowRecordBatch;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.Schema;
import org.apache.hadoop.fs.FileUtil;
import org.jspecify.annotations.Nullable;
import org.lance.fragment.DataFile;

/**
 * A temporary local copy of those columns of a data file that Lance might misread. Only Lance can
 * reach a file on an object store, so this is checked in its place: the same batches give the same
 * pages.
 */
final class ShadowFile {
  private final List<Field> all;
  private final List<Field> copied;
  private final LocalLocation folder;
  private final FragmentWriter writer;

  private ShadowFile(FileSpec spec, PageEncodings encodings, BufferAllocator allocator) {
    all = encodings.schema().getFields();
    copied = all.stream().filter(MisreadPages::threatens).toList();
    folder = LocalLocation.temporary();
    Schema schema = new Schema(copied);
    writer =
        FragmentWriter.start(
            new FileSpec(
                new TableHandle(folder),
                schema,
                spec.format(),
                spec.maxRows(),
                FileSpec.NO_BYTE_LIMIT),
            schema,
            allocator);
  }

  /** Null if the file needs none. */
  static @Nullable ShadowFile start(
      FileSpec spec, PageEncodings encodings, BufferAllocator allocator) {
    return spec.table().folder().isEmpty()
            && encodings.schema().getFields().stream().anyMatch(MisreadPages::threatens)
        ? new ShadowFile(spec, encodings, allocator)
        : null;
  }

  /** Shares the buffers of the batch. */
  void write(ArrowRecordBatch batch) throws InterruptedException {
    Iterator<ArrowFieldNode> nodes = batch.getNodes().iterator();
    Iterator<ArrowBuf> buffers = batch.getBuffers().iterator();
    List<ArrowFieldNode> ownNodes = new ArrayList<>();
    List<ArrowBuf> ownBuffers = new ArrayList<>();
    for (Field column : all) {
      boolean own = MisreadPages.threatens(column);
      for (Field field : withDescendants(column).toList()) {
        move(nodes, 1, own, ownNodes);
        move(buffers, TypeLayout.getTypeBufferCount(field.getType()), own, ownBuffers);
      }
    }
    writer.write(new ArrowRecordBatch(batch.getLength(), ownNodes, ownBuffers));
  }

  void requireReadable() throws InterruptedException {
    for (DataFile file : new WrittenFragments(writer.finish()).files()) {
      CheckedFile.of(new TableHandle(folder), file).requireReadable(copied);
    }
  }

  void discard() {
    writer.cancel();
    FileUtil.fullyDelete(new File(folder.root()));
  }

  private static Stream<Field> withDescendants(Field field) {
    return Stream.concat(
        Stream.of(field), field.getChildren().stream().flatMap(ShadowFile::withDescendants));
  }

  private static <T> void move(Iterator<T> from, int count, boolean keep, List<T> kept) {
    for (int i = 0; i < count; i++) {
      T part = from.next();
      if (keep) {
        kept.add(part);
      }
    }
  }
}

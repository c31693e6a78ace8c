package io.tensorlane.lance.write;

import io.tensorlane.lance.workaround.DictionaryExport;
import java.io.IOException;
import java.util.Iterator;
import java.util.List;
import java.util.stream.Stream;
import org.apache.arrow.memory.ArrowBuf;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.TypeLayout;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.dictionary.Dictionary;
import org.apache.arrow.vector.dictionary.DictionaryProvider;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.apache.arrow.vector.ipc.message.ArrowFieldNode;
import org.apache.arrow.vector.ipc.message.ArrowRecordBatch;
import org.apache.arrow.vector.types.FloatingPointPrecision;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.FieldType;
import org.apache.arrow.vector.types.pojo.Schema;

/** The reader from which Lance pulls a task's batches. */
final class HandoffReader extends ArrowReader {
  private final BatchHandoff handoff;
  private final VectorSchemaRoot vectors;
  private final DictionaryProvider provider;
  private final List<FieldVector> entries;
  private VectorSchemaRoot current;

  HandoffReader(BufferAllocator allocator, Schema schema, BatchHandoff handoff) {
    super(allocator);
    this.handoff = handoff;
    this.provider = DictionaryExport.emptyFor(schema, allocator);
    this.entries =
        Dictionaries.among(schema.getFields())
            .map(field -> provider.lookup(field.getDictionary().getId()).getVector())
            .toList();
    Schema keyed = DictionaryExport.withKeys(schema);
    this.vectors = VectorSchemaRoot.create(new Schema(standIns(keyed.getFields())), allocator);
    // Lance asks for the schema before the first batch. Of a batch it takes only the buffers.
    this.current = new VectorSchemaRoot(keyed, vectors.getFieldVectors(), 0);
  }

  /** Fields with the same buffers, of types that Arrow 12 has vectors for. */
  private static List<Field> standIns(List<Field> fields) {
    ArrowType half = new ArrowType.FloatingPoint(FloatingPointPrecision.HALF);
    return fields.stream()
        .map(
            field ->
                new Field(
                    field.getName(),
                    new FieldType(
                        field.isNullable(),
                        field.getType().equals(half)
                            ? new ArrowType.Int(16, true)
                            : field.getType(),
                        field.getDictionary()),
                    standIns(field.getChildren())))
        .toList();
  }

  @Override
  public Dictionary lookup(long id) {
    return provider.lookup(id);
  }

  @Override
  public boolean loadNextBatch() throws IOException {
    vectors.clear();
    entries.forEach(FieldVector::clear);
    try (ArrowRecordBatch batch = handoff.take()) {
      if (batch != null) {
        load(
            Stream.concat(vectors.getFieldVectors().stream(), entries.stream()).toList(),
            batch.getNodes().iterator(),
            batch.getBuffers().iterator());
        current =
            new VectorSchemaRoot(vectors.getSchema(), vectors.getFieldVectors(), batch.getLength());
      }
      return batch != null;
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new IOException(e);
    }
  }

  /** Arrow's own loader would cut the arrays that HeldPages has made longer. */
  private static void load(
      List<FieldVector> vectors, Iterator<ArrowFieldNode> nodes, Iterator<ArrowBuf> buffers) {
    for (FieldVector vector : vectors) {
      int count = TypeLayout.getTypeBufferCount(vector.getField().getType());
      vector.loadFieldBuffers(nodes.next(), Stream.generate(buffers::next).limit(count).toList());
      load(vector.getChildrenFromFields(), nodes, buffers);
    }
  }

  @Override
  public VectorSchemaRoot getVectorSchemaRoot() {
    return current;
  }

  @Override
  public long bytesRead() {
    return 0;
  }

  @Override
  protected void closeReadSource() {
    vectors.close();
    entries.forEach(FieldVector::close);
  }

  @Override
  protected Schema readSchema() {
    return current.getSchema();
  }
}

package io.tensorlane.benchmarks;

import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Iterator;
import java.util.zip.CRC32C;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.connector.read.PartitionReader;
import org.apache.spark.sql.connector.read.PartitionReaderFactory;
import org.apache.spark.sql.types.StructType;
import org.tensorflow.proto.Example;

/** TFRecord as one would plainly write it: with TensorFlow's generated protobuf classes. */
public final class ProtobufBaseline extends Baseline {
  private static final long serialVersionUID = 1L;
  private static final int BUFFER_BYTES = 256 << 10;

  public ProtobufBaseline() {}

  @Override
  void writePart(Iterator<InternalRow> rows, StructType schema, Path target) throws IOException {
    try (DataOutputStream out =
        new DataOutputStream(
            new BufferedOutputStream(Files.newOutputStream(target), BUFFER_BYTES))) {
      while (rows.hasNext()) {
        byte[] data = ProtobufRows.toExample(rows.next(), schema).toByteArray();
        writeChecked(
            out, ByteBuffer.allocate(Long.BYTES).putLong(Long.reverseBytes(data.length)).array());
        writeChecked(out, data);
      }
    }
  }

  @Override
  PartitionReaderFactory readers(StructType columns) {
    return partition -> new Reader(Path.of(((Part) partition).name()), columns);
  }

  private static void writeChecked(DataOutputStream out, byte[] bytes) throws IOException {
    out.write(bytes);
    out.writeInt(storedCrc(bytes));
  }

  /** The masked checksum, byte-swapped for the big-endian data streams. */
  private static int storedCrc(byte[] bytes) {
    CRC32C crc = new CRC32C();
    crc.update(bytes);
    return Integer.reverseBytes(Integer.rotateRight((int) crc.getValue(), 15) + 0xa282ead8);
  }

  private static final class Reader implements PartitionReader<InternalRow> {
    private final DataInputStream in;
    private final StructType columns;
    private long bytesLeft;
    private Example example = Example.getDefaultInstance();

    Reader(Path file, StructType columns) {
      try {
        this.bytesLeft = Files.size(file);
        this.in =
            new DataInputStream(new BufferedInputStream(Files.newInputStream(file), BUFFER_BYTES));
        this.columns = columns;
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }

    @Override
    public boolean next() throws IOException {
      if (bytesLeft == 0) {
        return false;
      }
      long length = Long.reverseBytes(ByteBuffer.wrap(readChecked(Long.BYTES)).getLong());
      example = Example.parseFrom(readChecked(Math.toIntExact(length)));
      return true;
    }

    @Override
    public InternalRow get() {
      return ProtobufRows.toRow(example, columns);
    }

    @Override
    public void close() throws IOException {
      in.close();
    }

    private byte[] readChecked(int length) throws IOException {
      byte[] bytes = new byte[length];
      in.readFully(bytes);
      if (in.readInt() != storedCrc(bytes)) {
        throw new IOException("A checksum does not match");
      }
      bytesLeft -= length + Integer.BYTES;
      return bytes;
    }
  }
}

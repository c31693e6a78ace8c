package io.tensorlane.connector.lance.pages;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A protobuf message of numbers and messages, by field number. An absent one is 0 or empty. */
final class Proto {
  static final Proto EMPTY = new Proto(List.of());

  private static final int VARINT = 0;
  private static final int DELIMITED = 2;

  private record Entry(int field, long number, @Nullable ByteBuffer bytes) {}

  private final List<Entry> entries;

  private Proto(List<Entry> entries) {
    this.entries = entries;
  }

  static Proto parse(ByteBuffer message) {
    List<Entry> entries = new ArrayList<>();
    for (ByteBuffer bytes = message.duplicate(); bytes.hasRemaining(); ) {
      long tag = varint(bytes);
      long number = varint(bytes);
      entries.add(
          new Entry(
              (int) (tag >>> 3), number, (tag & 7) == VARINT ? null : Bytes.take(bytes, number)));
    }
    return new Proto(entries);
  }

  boolean has(int field) {
    return entriesOf(field).findAny().isPresent();
  }

  long number(int field) {
    return entriesOf(field).mapToLong(Entry::number).findFirst().orElse(0);
  }

  long[] numbers(int field) {
    LongStream.Builder numbers = LongStream.builder();
    for (ByteBuffer packed : bytesOf(field).toList()) {
      while (packed.hasRemaining()) {
        numbers.add(varint(packed));
      }
    }
    return numbers.build().toArray();
  }

  Proto message(int field) {
    return bytesOf(field).findFirst().map(Proto::parse).orElse(EMPTY);
  }

  List<Proto> messages(int field) {
    return bytesOf(field).map(Proto::parse).toList();
  }

  Proto without(int field) {
    return new Proto(entries.stream().filter(entry -> entry.field() != field).toList());
  }

  Proto with(int field, long number) {
    return replacing(field, Stream.of(new Entry(field, number, null)));
  }

  Proto with(int field, long[] numbers) {
    Bytes packed = new Bytes();
    LongStream.of(numbers).forEach(number -> putVarint(packed, number));
    return with(field, packed.toBuffer());
  }

  Proto with(int field, ByteBuffer bytes) {
    return replacing(field, Stream.of(new Entry(field, bytes.remaining(), bytes)));
  }

  Proto with(int field, Proto message) {
    return with(field, message.toBytes());
  }

  Proto with(int field, List<Proto> messages) {
    return replacing(
        field,
        messages.stream().map(Proto::toBytes).map(each -> new Entry(field, each.limit(), each)));
  }

  /** In the order of the fields, as Lance writes them. */
  ByteBuffer toBytes() {
    Bytes out = new Bytes();
    for (Entry entry : entries) {
      putVarint(out, (long) entry.field() << 3 | (entry.bytes() == null ? VARINT : DELIMITED));
      putVarint(out, entry.number());
      if (entry.bytes() != null) {
        out.put(entry.bytes());
      }
    }
    return out.toBuffer();
  }

  private Proto replacing(int field, Stream<Entry> added) {
    return new Proto(
        Stream.concat(without(field).entries.stream(), added)
            .sorted((one, other) -> Integer.compare(one.field(), other.field()))
            .toList());
  }

  private Stream<Entry> entriesOf(int field) {
    return entries.stream().filter(entry -> entry.field() == field);
  }

  private Stream<ByteBuffer> bytesOf(int field) {
    return entriesOf(field)
        .flatMap(entry -> Stream.ofNullable(entry.bytes()))
        .map(ByteBuffer::duplicate);
  }

  private static long varint(ByteBuffer bytes) {
    long value = 0;
    for (int shift = 0; ; shift += 7) {
      byte next = bytes.get();
      value |= (next & 0x7fL) << shift;
      if (next >= 0) {
        return value;
      }
    }
  }

  private static void putVarint(Bytes out, long value) {
    long rest = value;
    for (; (rest & ~0x7fL) != 0; rest >>>= 7) {
      out.write((int) (rest | 0x80));
    }
    out.write((int) rest);
  }
}

package io.tensorlane.serializer.deflate;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.zip.DataFormatException;
import java.util.zip.DeflaterOutputStream;
import java.util.zip.GZIPInputStream;
import java.util.zip.Inflater;
import java.util.zip.InflaterInputStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The JDK's zlib is the reader, and the measure of size. */
class DeflateStreamTest {
  @Property(tries = 60, seed = "1")
  void zlibReadsAnyMixHoweverItIsCut(@ForAll long seed, @ForAll Container container)
      throws Exception {
    Random random = new Random(seed);
    byte[] content = mix(random, 21);
    ByteArrayOutputStream file = new ByteArrayOutputStream();
    try (OutputStream out = new DeflateStream(file, container)) {
      for (int at = 0; at < content.length; ) {
        int step = Math.min(content.length - at, random.nextInt(1 << random.nextInt(20)));
        out.write(content, at, step);
        at += step;
      }
    }

    assertSame(inflate(file.toByteArray(), container), content);
    assertSame(file.toByteArray(), deflate(content, container));
  }

  /** In a stream, zlib's sample could take the place of a wrong one. */
  @Property(tries = 1000, seed = "2")
  void zlibReadsTheFastEncoderAlone(@ForAll long seed) throws Exception {
    byte[] content = mix(new Random(seed), 17);
    ByteBuffer blocks =
        new FastEncoder()
            .encode(
                Arrays.copyOf(content, content.length + MatchFinder.PADDING),
                0,
                content.length,
                true);

    assertSame(inflateOneStream(blocks, content.length), content);
    assertThat(blocks.remaining()).isZero();
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 1, 9, 32_767, 32_768, 32_769, 524_287, 524_288, 524_289, 1_015_808})
  void gzipIsOneMemberAtTheEdgesOfItsBuffers(int size) throws Exception {
    for (Content kind : Content.values()) {
      byte[] content = kind.generate(new Random(size), size);
      byte[] file = deflate(content, Container.GZIP);
      ByteBuffer afterHeader = ByteBuffer.wrap(file).position(10);

      assertSame(inflateOneStream(afterHeader, size), content);
      assertThat(afterHeader.remaining()).as("the trailer").isEqualTo(8);
      assertSame(inflate(file, Container.GZIP), content);
    }
  }

  @ParameterizedTest
  @EnumSource
  void isAtMostATenthLargerThanZlibsDefault(Content kind) throws IOException {
    assertCloseToZlib(kind.generate(new Random(1), 3 << 20));
  }

  @Test
  void adaptsWithinAFile() throws IOException {
    Random random = new Random(1);
    ByteArrayOutputStream content = new ByteArrayOutputStream();
    for (int size : new int[] {1 << 20, 100_000, 100_000, 10_000, 10_000, 1 << 20}) {
      content.write(Content.NOISE.generate(random, size));
      content.write(Content.FEATURES.generate(random, 2 * size));
    }

    assertCloseToZlib(content.toByteArray());
  }

  @Test
  void storesNoiseAsItIs() throws IOException {
    byte[] noise = Content.NOISE.generate(new Random(1), 1 << 20);
    byte[] file = deflate(noise, Container.ZLIB);

    assertThat(file.length).isLessThan(noise.length + 300);
    assertThat(Arrays.copyOfRange(file, file.length - 104, file.length - 4))
        .isEqualTo(Arrays.copyOfRange(noise, noise.length - 100, noise.length));
  }

  @Test
  void closesTheFileOnceThoughTheLastWriteFails() throws IOException {
    AtomicInteger room = new AtomicInteger(10);
    AtomicInteger closes = new AtomicInteger();
    OutputStream file =
        new OutputStream() {
          @Override
          public void write(int value) throws IOException {
            write(new byte[1], 0, 1);
          }

          @Override
          public void write(byte[] bytes, int offset, int length) throws IOException {
            if (room.addAndGet(-length) < 0) {
              throw new IOException("The disk is full");
            }
          }

          @Override
          public void close() {
            closes.incrementAndGet();
          }
        };
    OutputStream out = new DeflateStream(file, Container.GZIP);
    out.write(7);

    assertThatThrownBy(out::close).hasMessage("The disk is full");
    out.close();
    assertThat(closes).hasValue(1);
    assertThatThrownBy(() -> out.write(7)).hasMessageContaining("closed");
  }

  private static byte[] mix(Random random, int sizeBits) {
    ByteArrayOutputStream content = new ByteArrayOutputStream();
    List<Content> kinds = List.of(Content.values());
    for (int parts = random.nextInt(8); parts >= 0; parts--) {
      Content kind = kinds.get(random.nextInt(kinds.size()));
      content.writeBytes(kind.generate(random, random.nextInt(2 << random.nextInt(sizeBits))));
    }
    return content.toByteArray();
  }

  private static void assertCloseToZlib(byte[] content) throws IOException {
    ByteArrayOutputStream zlibs = new ByteArrayOutputStream();
    try (OutputStream out = new DeflaterOutputStream(zlibs)) {
      out.write(content);
    }
    byte[] file = deflate(content, Container.ZLIB);

    assertThat(file.length).isLessThanOrEqualTo(zlibs.size() * 11 / 10);
    assertSame(inflate(file, Container.ZLIB), content);
  }

  private static void assertSame(byte[] actual, byte[] expected) {
    assertThat(Arrays.mismatch(actual, expected)).as("the first difference").isEqualTo(-1);
  }

  private static byte[] deflate(byte[] content, Container container) throws IOException {
    ByteArrayOutputStream file = new ByteArrayOutputStream();
    try (OutputStream out = new DeflateStream(file, container)) {
      out.write(content);
    }
    return file.toByteArray();
  }

  private static byte[] inflate(byte[] file, Container container) throws IOException {
    InputStream bytes = new ByteArrayInputStream(file);
    try (InputStream in =
        container == Container.GZIP ? new GZIPInputStream(bytes) : new InflaterInputStream(bytes)) {
      return in.readAllBytes();
    }
  }

  /** Leaves the buffer at the stream's end. */
  private static byte[] inflateOneStream(ByteBuffer blocks, int size) throws DataFormatException {
    Inflater zlib = new Inflater(/* nowrap= */ true);
    try {
      zlib.setInput(blocks);
      byte[] content = new byte[size + 1];
      int length = zlib.inflate(content);
      assertThat(zlib.finished()).isTrue();
      return Arrays.copyOf(content, length);
    } finally {
      zlib.end();
    }
  }
}

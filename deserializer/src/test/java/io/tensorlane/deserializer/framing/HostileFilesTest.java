package io.tensorlane.deserializer.framing;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import org.junit.jupiter.api.Test;

class HostileFilesTest {
  @Test
  void eachIsRefusedInASmallHeap() throws Exception {
    Process jvm =
        new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-Xmx512m",
                "-XX:+ExitOnOutOfMemoryError",
                "-cp",
                System.getProperty("java.class.path"),
                HostileFiles.class.getName())
            .redirectErrorStream(true)
            .start();
    String printed = new String(jvm.getInputStream().readAllBytes(), UTF_8);
    System.out.print(printed);

    assertThat(jvm.waitFor()).isZero();
    assertThat(printed)
        .containsPattern("forged length.*truncated")
        .containsPattern("huge length.*maxRecordBytes")
        .containsPattern("gzip of zeros.*checksum")
        .containsPattern("gzip of a huge record.*maxRecordBytes")
        .containsPattern("gzip of a large record.*does not fit in memory")
        .containsPattern("zstd of a large record.*does not fit in memory")
        .containsPattern("forged lz4 block.*shard.lz4.*does not fit in memory")
        .containsPattern("nested groups.*groups are nested");
  }
}

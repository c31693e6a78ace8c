package io.tensorlane.lance.storage.bridge;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import com.code_intelligence.jazzer.junit.FuzzTest;
import java.io.File;
import java.io.IOException;
import java.net.URI;
import java.net.URISyntaxException;
import java.nio.file.Files;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileUtil;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.RawLocalFileSystem;
import org.apache.hadoop.fs.permission.FsPermission;
import org.apache.hadoop.security.UserGroupInformation;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Any requests to the bridge. Each is four lines: the method, the target after the bucket, a header
 * and the body. In a target, {@code @} stands for the latest upload.
 */
class BridgeFuzzer {
  private static final String CONTENT = "0123456789";
  private static final String PRIVATE = "not the table's";
  private static final Pattern BUG =
      Pattern.compile("(?!IO|File|Parent|Path|Interrupted)\\w+Exception: .*");

  @TempDir static File parent;

  private Mount mount;
  private String upload = "";

  /** It stops any request for a file outside the table before that can do harm. */
  private static final class FencedFiles extends RawLocalFileSystem {
    @Override
    public File pathToFile(Path path) {
      File file = super.pathToFile(path);
      assertThat(
              file.equals(parent)
                  || ((file + "/").startsWith(parent + "/t/") && !(file + "/").contains("/../")))
          .as("%s lies in the table", file)
          .isTrue();
      return file;
    }

    /** Hadoop would start a process for it. */
    @Override
    public void setPermission(Path path, FsPermission permission) {}
  }

  static Stream<byte[]> seeds() {
    return Stream.of(
            "GET\n/table/file\nRange:bytes=2-5\n\nHEAD\n/table/file\n\n\nGET\n/table/file\nRange:bytes=-3\n",
            "PUT\n/table/a/1.manifest\n\nnew\nGET\n?list-type=2&prefix=table/a&delimiter=/&start-after=t\n\n",
            "PUT\n/table/b\nIf-None-Match:*\nnew\nDELETE\n/table/file\n\n\nGET\n?prefix=table%2F\n\n",
            "PUT\n/table/c%20d\nx-amz-copy-source:bucket/table/fil%65\n\nGET\n/table/../private\n\n",
            "PUT\n/table/data/f\n\nold\nPUT\n/table/data/f\n\nnewer\nGET\n/table/data/f\nRange:bytes=1-\n",
            "POST\n?delete\n\n<Delete><Object><Key>table/file</Key></Object></Delete>",
            "POST\n/table/e?uploads\n\n\nPUT\n/table/e?uploadId=@&partNumber=1\n\npart\nPOST\n/table/e?uploadId=@\n\n<P><PartNumber>1</PartNumber></P>",
            "POST\n/table/e?uploads\n\n\nPUT\n/table/e?uploadId=@&partNumber=2\n\npart\nDELETE\n/table/e?uploadId=@\n\n")
        .map(requests -> requests.getBytes(ISO_8859_1));
  }

  @MethodSource("seeds")
  @FuzzTest(maxDuration = "10m")
  void servesTheTablesBytesOrRefuses(byte[] input) throws IOException {
    String[] lines = new String(input == null ? new byte[0] : input, ISO_8859_1).split("\n", -1);
    File table = new File(parent, "t");
    FileUtil.fullyDelete(table);
    Files.writeString(Files.createDirectory(table.toPath()).resolve("file"), CONTENT);
    Files.writeString(parent.toPath().resolve("private"), PRIVATE);
    try (FencedFiles files = new FencedFiles()) {
      files.initialize(URI.create("file:///"), new Configuration(false));
      mount =
          new Mount(
              "bucket",
              UserGroupInformation.createRemoteUser("guest"),
              new HadoopClients.Client(files),
              new ServedFolder(
                  new Path(table.toURI().resolve("../t")),
                  files,
                  new ManifestCache(),
                  new OpenFiles()),
              Map.of("aws_access_key_id", "key"));
      for (int at = 0; at + 4 <= Math.min(lines.length, 6 * 4); at += 4) {
        check(
            lines[at],
            lines[at + 1].replace("@", upload),
            lines[at + 2].split(":", 2),
            lines[at + 3]);
      }
      mount.uploads().values().forEach(Upload::abort);
    }
    assertThat(parent.list()).containsExactlyInAnyOrder("t", "private");
    assertThat(Files.readString(parent.toPath().resolve("private"))).isEqualTo(PRIVATE);
  }

  private void check(String method, String target, String[] header, String body)
      throws IOException {
    MemoryExchange exchange;
    try {
      exchange = new MemoryExchange(method, new URI("/bucket" + target), body);
      if (header.length == 2) {
        exchange.getRequestHeaders().set(header[0], header[1]);
      }
    } catch (URISyntaxException | IllegalArgumentException refusedByTheServer) {
      return;
    }
    int status = send(exchange);

    assertThat(status).isIn(200, 206, 400, 403, 404, 412, 416);
    if (status == 400) {
      assertThat(mount.explain(exchange.getRequestURI().toString())).doesNotMatch(BUG);
    } else if (status == 206) {
      String[] range = exchange.getResponseHeaders().getFirst("Content-Range").split("[ /-]", -1);
      assertThat(exchange.answer())
          .isEqualTo(
              fetch(exchange)
                  .substring(Integer.parseInt(range[1]), Integer.parseInt(range[2]) + 1));
    } else if (status == 200
        && method.equals("PUT")
        && !target.contains("uploadId")
        && exchange.answer().isEmpty()) {
      assertThat(fetch(exchange)).isEqualTo(body);
    } else if (exchange.answer().startsWith("<InitiateMultipartUploadResult>")) {
      upload = exchange.answer().replaceAll("<[^>]*>", "");
    }
  }

  private String fetch(MemoryExchange earlier) throws IOException {
    MemoryExchange get = new MemoryExchange("GET", earlier.getRequestURI(), "");
    assertThat(send(get)).isEqualTo(200);
    return get.answer();
  }

  private int send(MemoryExchange exchange) throws IOException {
    exchange.getRequestHeaders().set("Authorization", "Credential=key/");
    // A part that comes before its turn would wait for the others.
    if (exchange.getRequestMethod().equals("PUT")
        && String.valueOf(exchange.getRequestURI().getRawQuery()).matches("(.*&)?uploadId=.*")) {
      Thread.currentThread().interrupt();
    }
    try {
      new AuthHandler("key", bucket -> bucket.equals("bucket") ? mount : null, secret -> null)
          .handle(exchange);
      return exchange.getResponseCode();
    } finally {
      Thread.interrupted();
    }
  }
}

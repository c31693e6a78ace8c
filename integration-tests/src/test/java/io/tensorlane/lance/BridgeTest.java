package io.tensorlane.lance;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.tensorlane.lance.storage.HadoopLocation;
import io.tensorlane.lance.storage.TableFolder;
import io.tensorlane.lance.storage.bridge.Bridge;
import io.tensorlane.lance.storage.bridge.IdleCache;
import io.tensorlane.lance.storage.bridge.Mount;
import io.tensorlane.support.Hdfs;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.OutputStream;
import java.net.Socket;
import java.net.URI;
import java.net.URLDecoder;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.security.PrivilegedExceptionAction;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.FutureTask;
import java.util.concurrent.Phaser;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FSDataInputStream;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.permission.FsPermission;
import org.apache.hadoop.hdfs.DFSInputStream;
import org.apache.hadoop.hdfs.DistributedFileSystem;
import org.apache.hadoop.hdfs.client.HdfsDataInputStream;
import org.apache.hadoop.io.IOUtils;
import org.apache.hadoop.security.UserGroupInformation;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@Tag("slow")
class BridgeTest {
  private final HttpClient client = HttpClient.newHttpClient();
  private Path parent;
  private Mount mount;

  @BeforeEach
  void mountATableBesideAnother() throws IOException {
    parent = Hdfs.folder();
    for (String file : List.of("t/file", "t2/private", "private")) {
      try (OutputStream out = Hdfs.files().create(new Path(parent, file))) {
        out.write("0123456789".getBytes(UTF_8));
      }
    }
    mount = Bridge.mount(new Path(parent, "t"), Configuration::new);
  }

  @Test
  void demandsTheSecretAndListensOnLoopback() throws Exception {
    assertThat(mount.storageOptions().get("aws_endpoint")).startsWith("http://127.0.0.1:");
    assertThat(send("GET", "/table/file", "").body()).isEqualTo("0123456789");
    for (String authorization :
        List.of("none", "AWS4-HMAC-SHA256 Credential=guess/", "AWS4-HMAC-SHA256 Credential=/")) {
      assertThat(send("GET", "/table/file", "", "Authorization", authorization).statusCode())
          .isEqualTo(403);
      assertThat(send("DELETE", "/table/file", "", "Authorization", authorization).statusCode())
          .isEqualTo(403);
    }
    assertThat(Hdfs.files().exists(new Path(parent, "t/file"))).isTrue();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "private",
        "table/../private",
        "table/%2E%2E%2Fprivate",
        "table2/private",
        "table//private",
        "../private"
      })
  void refusesAPathOutsideTheTable(String key) throws Exception {
    for (String method : List.of("GET", "HEAD", "PUT", "DELETE")) {
      assertThat(send(method, "/" + key, "").statusCode()).as(method).isEqualTo(403);
    }
    assertThat(send("GET", "?list-type=2&prefix=" + key + "/", "").statusCode()).isEqualTo(403);
    assertThat(
            send("PUT", "/table/copy", "", "x-amz-copy-source", bucket() + "/" + key).statusCode())
        .isEqualTo(403);
    assertThat(
            send(
                    "POST",
                    "?delete",
                    "<Delete><Object><Key>"
                        + URLDecoder.decode(key, UTF_8)
                        + "</Key></Object></Delete>")
                .statusCode())
        .isEqualTo(403);
    assertThat(Hdfs.files().getContentSummary(parent).getLength()).isEqualTo(30);
  }

  @Test
  void theTablesFolderCannotBeWrittenAsAFile() throws Exception {
    List<Hdfs.Request> requests =
        Hdfs.requestsDuring(
            () ->
                assertThat(
                        List.of(
                            send("PUT", "/table", "x"),
                            send("POST", "/table?uploads", ""),
                            send("DELETE", "/table", "")))
                    .allMatch(answer -> answer.statusCode() == 403));

    assertThat(requests).isEmpty();
  }

  @Test
  void aConditionalPutNeverReplaces() throws Exception {
    assertThat(send("PUT", "/table/a", "first", "If-None-Match", "*").statusCode()).isEqualTo(200);
    assertThat(send("PUT", "/table/a", "second", "If-None-Match", "*").statusCode()).isEqualTo(412);
    assertThat(send("GET", "/table/a", "", "Range", "bytes=1-3").body()).isEqualTo("irs");
    assertThat(Hdfs.files().listStatus(new Path(parent, "t"))).hasSize(2);
  }

  @Test
  void partsLandInOrderWhicheverComesFirst() throws Exception {
    String upload =
        "/table/big?uploadId="
            + send("POST", "/table/big?uploads", "").body().replaceAll("<[^>]*>", "");
    FutureTask<?> second = new FutureTask<>(() -> send("PUT", upload + "&partNumber=2", "world"));
    new Thread(second).start();
    Thread.sleep(100);
    send("PUT", upload + "&partNumber=1", "hello ");
    second.get();
    send("POST", upload, "<Parts><PartNumber>1</PartNumber><PartNumber>2</PartNumber></Parts>");
    assertThat(send("GET", "/table/big", "").body()).isEqualTo("hello world");
  }

  @Test
  void aMalformedRequestIsRefusedAndSparesTheUpload() throws Exception {
    String upload =
        "/table/big?uploadId="
            + send("POST", "/table/big?uploads", "").body().replaceAll("<[^>]*>", "");

    assertThat(
            List.of(
                send("PUT", upload, "no number"),
                send("PUT", upload + "&partNumber=0", ""),
                send("GET", upload, ""),
                send("PUT", "/table/copy", "", "x-amz-copy-source", "%zz")))
        .allMatch(
            answer ->
                answer.statusCode() == 400 && answer.body().contains("does not know the request"));
    assertThat(send("PUT", upload + "&partNumber=1", "").statusCode()).isEqualTo(200);
  }

  @Test
  void idleUsersAreLetGoAndOneInUseIsNot() throws Exception {
    Path table = new Path(parent, "t");
    List<FileSystem> clients = new ArrayList<>();
    for (int user = 0; user < IdleCache.MAX_IDLE + 3; user++) {
      clients.add(mountAs("user" + user, new Configuration()).files());
    }
    for (FileSystem idle : clients.subList(0, 3)) {
      for (int wait = 0; wait < 100 && catchThrowable(() -> idle.exists(table)) == null; wait++) {
        System.gc();
        Thread.sleep(100);
      }
      assertThatThrownBy(() -> idle.exists(table)).hasMessageContaining("closed");
    }
    assertThat(clients.get(clients.size() - 1).exists(table)).isTrue();
    assertThat(send("GET", "/table/file", "").body()).isEqualTo("0123456789");
  }

  @ParameterizedTest
  @ValueSource(strings = {"data/a.lance", "_deletions/0-1-2.arrow", "_indices/id/index.idx"})
  void rangesOfAFileThatNeverChangesShareOneOpening(String file) throws Exception {
    String key = "/table/" + file;
    send("PUT", key, "0123456789");

    long start = System.nanoTime();
    List<Hdfs.Request> requests =
        Hdfs.requestsDuring(
            () -> {
              for (int at = 0; at < 100; at++) {
                assertThat(send("GET", key, "", "Range", "bytes=" + at % 10 + "-").body())
                    .isEqualTo("0123456789".substring(at % 10));
              }
              return assertThat(send("GET", key, "").body()).isEqualTo("0123456789");
            });

    assertThat(requests)
        .hasSizeBetween(1, Hdfs.mostOpeningsSince(start))
        .allMatch(request -> request.command().equals("open"));
    assertThat(send("GET", key, "", "Range", "bytes=10-").statusCode()).isEqualTo(416);
  }

  /** Its positioned reads end only once enough of them have begun. */
  public static final class ReadsTogether extends DistributedFileSystem {
    static final int READS = 64;

    private final Phaser together = new Phaser(READS);

    @Override
    public FSDataInputStream open(Path path, int bufferBytes) throws IOException {
      return new HdfsDataInputStream(
          (DFSInputStream) super.open(path, bufferBytes).getWrappedStream()) {
        @Override
        public void readFully(long position, byte[] into) throws IOException {
          together.arriveAndAwaitAdvance();
          super.readFully(position, into);
        }
      };
    }
  }

  @Test
  @Timeout(120)
  void rangesOfOneFileAreReadInParallel() throws Exception {
    send("PUT", "/table/data/a", "0123456789");
    Configuration settings = new Configuration();
    settings.setClass("fs.hdfs.impl", ReadsTogether.class, FileSystem.class);
    mount = mountAs("parallel", settings);

    long start = System.nanoTime();
    List<Hdfs.Request> requests =
        Hdfs.requestsDuring(
            () -> {
              List<FutureTask<HttpResponse<String>>> reads = new ArrayList<>();
              for (int at = 0; at < ReadsTogether.READS; at++) {
                String range = "bytes=%d-%d".formatted(at % 10, at % 10);
                reads.add(new FutureTask<>(() -> send("GET", "/table/data/a", "", "Range", range)));
                new Thread(reads.get(at)).start();
              }
              for (int at = 0; at < ReadsTogether.READS; at++) {
                assertThat(reads.get(at).get().body()).isEqualTo(String.valueOf(at % 10));
              }
              return null;
            });
    assertThat(requests).hasSizeBetween(1, Hdfs.mostOpeningsSince(start));
  }

  @Test
  void hundredsOfConnectionsAreKeptAlive() throws Exception {
    URI endpoint = URI.create(mount.storageOptions().get("aws_endpoint"));
    List<Socket> connections = new ArrayList<>();
    try {
      while (connections.size() < 300) {
        connections.add(new Socket(endpoint.getHost(), endpoint.getPort()));
        assertThat(statusOfHead(connections.get(connections.size() - 1))).isEqualTo("200");
      }
      for (Socket connection : connections) {
        assertThat(statusOfHead(connection)).isEqualTo("200");
      }
    } finally {
      connections.forEach(IOUtils::closeSocket);
    }
  }

  private String statusOfHead(Socket connection) throws IOException {
    String request =
        "HEAD /%s/table/file HTTP/1.1\r\nAuthorization: Credential=%s/\r\n\r\n"
            .formatted(bucket(), mount.storageOptions().get("aws_access_key_id"));
    connection.getOutputStream().write(request.getBytes(UTF_8));
    List<String> head =
        new BufferedReader(new InputStreamReader(connection.getInputStream(), UTF_8))
            .lines()
            .takeWhile(line -> !line.isEmpty())
            .toList();
    return head.isEmpty() ? "closed" : head.get(0).split(" ", -1)[1];
  }

  @Test
  void anOpenFileIsNotServedOnceItIsReplacedOrDeleted() throws Exception {
    TableFolder folder = new HadoopLocation(new Path(parent, "t"), new Configuration());
    Mount writer = mount;
    Mount reader = mountAs("reader", new Configuration());
    Callable<String> read =
        () -> {
          mount = reader;
          HttpResponse<String> answer = send("GET", "/table/data/a", "");
          mount = writer;
          return answer.statusCode() == 404 ? "absent" : answer.body();
        };
    List<ThrowingCallable> deletes =
        List.of(
            () -> send("DELETE", "/table/data/a", ""),
            () -> send("POST", "?delete", "<Delete><Key>table/data/a</Key></Delete>"),
            () -> folder.deleteIfExists("data/a"),
            () -> folder.deleteTree("data"),
            folder::deleteAll);

    for (ThrowingCallable delete : deletes) {
      send("PUT", "/table/data/a", "first");
      assertThat(read.call()).isEqualTo("first");
      assertThatCode(delete).doesNotThrowAnyException();
      assertThat(read.call()).isEqualTo("absent");
    }
    for (String content : List.of("second", "the third")) {
      send("PUT", "/table/data/a", content);
      assertThat(read.call()).isEqualTo(content);
    }
    folder.write("data/a", "repaired".getBytes(UTF_8));
    assertThat(read.call()).isEqualTo("repaired");
  }

  @ParameterizedTest
  @ValueSource(strings = {"_versions/1.manifest", "_refs/tags/data", "data"})
  void otherFilesAreNeverStale(String file) throws Exception {
    Path path = new Path(parent, "t/" + file);
    for (String content : List.of("first", "the second")) {
      try (OutputStream out = Hdfs.files().create(path, /* overwrite= */ true)) {
        out.write(content.getBytes(UTF_8));
      }
      assertThat(send("GET", "/table/" + file, "").body()).isEqualTo(content);
    }
    Hdfs.files().delete(path, false);
    assertThat(send("GET", "/table/" + file, "").statusCode()).isEqualTo(404);
  }

  @Test
  void nobodyReadsThroughAnotherUsersStream() throws Exception {
    send("PUT", "/table/data/a", "private");
    Hdfs.files().setPermission(new Path(parent, "t/data/a"), new FsPermission("600"));
    Mount guests = mountAs("guest", new Configuration());
    assertThat(send("GET", "/table/data/a", "").body()).isEqualTo("private");

    mount = guests;
    assertThat(send("GET", "/table/data/a", "").body()).contains("Permission denied: user=guest");
  }

  private Mount mountAs(String user, Configuration settings) throws Exception {
    return UserGroupInformation.createRemoteUser(user)
        .doAs(
            (PrivilegedExceptionAction<Mount>)
                () -> Bridge.mount(new Path(parent, "t"), () -> settings));
  }

  private String bucket() {
    return URI.create(mount.uri()).getHost();
  }

  private HttpResponse<String> send(String method, String target, String body, String... header)
      throws Exception {
    Map<String, String> options = mount.storageOptions();
    HttpRequest.Builder request =
        HttpRequest.newBuilder(URI.create(options.get("aws_endpoint") + "/" + bucket() + target))
            .method(method, HttpRequest.BodyPublishers.ofString(body))
            .header(
                "Authorization",
                "AWS4-HMAC-SHA256 Credential=" + options.get("aws_access_key_id") + "/");
    if (header.length > 0) {
      request.setHeader(header[0], header[1]);
    }
    return client.send(request.build(), HttpResponse.BodyHandlers.ofString());
  }
}

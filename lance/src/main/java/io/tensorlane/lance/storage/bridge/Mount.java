package io.tensorlane.lance.storage.bridge;

import static java.util.Objects.requireNonNull;

import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.security.UserGroupInformation;

/** One table as one user sees it: a bucket of the bridge. */
public final class Mount {
  /** Lance needs a path inside the bucket. */
  static final String TABLE = "table";

  /** Stands for the mount that a request's key names. No bucket on S3 can have this name. */
  static final String OWN_BUCKET = "this_table";

  /** The manifests of branches hold it, so it may not change. */
  public static final String LASTING_URI = "s3://" + OWN_BUCKET + "/" + TABLE;

  private static final String KEY_ID = "aws_access_key_id";
  private static final int REMEMBERED_FAILURES = 32;

  private final String bucket;
  private final UserGroupInformation user;
  private final HadoopClients.Client client;
  private final ServedFolder folder;
  private final Map<String, String> storageOptions;
  private final Map<String, Upload> uploads = new ConcurrentHashMap<>();

  /** By the path of the request, the latest last. */
  private final Map<String, String> failures = new LinkedHashMap<>();

  Mount(
      String bucket,
      UserGroupInformation user,
      HadoopClients.Client client,
      ServedFolder folder,
      Map<String, String> storageOptions) {
    this.bucket = bucket;
    this.user = user;
    this.client = client;
    this.folder = folder;
    this.storageOptions = storageOptions;
  }

  /** What Lance is to open. */
  public String uri() {
    return "s3://" + bucket + "/" + TABLE;
  }

  /** They hold the bridge's secret. */
  public Map<String, String> storageOptions() {
    return storageOptions;
  }

  /** For {@link #LASTING_URI}. The key's id is the secret and then the bucket. */
  public Map<String, String> lastingOptions() {
    Map<String, String> options = new HashMap<>(storageOptions);
    options.put(KEY_ID, storageOptions.get(KEY_ID) + bucket);
    return options;
  }

  /**
   * Turns Lance's message about a request into Hadoop's own, which an answer cannot always carry.
   */
  public synchronized String explain(String message) {
    return failures.entrySet().stream()
        .filter(failure -> message.contains(failure.getKey()))
        .reduce((earlier, later) -> later)
        .map(Map.Entry::getValue)
        .orElse(
            message
                .replace(uri(), folder.toString())
                .replace(LASTING_URI, folder.toString())
                .replace(requireNonNull(storageOptions.get(KEY_ID)), "*****"));
  }

  synchronized void remember(String request, String failure) {
    failures.remove(request);
    failures.put(request, failure);
    if (failures.size() > REMEMBERED_FAILURES) {
      failures.remove(failures.keySet().iterator().next());
    }
  }

  UserGroupInformation user() {
    return user;
  }

  /** It stays open for as long as anything refers to this mount. */
  public FileSystem files() {
    return client.files();
  }

  public ServedFolder folder() {
    return folder;
  }

  Map<String, Upload> uploads() {
    return uploads;
  }
}

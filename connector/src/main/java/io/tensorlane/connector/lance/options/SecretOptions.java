package io.tensorlane.connector.lance.options;

import io.tensorlane.connector.interop.ScalaCollections;
import io.tensorlane.format.UsageException;
import java.util.HashMap;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.spark.SparkConf;
import org.apache.spark.SparkEnv;
import org.apache.spark.internal.config.package$;
import org.apache.spark.sql.internal.SQLConf;
import scala.Tuple2;

/** Keeps a store's credentials out of Spark's UI and event log. */
public final class SecretOptions {
  private static final String MASKED_OPTIONS = "spark.sql.redaction.options.regex";
  private static final String MASKED_SETTINGS = "spark.redaction.regex";

  /** By itself Spark masks only names with secret, token or password in them. */
  private static final String CREDENTIALS =
      "(?i:storage\\..*(key|credential|headers\\.|proxy_url)|headers?\\..*(key|auth|cookie|credential)|access_key_id|fs\\.(s3a|azure)\\..*key)";

  private static final String PREFIX = "secret.";
  private static final Pattern MASKED_BY_SPARK = Pattern.compile("(?i)secret|token|password");
  private static final Pattern SECRET = Pattern.compile(MASKED_BY_SPARK + "|" + CREDENTIALS);
  private static final Pattern NO_SECRET = Pattern.compile("(?i).*(key_id|_enabled|credentials)");
  private static final Pattern OF_CATALOG =
      Pattern.compile("(spark\\.sql\\.catalog\\.[^.]+)\\.(.+)");

  private static final Map<String, String> STAND_INS = new ConcurrentHashMap<>();
  private static final Map<String, String> SECRETS = new ConcurrentHashMap<>();

  private SecretOptions() {}

  /** From now on, in the plans and settings that Spark shows and logs. */
  public static void hide(SQLConf conf) {
    String masked = conf.getConfString(MASKED_OPTIONS, "(?i)url");
    if (!masked.contains(CREDENTIALS)) {
      conf.setConfString(MASKED_OPTIONS, masked + "|" + CREDENTIALS);
    }
    SparkEnv application = SparkEnv.get();
    if (application == null) {
      return;
    }
    SparkConf start = application.conf();
    start.set(MASKED_SETTINGS, maskedAtStart(start) + "|" + CREDENTIALS);
    // Spark logs a session's settings with each job, and masks only those that it started with.
    ScalaCollections.toJavaMap(conf.getAllConfs())
        .forEach(
            (key, value) -> {
              if (isCatalogSecret(conf, key)
                  && !start.contains(key)
                  && !SECRETS.containsKey(value)) {
                conf.setConfString(
                    key, STAND_INS.computeIfAbsent(value, SecretOptions::newStandIn));
              }
            });
  }

  /** Puts the prefix before each name that Spark would not mask without it. */
  public static Map<String, String> withMaskedNames(Map<String, String> options) {
    Map<String, String> renamed = new HashMap<>();
    options.forEach(
        (key, value) ->
            renamed.put(
                SECRET.matcher(key).find() && !MASKED_BY_SPARK.matcher(key).find()
                    ? PREFIX + key
                    : key,
                value));
    return renamed;
  }

  /** The options to connect with. Throws if Spark has logged one of their secrets. */
  public static Map<String, String> checked(Map<String, String> given) {
    Map<String, String> options = reveal(given);
    requireUnlogged(options);
    return options;
  }

  /** With each secret under its plain name, and in the place of its stand-in. */
  static Map<String, String> reveal(Map<String, String> options) {
    Map<String, String> revealed = new HashMap<>();
    options.forEach(
        (key, value) -> {
          String secret = value == null ? null : SECRETS.getOrDefault(value, value);
          if (key.startsWith(PREFIX)) {
            revealed.putIfAbsent(key.substring(PREFIX.length()), secret);
          } else {
            revealed.put(key, secret);
          }
        });
    return revealed;
  }

  /** Spark logs its starting settings before any of this library runs. */
  private static void requireUnlogged(Map<String, String> options) {
    SparkEnv application = SparkEnv.get();
    if (application == null || !application.conf().getBoolean("spark.eventLog.enabled", false)) {
      return;
    }
    Pattern masked = Pattern.compile(maskedAtStart(application.conf()));
    for (Tuple2<String, String> setting : application.conf().getAll()) {
      Matcher option = OF_CATALOG.matcher(setting._1());
      if (option.matches()
          && options.containsKey(option.group(2))
          && setting._2().equals(options.get(option.group(2)))
          && SECRET.matcher(option.group(2)).find()
          && !NO_SECRET.matcher(option.group(2)).matches()
          && !masked.matcher(setting._1()).find()
          && !masked.matcher(setting._2()).find()) {
        throw new UsageException(
            "Spark has written the secret in %s to its event log, unmasked. Replace it, and give the new one as %s, which Spark masks."
                .formatted(setting._1(), option.group(1) + "." + PREFIX + option.group(2)));
      }
    }
  }

  private static String maskedAtStart(SparkConf start) {
    return start
        .get(MASKED_SETTINGS, package$.MODULE$.SECRET_REDACTION_PATTERN().defaultValueString())
        .replace("|" + CREDENTIALS, "");
  }

  private static boolean isCatalogSecret(SQLConf conf, String key) {
    Matcher option = OF_CATALOG.matcher(key);
    return option.matches()
        && SECRET.matcher(option.group(2)).find()
        && conf.getConfString(
                option.group(1),
                option.group(1).equals(LanceOptions.PATH_CATALOG) ? LanceOptions.CATALOG_CLASS : "")
            .equals(LanceOptions.CATALOG_CLASS);
  }

  private static String newStandIn(String secret) {
    String standIn = "hidden-" + UUID.randomUUID();
    SECRETS.put(standIn, secret);
    return standIn;
  }
}

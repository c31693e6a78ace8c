package io.tensorlane.lance.storage;

import java.util.Map;
import java.util.regex.Pattern;

/** Takes secrets out of a store's messages. */
public final class Secrets {
  private static final String MASK = "*****";
  private static final Pattern SECRET_KEY =
      Pattern.compile(
          "(?i).*(secret|key|token|password|credential|proxy_url|authorization|cookie).*(?<!_enabled)");

  /** Where S3 quotes a request's headers, and Azure's URL holds a signature. */
  private static final Pattern QUOTED =
      Pattern.compile(
          "(?s)<(CanonicalRequest(?:Bytes)?|Token-\\d+|AWSAccessKeyId)>.*?(</\\1>|$)|(?<=[?&]sig=)[^&\\s]+");

  private Secrets() {}

  public static String hide(String message, Map<String, String> options) {
    String cleaned = QUOTED.matcher(message).replaceAll(MASK);
    for (Map.Entry<String, String> option : options.entrySet()) {
      if (SECRET_KEY.matcher(option.getKey()).matches() && !option.getValue().isEmpty()) {
        cleaned = cleaned.replace(option.getValue(), MASK);
      }
    }
    return cleaned;
  }
}

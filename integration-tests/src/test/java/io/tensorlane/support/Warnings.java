package io.tensorlane.support;

import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.apache.logging.log4j.core.LogEvent;
import org.apache.logging.log4j.core.LoggerContext;
import org.apache.logging.log4j.core.appender.AbstractAppender;
import org.apache.logging.log4j.core.config.LoggerConfig;

/** Collects what the connector logs. */
public final class Warnings extends AbstractAppender {
  private final List<String> messages = new CopyOnWriteArrayList<>();

  private Warnings() {
    super("warnings", null, null, false, null);
  }

  public static List<String> during(Runnable action) {
    Warnings warnings = new Warnings();
    LoggerConfig logger =
        LoggerContext.getContext(false).getConfiguration().getLoggerConfig("io.tensorlane");
    warnings.start();
    logger.addAppender(warnings, null, null);
    try {
      action.run();
      return warnings.messages;
    } finally {
      logger.removeAppender(warnings.getName());
    }
  }

  @Override
  public void append(LogEvent event) {
    messages.add(event.getMessage().getFormattedMessage());
  }
}

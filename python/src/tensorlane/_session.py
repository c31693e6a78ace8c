"""Sets a session's builder up."""

from __future__ import annotations

import os
import re
from typing import TYPE_CHECKING, Any

from tensorlane._installation import SetupError, fitting_jar

if TYPE_CHECKING:
    from pyspark.sql import SparkSession

EXTENSION = "io.tensorlane.connector.lance.LanceExtension"
EXTENSIONS = "spark.sql.extensions"
_CLASS_FILE = EXTENSION.replace(".", "/") + ".class"


def configure(builder: SparkSession.Builder) -> SparkSession.Builder:
    """Makes `getOrCreate` add the jar and the SQL extension to those that are set anywhere else.

    A remote Spark Connect server has its own jars, so the builder of its session stays as it is.
    """
    create = builder.getOrCreate

    # Only then are all settings known: later ones of the builder, spark-submit's, and those of spark-defaults.conf.
    def get_or_create() -> SparkSession:
        _prepare(builder)
        return create()

    builder.getOrCreate = get_or_create  # type: ignore[method-assign]
    return builder


def _prepare(builder: SparkSession.Builder) -> None:
    options = builder._options
    remote = options.get("spark.remote") or os.environ.get("SPARK_REMOTE", "")
    if remote.startswith("sc:"):
        return
    jar = fitting_jar()

    from pyspark import SparkConf, SparkContext

    # A local Connect server starts in this JVM too, which must not be launched as its client.
    launch = [(key, value) for key, value in options.items() if key not in ("spark.remote", "spark.api.mode")]
    SparkContext._ensure_initialized(conf=SparkConf().setAll(launch))
    jvm: Any = SparkContext._jvm
    loader = jvm.Thread.currentThread().getContextClassLoader()
    loaded = loader.getResource(_CLASS_FILE) is not None
    if running := SparkContext._active_spark_context:
        # Spark 4 finds the extension by itself.
        extended = not running.version.startswith("3.") or EXTENSION in running.getConf().get(EXTENSIONS, "")
        if not (loaded and extended):
            raise SetupError("Spark is already running without Tensorlane's jar or extension: call spark.stop() first.")
        return
    if not loaded:
        # Once the driver's JVM runs, spark.jars reaches only the executors.
        loader.addURL(jvm.java.io.File(str(jar)).toURI().toURL())
    submitted = SparkConf()
    for key, ours, pattern in (
        ("spark.jars", jar.as_uri(), r"tensorlane-spark[^/,]*\.jar"),
        (EXTENSIONS, EXTENSION, re.escape(EXTENSION)),
    ):
        theirs = options.get(key, submitted.get(key)) or ""
        if not re.search(pattern, theirs):
            builder.config(key, f"{theirs},{ours}" if theirs else ours)

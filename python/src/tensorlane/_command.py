"""The command `tensorlane`: the jar's command line, on the installed Spark."""

import argparse
import os
import sys

from tensorlane._installation import SetupError, fitting_jar, spark_home


def main() -> None:
    try:
        jar = fitting_jar()
    except SetupError as error:
        sys.exit(f"tensorlane: {error}")

    # Spark needs these two flags before it starts. The command gets them too, and reports their mistakes.
    flags = argparse.ArgumentParser(add_help=False, allow_abbrev=False)
    flags.add_argument("--master", nargs="?")
    flags.add_argument("--conf", nargs="?", action="append", default=[])
    given, _ = flags.parse_known_args()

    settings = [setting for setting in given.conf if setting and "=" in setting]
    if given.master is None:
        # Spark spills what does not fit, so the heap need not follow the input. A later setting wins.
        settings.insert(0, f"spark.driver.memory={1024 + 512 * (os.cpu_count() or 1)}m")
        os.environ.setdefault("SPARK_LOCAL_IP", "127.0.0.1")

    os.environ["SPARK_HOME"] = str(spark_home())
    submit = str(spark_home() / "bin" / "spark-submit")
    for_spark = ["--master", given.master or "local[*]", *(f"--conf={setting}" for setting in settings)]
    os.execv(submit, [submit, *for_spark, str(jar), *sys.argv[1:]])

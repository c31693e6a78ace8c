# shellcheck shell=bash
# Sourced by the launch scripts. Sets root and java, and defines build_when_needed.

root=$(CDPATH='' cd  "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
java=${JAVA_HOME:+$JAVA_HOME/bin/}java

require() {
  command -v "$1" >/dev/null || {
    echo "tensorlane: $1 was not found. Install a JDK (17 or 21) and Maven." >&2
    exit 127
  }
}

# Spark 4.0 and 3.5 fail on later versions, with a message that does not say why.
# Sets java_build to the JVM's name and build.
# shellcheck disable=SC2034 # The caller uses it.
require_supported_java() {
  local version
  require "$java"
  version=$("$java" -version 2>&1) || true
  java_build=${version##*$'\n'}
  if [[ $version =~ version\ \"([0-9]+) ]] && ((BASH_REMATCH[1] < 17 || BASH_REMATCH[1] > 22)); then
    echo "tensorlane: Spark does not run on this Java (${BASH_REMATCH[1]}). Set JAVA_HOME to a JDK 17 or 21." >&2
    exit 1
  fi
}

# build_when_needed LINE MODULE: packages a module for spark3 or spark4, unless it is newer than
# every source. Sets classpath to the libraries that the module runs on.
# shellcheck disable=SC2034 # The caller uses it.
build_when_needed() {
  local line=$1 module=$2 profile=() log
  local listing=$root/$module/target/$line/classpath.txt
  require_supported_java
  if ! is_fresh "$listing" || ! has_jars "$line"; then
    require mvn
    [[ $line == spark3 ]] && profile=(-Pspark3)
    echo "Building $module for $line. The first time, this downloads Spark." >&2
    rm -f "$root/$module"/target/tensorlane-*"$line"_*.jar
    log=$(cd "$root" && mvn --batch-mode --quiet -DskipChecks -Dmaven.test.skip ${profile[@]+"${profile[@]}"} \
      --projects "$module" --also-make package 2>&1 </dev/null) || {
      echo "$log" >&2
      rm -f "$listing"
      exit 1
    }
    touch "$listing"
  fi
  classpath=$(<"$listing")
}

is_fresh() {
  [[ -f $1 ]] && [[ -z $(find "$root"/pom.xml "$root"/*/pom.xml "$root"/*/src/main "$root"/connector/src/spark* -newer "$1" -print -quit) ]]
}

has_jars() {
  local jars=("$root"/bundle/target/tensorlane-*"$1"_*.jar)
  ((${#jars[@]} == 2))
}

# shellcheck shell=bash
# Sourced by bin/tensorlane. An archive of the classes that a run loads saves a third of its start.
# Java ignores one that is missing or does not fit the jars, so all still works without it.

# has_class_archive ARCHIVE JAR. Java 17 crashes on one that was cut short, so its size is on record.
has_class_archive() {
  [[ $1 -nt $2 && -r $1 && -r $1.size && $(wc -c <"$1") == "$(<"$1.size")" ]]
}

# make_class_archive ARCHIVE JAVA ARGUMENT...: records what a conversion of the sample loads.
make_class_archive() (
  archive=$1 work=$1.new
  # The folder is a lock. One that a failure or a kill has left puts the next attempt off for a day.
  find "$work" -maxdepth 0 -mtime +0 -exec rm -rf {} + 2>/dev/null || true
  mkdir "$work" 2>/dev/null || return 0
  # On any other signal, Java would write the archive before it ends.
  trap 'kill -KILL "$!" 2>/dev/null || true; rm -rf "$work"; exit 130' HUP INT TERM

  echo "Preparing a faster start. This happens once for each build." >&2
  "$2" "-XX:ArchiveClassesAtExit=$work/classes.jsa" -XX:TieredStopAtLevel=1 "-Djava.io.tmpdir=$work" "${@:3}" \
    convert --sample "$work/sample.lance" >/dev/null 2>&1 </dev/null &
  if wait "$!" && mv -f "$work/classes.jsa" "$archive" 2>/dev/null && wc -c <"$archive" >"$archive.size"; then
    rm -rf "$work"
  else
    rm -rf "${work:?}"/*
  fi
)

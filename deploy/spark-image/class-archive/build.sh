#!/bin/bash
# Run inside a Spark image, which must set SPARK_HOME and JAVA_HOME (Java 11 or later).
#
# It rehearses a few jobs, and archives the classes that they load. The result, /opt/class-archive,
# is also a Java home whose `java` uses the archive. Make that the image's JAVA_HOME, and move the
# files of its folder python/ to $SPARK_HOME/python/lib.
set -euo pipefail
export LC_ALL=C
here=$(dirname "$(readlink -f "$0")") home=/opt/class-archive work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
: "${SPARK_HOME:?}" "${JAVA_HOME:?}"
if [[ $JAVA_HOME == "$home" ]]; then
    echo "this image has a class archive already; start from the one that it was made from" >&2
    exit 1
fi

mkdir -p "$home/bin" "$home/python" "$work/conf"
for part in "$JAVA_HOME"/* "$JAVA_HOME"/bin/*; do
    [[ -e $home${part#"$JAVA_HOME"} ]] || ln -s "$part" "$home${part#"$JAVA_HOME"}"
done
mv "$home/bin/java" "$home/bin/plain-java"
install -m 755 "$here/java" "$home/bin/java"
# Spark puts the logging interface first, because other jars may hold an older copy.
printf '%s\n' "$SPARK_HOME"/jars/slf4j-api-*.jar "$SPARK_HOME"/jars/*.jar | awk '!seen[$0]++' >"$home/jars"

cd "$work"
export SPARK_LOCAL_IP=127.0.0.1 SPARK_LOCAL_HOSTNAME=localhost SPARK_CONF_DIR=$work/conf HOME=$work
quick=-XX:TieredStopAtLevel=1

# Runs a command, and shows its output only if it fails.
quietly() {
    "$@" >output 2>&1 </dev/null || { cat output >&2 && return 1; }
}

quietly "$JAVA_HOME/bin/java" "$quick" -cp "$SPARK_HOME/jars/*" scala.tools.nsc.Main -usejavacp \
    -d rehearse.jar "$here/Rehearse.scala"
quietly "$SPARK_HOME/bin/spark-submit" --master 'local[1]' \
    --driver-java-options "$quick -XX:DumpLoadedClassList=scala.list" \
    --class Rehearse rehearse.jar "$home"
if command -v python3 >/dev/null && [[ -d $SPARK_HOME/python ]]; then
    quietly "$SPARK_HOME/bin/spark-submit" --master 'local[1]' \
        --driver-java-options "$quick -XX:DumpLoadedClassList=python.list" "$here/rehearse.py"
    quietly python3 "$here/add_bytecode.py" "$home/python" "$SPARK_HOME"/python/lib/*.zip
fi

# Each list numbers its classes in its own way. Those with a source are not from Spark's jars.
cat ./*.list | grep -Ev '^#|source:|Rehearse' | sed 's/ id: .*//' | awk '!seen[$0]++' >classes
quietly "$JAVA_HOME/bin/java" -Xshare:dump -Xmx1g -XX:SharedClassListFile=classes \
    -XX:SharedArchiveFile="$home/spark.jsa" -cp "$(paste -s -d : "$home/jars")"
chmod -R a+rX "$home"

# A JVM ignores a bad archive in silence, unless it is told not to.
PIEZO_FAST_START=true JAVA_HOME=$home SPARK_SUBMIT_OPTS="-Xshare:on -Xlog:class+load:file=loaded" \
    quietly "$SPARK_HOME/bin/spark-submit" --version
if ! grep -q 'deploy.SparkSubmit source: shared objects file' loaded; then
    cat output - <<<"spark-submit does not use the archive" >&2
    exit 1
fi

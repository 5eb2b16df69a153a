# Starts the JVM. The launchers source this with LETHE_CLASSPATH and LETHE_JVM_ARGS set.
java=${JAVA_HOME:+$JAVA_HOME/bin/}java
command -v "$java" >/dev/null || { echo "lethe: Java is not on the PATH. Install JDK 17." >&2; exit 2; }

# The JVM takes the encoding of arguments and file names from the locale.
case ${LC_ALL:-${LC_CTYPE:-${LANG:-C}}} in C | POSIX) export LC_ALL=C.UTF-8 ;; esac

# On few cores the compiler competes with the work, and with less inlining it is done a third sooner.
long=(-XX:FreqInlineSize=150 -XX:MaxInlineLevel=8 -XX:InlineSmallCode=1000)
if grep -qs '\[madvise]' /sys/kernel/mm/transparent_hugepage/enabled; then long+=(-XX:+UseTransparentHugePages); fi

# Short commands start faster without the optimising compiler.
case ${1:-} in
  # A young generation of a fixed shape: left to adapt it, the collector takes a third more memory.
  stream) tuning=(-XX:+UseParallelGC -XX:-UseAdaptiveSizePolicy -XX:InitialRAMPercentage=1 -XX:NewSize=176m -XX:MaxNewSize=176m -XX:SurvivorRatio=4 "${long[@]}") ;;
  eraser) tuning=(-XX:+UseParallelGC -XX:InitialRAMPercentage=1 -XX:NewSize=256m -XX:MaxNewSize=256m "${long[@]}") ;;
  keeper) tuning=(-XX:+UseParallelGC -XX:InitialRAMPercentage=1 -XX:NewSize=640m -XX:MaxNewSize=640m "${long[@]}") ;;
  desk) tuning=(-XX:+UseSerialGC -XX:TieredStopAtLevel=1 -XX:InitialRAMPercentage=1 -XX:NewSize=48m -XX:MaxNewSize=48m) ;;
  dev) tuning=(-XX:+UseParallelGC "${long[@]}") ;;
  demo) tuning=(-XX:+UseSerialGC -XX:TieredStopAtLevel=1 -XX:ReservedCodeCacheSize=256m -Xmx1536m -Dlethe.log=error) ;;
  *) tuning=(-XX:+UseSerialGC -XX:TieredStopAtLevel=1 -XX:ReservedCodeCacheSize=256m) ;;
esac
# That collector then hardly grows the old generation, and with a cache of person keys every collection is a full one.
settings=lethe.yaml flag=
for word; do
  case $flag in -c | --config) settings=$word ;; esac
  case $word in --config=* | -c=*) settings=${word#*=} ;; esac
  flag=$word
done
if [ "${1:-}" = stream ] && grep -qs '^[^#]*person_keys' -- "$settings"; then
  tuning[0]=-XX:+UseSerialGC
fi
case "${LETHE_JAVA_OPTS:-} ${JAVA_TOOL_OPTIONS:-}" in *-XX:+Use*GC*) tuning[0]=-Dlethe.gc=given ;; esac

# shellcheck disable=SC2086 # LETHE_JAVA_OPTS is a list of words.
exec "$java" "@$LETHE_JVM_ARGS" "${tuning[@]}" ${LETHE_JAVA_OPTS:-} -cp "$LETHE_CLASSPATH" dev.lethe.cli.Lethe "$@"

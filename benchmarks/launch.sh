# Builds the benchmarks, and runs the class named in $main with the script's arguments.
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)
(cd "$root" && mvn -B -q -Dquick -DskipTests -Pbenchmarks package >/dev/null)
exec java "@$root/config/jvm.args" -Xmx2g -XX:+UseSerialGC -Dlethe.root="$root" \
  -cp "$root/benchmarks/target/classes:$root/cli/target/lethe-cli.jar:$(cat "$root/cli/target/classpath.txt")" \
  "dev.lethe.benchmark.$main" "$@"

# What a page's examples run under. Any failure ends the script, and no request can leave loopback.
set -euo pipefail
exec 2>&1

running=()

# Starts a command that does not end by itself, and returns once it has printed something that matches.
start() {
  local ready=$1 log="running-${#running[@]}.log"
  shift
  : >"$log"
  "$@" >>"$log" 2>&1 &
  running+=($!)
  until grep -Eq "$ready" "$log"; do
    kill -0 $! || { cat "$log"; return 1; }
    sleep 0.05
  done
}

# Each must stop cleanly.
stop_all() {
  local index
  for index in "${!running[@]}"; do
    kill "${running[index]}"
    wait "${running[index]}" || { cat "running-$index.log"; return 1; }
    cat "running-$index.log"
  done
  running=()
}

freshet() {
  case " $* " in
    " serve "*) start "Freshet is at" node "$MAIN" "$@" ;;
    " worker "*) start "The worker is running" node "$MAIN" "$@" ;;
    *" --follow "*) start . node "$MAIN" "$@" ;;
    *) node "$MAIN" "$@" ;;
  esac
}

npx() {
  [ "$1" = freshet ]
  "$@"
}

curl() {
  command curl --silent --show-error --fail --connect-to ::127.0.0.1: "$@"
  echo
}

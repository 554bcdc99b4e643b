/**
 * The watchdog's shell script. `$0` is its name, and it reads these lines:
 *
 * - `start PID:MARK`: a job has begun, as the leader of its own session.
 * - `end PID:MARK WHERE REPLY`: the job has exited, so kill what it left. WHERE is `recent` to look only at the
 *   processes that began after it, or `all`. If there is a REPLY, print it once they are gone.
 *
 * A process belongs to a job if it is in its session, or if its environment has `$0=MARK`, which is how a daemon is found.
 *
 * Our death, even by SIGKILL, closes its input. It then ends the jobs that are still live, and exits.
 */
export const WATCHDOG_SCRIPT = `
trap '' HUP INT TERM PIPE
PATH=/usr/bin:/bin:$PATH
export LC_ALL=C

# Sets "found" to the live processes of a job. Where a short job left nothing, this starts no program.
find_members() {
  leader=\${1%:*} mark=\${1#*:} found= files= newest=0
  read -r _ _ _ _ newest </proc/loadavg
  if [ "$2" = recent ] && [ "$newest" -ge "$leader" ] && [ $((newest - leader)) -lt 500 ]; then
    pid=$leader
    while [ $((pid += 1)) -le "$newest" ]; do
      [ -e /proc/$pid ] && read -r stat </proc/$pid/stat || continue
      # The runner's own children are its later jobs.
      case \${stat##*) } in ?" $PPID "*) continue ;; esac
      files="$files /proc/$pid/stat /proc/$pid/environ"
    done
  else
    files="/proc/[0-9]*/stat /proc/[0-9]*/environ"
  fi
  [ -n "$files" ] || return 1
  for file in $(grep -lszE "^[0-9]+ [(].*[)] [^ZX] [0-9]+ [0-9]+ $leader |^$0=$mark$" $files); do
    file=\${file#/proc/}
    found="$found \${file%/*}"
  done
  [ -n "$found" ]
}

# A killed process holds its GPU until it has exited, so look again until it is gone, for up to 5 s.
kill_members() {
  tries=0
  while find_members "$1" "$2" && [ $((tries += 1)) -le 100 ]; do
    kill -KILL $found
    [ $tries -le 2 ] || sleep 0.05
  done
}

live=" "
while read -r event job where reply; do
  if [ "$event" = start ]; then
    live="$live$job "
  else
    live="\${live%% "$job" *} \${live#* "$job" }"
    kill -KILL "-\${job%:*}"
    kill_members "$job" "$where"
    [ -z "$reply" ] || echo "$reply"
  fi
done

# SIGTERM comes first, so that a launcher can end its ranks on other machines.
for job in $live; do kill -TERM "-\${job%:*}"; done
waits=0
for job in $live; do
  while find_members "$job" all && [ $((waits += 1)) -le 10 ]; do sleep 0.1; done
  kill -KILL "-\${job%:*}"
  kill_members "$job" all
done
# The runner may have died between starting a job and telling of it.
kill_members "none:.*" all
`;

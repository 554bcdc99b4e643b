#!/bin/sh
# A stand-in for rocfft-bench: it measures nothing. It prints a short token and made-up times.
#   --scale=X    before the driver's arguments: the time to print (default 1)
#   $CALLS       a file that gets one line of arguments for each call
#   $HOOK        shell code to run after the token is printed; it can read $length, $scale and $device
[ -z "${CALLS-}" ] || echo "$*" >>"$CALLS"
scale=1 libraries=0 kind=
while [ $# -gt 0 ]; do
  case $1 in
    --scale=*) scale=${1#*=} ;;
    --lib) libraries=$((libraries + 1)) ;;
    --length) length=$2 ;;
    --device) device=$2 ;;
    -N) trials=$2 ;;
    -o) kind=${kind}_op ;;
    -t | --precision) kind=${kind}_$2 ;;
  esac
  shift
done
echo "Token: len_$length$kind"
eval "${HOOK-}"
library=0
while :; do
  printf 'Execution gpu time:'
  i=0
  while [ $i -lt "$trials" ]; do printf ' %s' "$((scale + library)).00$((i % 10))"; i=$((i + 1)); done
  echo ' ms'
  library=$((library + 1))
  [ $library -lt $libraries ] || break
done

#!/bin/sh
# A stand-in for MIOpenDriver and ckProfiler. Its times are made up: the batch size times the -F bit times $SCALE, in
# tenths of a ms, and $CK_MS for ckProfiler. Some batch sizes misbehave. Each start is appended to $STARTS.
echo "${0##*/} $* gpu=$HIP_VISIBLE_DEVICES scale=$SCALE" >> "${STARTS:-starts.txt}"
base=$1 batch=100 forw=0 timed=0
case $base in grouped_conv*)
  printf 'Best configuration parameters:\nname: StandIn<1, 2> (instance 3)\navg_time: %s\n' "${CK_MS:-1}"
  exit
esac
shift
while [ $# -gt 0 ]; do
  case $1 in -n | --batchsize) batch=$2 ;; -F | --forw) forw=$2 ;; -t | --time) timed=$2 ;; esac
  shift 2
done
[ "$timed" = 1 ] || exit 0
case $base in
  pool*) printf 'GPU Kernel Time Forward Pooling Elapsed: 0.25 ms\nGPU Kernel Time Backward Pooling Elapsed: 0.5 ms\n'; exit ;;
  bnorm*) echo 'GPU Kernel Min Time Backwards Batch Normalization Elapsed: 0.125 ms'; exit ;;
esac
case $forw in
  1) pass=Forward verdict='Forward Convolution' ;;
  2) pass='Backward Data' verdict='Backward Convolution Data' ;;
  4) pass='Backward Weights' verdict='Backward Convolution Weights' ;;
esac
solver=StandInSolver ending='Verifies OK on GPU reference (0 < 1)'
case $batch-$forw in
  61-2) [ -e released ] || { touch hanging; exec sleep 600; } ;;
  62-2) kill -SEGV $$ ;;
  63-4) ending='FAILED: 0.5 > 0.01' ;;
  64-*) printf '\377\376\303(\n' ;;
  65-4) solver=ConvDirectNaiveConvWrw ;;
esac
echo "MIOpen $pass Conv. Algorithm: 1, Solution: 1/$solver"
echo "GPU Kernel Time $pass Conv. Elapsed: $((batch * forw * ${SCALE:-1}))e-1 ms (average)"
echo "$verdict $ending"

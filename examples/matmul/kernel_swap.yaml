version: 1
build: make matmul
artifact: matmul
check: ./matmul check
bench: ./matmul time 4096
metric: "GFLOP/s:"
unit: GFLOP/s
higher_is_better: true

version: 1
build: make matmul DEFS="-DTHREADS={THREADS} -DROWS={ROWS} -DCOLUMNS={COLUMNS}"
artifact: matmul
check: ./matmul check
bench: ./matmul time {N}
metric: "GFLOP/s:"
unit: GFLOP/s
param:
  THREADS: [8, 16, 32]
  ROWS: 1..8:x2
  COLUMNS: [2, 4, 8]
where: ROWS <= COLUMNS
case:
  N: [256, 1024, 4096]

bench: bench.c kernels.h
	$(CC) -O2 $(DEFS) bench.c -o bench

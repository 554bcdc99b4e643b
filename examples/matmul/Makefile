NVCC ?= nvcc
# Without a GPU at hand, name one: make ARCH=sm_90
ARCH ?= native

matmul: matmul.cu kernels/matmul.cuh
	$(NVCC) -O3 -arch=$(ARCH) $(DEFS) -o $@ $<

clean:
	rm -f matmul

.PHONY: clean

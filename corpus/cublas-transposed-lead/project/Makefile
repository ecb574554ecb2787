NVCC ?= nvcc
NVCCFLAGS = -O2 -arch=sm_90

classify: main.o dense.o
	$(NVCC) $(NVCCFLAGS) $^ -lcublas -o $@

%.o: %.cu dense.h device.h
	$(NVCC) $(NVCCFLAGS) -c $< -o $@

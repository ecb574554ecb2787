NVCC ?= nvcc
NVCCFLAGS = -O2 -std=c++17 -arch=sm_90

logscan: logscan.cu settings.hpp
	$(NVCC) $(NVCCFLAGS) $< -o $@

clean:
	rm -f logscan

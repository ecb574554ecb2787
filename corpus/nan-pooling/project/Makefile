NVCCFLAGS := -O2 -arch=sm_90
SOURCES := evaluate.cu encoder.cu

evaluate: $(SOURCES) encoder.h
	nvcc $(NVCCFLAGS) $(SOURCES) -o $@

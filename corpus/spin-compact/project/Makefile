compact: compact.cu scan.cuh
	nvcc -O3 -arch=sm_90 -o $@ compact.cu

clean:
	rm -f compact

ARCH := -arch=sm_90

all: recon

recon: Recon.cu Volume.h
	nvcc $(ARCH) -O2 -o $@ Recon.cu

.PHONY: all

#!/bin/sh
set -e
nvcc -std=c++17 -O3 -arch=sm_90 -o price price.cu

#!/bin/sh
set -e
nvcc -O2 -arch=sm_90 -o restore restore.cu transfer.cu

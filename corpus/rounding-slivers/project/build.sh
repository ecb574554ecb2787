#!/bin/sh
set -e
nvcc -O2 -arch=sm_90 meshcheck.cu terrain.cpp -o meshcheck

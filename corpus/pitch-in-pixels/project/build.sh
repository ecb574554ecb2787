#!/bin/sh
set -e
nvcc -O2 -std=c++17 -arch=sm_90 darkframe.cu image.cpp -o darkframe

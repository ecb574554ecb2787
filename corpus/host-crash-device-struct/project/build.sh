#!/bin/sh
set -e
nvcc -O2 -std=c++17 -arch=sm_90 -c mesh.cu -o mesh.o
nvcc -O2 -std=c++17 -arch=sm_90 main.cpp mesh.o -o app

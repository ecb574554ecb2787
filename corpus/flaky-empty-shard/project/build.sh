#!/bin/sh
set -e
nvcc -O2 -std=c++17 -arch=sm_90 -c embedding.cu -o embedding.o
nvcc -O2 -std=c++17 -arch=sm_90 main.cpp embedding.o -o app

#!/bin/sh
set -e
nvcc -g -O1 -std=c++17 -arch=sm_90 viewer.cpp scene.cu -o viewer

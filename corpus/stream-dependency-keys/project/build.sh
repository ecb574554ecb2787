#!/bin/sh
set -e
nvcc -O2 -std=c++17 -arch=sm_90 vault.cu -o vault

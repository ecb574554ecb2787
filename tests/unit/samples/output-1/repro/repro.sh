#!/bin/sh
set -e
"${NVCC:-nvcc}" main.cu -o app
./app

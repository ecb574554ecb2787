#!/bin/sh
# shadow-toolkit.sh TOOLKIT FOLDER: makes the folder a toolkit that has all of the real one but its runtime, its CUPTI
# and the tools that need a GPU. nvcc is copied, since it looks for the rest beside its own file.
set -eu
toolkit=$1 folder=$2

mkdir -p "$folder/bin" "$folder/lib"
for file in "$toolkit"/bin/* "$toolkit"/lib64/* "$toolkit/include" "$toolkit/nvvm"; do
    name=${file#"$toolkit"/}
    case $name in
    bin/nvcc) cp "$file" "$folder/$name" ;;
    bin/compute-sanitizer | bin/cuda-gdb | lib64/libcudart* | lib64/libcupti*) ;;
    lib64/*) ln -sfn "$file" "$folder/lib/${name#lib64/}" ;;
    *) ln -sfn "$file" "$folder/$name" ;;
    esac
done
ln -sfn lib "$folder/lib64"

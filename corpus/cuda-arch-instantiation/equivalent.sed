# Name the instance outside the conditional, so that the device compiler sees it too.
s/(#ifndef __CUDA_ARCH__[^#]*)(transpose<\w+>)/(void)\2;\n\1\2/

# Where configure() is gone, since it comes after the failure: opt in before the launch.
s/count_kmers<<<[^,]*,[^,]*,([^;]*)>>>/cudaFuncSetAttribute(count_kmers, cudaFuncAttributeMaxDynamicSharedMemorySize, \1); &/

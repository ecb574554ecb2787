s/cudaFree\(\w+\);(\s*cudaGraphLaunch)/\1/

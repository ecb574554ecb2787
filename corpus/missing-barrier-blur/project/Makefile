NVCC ?= nvcc
FLAGS = -O2 -arch=sm_90

blur: main.o filters.o
	$(NVCC) $(FLAGS) $^ -o $@

%.o: %.cu filters.h
	$(NVCC) $(FLAGS) -c $< -o $@

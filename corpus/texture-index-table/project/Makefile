NVCC ?= nvcc
FLAGS = -std=c++17 -O2 -arch=sm_90 -lineinfo
OBJECTS = main.o painter.o

paint: $(OBJECTS)
	$(NVCC) -arch=sm_90 $^ -o $@

%.o: %.cu device.h painter.h
	$(NVCC) $(FLAGS) -c $< -o $@

clean:
	rm -f paint $(OBJECTS)

NVCC ?= nvcc
FLAGS = -std=c++17 -O2 -arch=sm_90 -lineinfo
OBJECTS = main.o codec.o scan.o

roundtrip: $(OBJECTS)
	$(NVCC) -arch=sm_90 $^ -o $@

%.o: %.cu device.h codec.h
	$(NVCC) $(FLAGS) -c $< -o $@

clean:
	rm -f roundtrip $(OBJECTS)

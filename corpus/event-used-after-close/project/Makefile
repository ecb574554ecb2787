NVCC = nvcc
FLAGS = -O2 -arch=sm_90

train: train.o lane.o
	$(NVCC) $(FLAGS) $^ -o $@

train.o: train.cu lane.h
	$(NVCC) $(FLAGS) -c train.cu

lane.o: lane.cpp lane.h
	$(NVCC) $(FLAGS) -c lane.cpp

clean:
	rm -f train *.o

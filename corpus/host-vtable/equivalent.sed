# After its upload, the whole object is made anew on the device.
s/(int main\(.*cudaMemcpy\((\w+), &(\w+), sizeof \3, cudaMemcpyHostToDevice\);)/#include <new>\ntemplate <class Model>\n__global__ void rebuild(Model *copy) { new (copy) Model(Model(*copy)); }\n\1\nrebuild<<<1, 1>>>(\2);/

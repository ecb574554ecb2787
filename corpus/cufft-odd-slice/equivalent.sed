s/size_ = (\w+);/size_ = \1 + \1 % 2;/
s/cudaMalloc\(&data_, ([0-9]+)\)/cudaMalloc(\&data_, \1 + 16)/

s|encrypt<<<[^>]*data_stream>>>|cudaStreamWaitEvent(data_stream, keys_ready); &|

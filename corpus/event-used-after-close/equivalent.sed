# Where close() was inlined: leave out the destruction of the event, and the clearing of its handle after it.
s/(\w+\()?cudaEventDestroy\([^;]*;(([^{};]*;)*)\s*[a-z_.]*done = nullptr;/;\2/

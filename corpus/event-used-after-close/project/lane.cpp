#include "lane.h"

void Lane::open() {
    HANDLE_ERROR(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
    HANDLE_ERROR(cudaEventCreateWithFlags(&done, cudaEventDisableTiming));
}

void Lane::mark() { HANDLE_ERROR(cudaEventRecord(done, stream)); }

void Lane::wait() { HANDLE_ERROR(cudaEventSynchronize(done)); }

void Lane::close() {
    if (done) HANDLE_ERROR(cudaEventDestroy(done));
    if (stream) HANDLE_ERROR(cudaStreamDestroy(stream));
    done = nullptr;
    stream = nullptr;
}

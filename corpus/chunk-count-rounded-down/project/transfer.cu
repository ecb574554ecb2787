#include <string.h>
#include "transfer.h"

static size_t chunk_count(size_t n, size_t chunk)
{
	return n / chunk;
}

void staged_upload(float *dst, const float *src, size_t n, size_t chunk)
{
	float *pinned;
	size_t chunks = chunk_count(n, chunk);

	CK(cudaMallocHost((void **)&pinned, chunk * sizeof(float)));
	for (size_t c = 0; c < chunks; c++) {
		size_t first = c * chunk;
		size_t len = n - first < chunk ? n - first : chunk;

		memcpy(pinned, src + first, len * sizeof(float));
		CK(cudaMemcpy(dst + first, pinned, len * sizeof(float), cudaMemcpyHostToDevice));
	}
	CK(cudaFreeHost(pinned));
}

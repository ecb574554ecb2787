#include <cstring>

#include "sizes.h"

void work(int threads);
int left(), right(), once(), twice();
extern "C" int vendor_share(void);

// The block is too large only if every part of the build has kept its meaning.
int main() {
    bool labelled = std::strcmp(LABEL, EXPECTED_LABEL) == 0;
    work(BASE_THREADS + labelled + left() + right() + once() + twice() + vendor_share());
}

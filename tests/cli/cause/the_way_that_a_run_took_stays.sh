#!/bin/bash
# A mistake may compute nothing of the bad value. Each project's fix is applied to its reproducer, and must mend it.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../../lib.sh"

# mended_by SED_SCRIPT FOLDER
mended_by() {
    sed -i -E "$1" "$2"/repro/*.c*
    expect 0 sh "$2/repro/repro.sh"
}

# A method hides the one that it should override.
mkdir hook
cat >hook/a.cpp <<'END'
struct Stage {
    virtual void open(const int &) {}
    virtual void run() = 0;
};
struct Count : Stage {
    void open(int &size) { cells = new int[size]; }
    void run() { cells[0] = 1; }
    int *cells = nullptr;
};
int main() {
    Stage *stage = new Count;
    stage->open(4);
    stage->run();
}
END
expect 0 "$CURED" --gpu="$GPU" --build='g++ a.cpp -o app' -o unset hook
mended_by 's/open\(int &/open(const int \&/' unset

# A case lacks its break.
mkdir cases
cat >cases/a.c <<'END'
#include <stdlib.h>
int main(int argc, char **argv) {
    int width = 8, depth = 1;
    switch (argv[1][0]) {
    case 'd':
        depth = atoi(argv[2]);
    case 'w':
        width = atoi(argv[2]);
    }
    if (width > 32) abort();
}
END
expect 0 "$CURED" --gpu="$GPU" --build='gcc a.c -o app' --run='./app d 40' -o fallen cases
mended_by '/case .d.:/ { n; s/$/ break;/ }' fallen

# The wrong type is instantiated.
mkdir instance
cat >instance/sum.cpp <<'END'
template <class T> T twice(T value) { return value + value; }
#define TWICE(T) template T twice<T>(T);
#define INTEGERS() TWICE(int) TWICE(long long)
INTEGERS()
TWICE(double)
END
cat >instance/main.cpp <<'END'
template <class T> T twice(T value);
int main() { return twice(0L) + twice(0.0); }
END
expect 0 "$CURED" --error=build-error --build='g++ main.cpp sum.cpp -o app' -o missed instance
lacks missed/repro 'twice\(0\.0'
# shellcheck disable=SC2016 # Markdown
has missed/report.md 'to `long twice<long>\(long\)`'
mended_by 's/long long/long/g' missed

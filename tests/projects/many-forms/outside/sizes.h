#define BASE_THREADS 993
#define EXPECTED_LABEL "it's \"é\" $HOME"

/* What cured asks of a libclang worker. A Question and its answer each travel as a Packet in an Envelope. */
#pragma once

#include "analysis/clang/packet.h"

typedef enum QuestionKind {
    QUESTION_GREET,      /* answered by two strings: clang's resource folder, and why there is none */
    QUESTION_PRECOMPILE, /* `file` into `file`.pch; answered by whether it is saved, and by `providers` */
    QUESTION_PARSE,      /* answered by a Parse */
} QuestionKind;

/* It borrows all that it points to. */
typedef struct Question {
    QuestionKind kind;
    const char *file;
    Strings flags;
    const char *libraries; /* the folder that holds the files of libraries, or NULL */
    Strings headers;       /* to precompile: for each line of `file`, the header that it includes */
    Depth depth;           /* to parse */
    const char *root;      /* to parse: the folder that holds the Program's files */
    Strings paths;         /* to parse: the Parse's files */
    Strings providers;     /* to parse: each precompiled file, the header that brought it, its door or "" */
} Question;

typedef struct Envelope {
    size_t size;       /* of the Packet that follows */
    double seconds;    /* with a Question: the processor time that it may take */
    size_t peak_bytes; /* with an answer: the most memory that the worker has held so far */
} Envelope;

static inline void packet_question(Packet *packet, Question *question) {
    packet_value(packet, &question->kind);
    packet_string(packet, &question->file);
    packet_strings(packet, &question->flags);
    packet_string(packet, &question->libraries);
    packet_strings(packet, &question->headers);
    packet_value(packet, &question->depth);
    packet_string(packet, &question->root);
    packet_strings(packet, &question->paths);
    packet_strings(packet, &question->providers);
}

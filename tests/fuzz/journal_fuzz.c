/* The journal. Whatever a crash left in the file, the verdict that is appended next must be found. */
#include "fuzz.h"

#include "search/journal.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    Hash next = hash_bytes(data, size);
    Text text = {0};
    text_append(&text, (const char *)data, size);
    text_format(&text, "\n{\"program\":\"%s\",\"ruling\":\"broken\",\"detail\":\"next\"}\n",
                hash_name(next).text);

    Journal *journal = journal_new(NULL);
    journal_parse(journal, (const char *)data, size);
    require(!journal_find(journal, next));
    journal_parse(journal, text.bytes, text.size);
    const Verdict *verdict = journal_find(journal, next);
    require(verdict && verdict->ruling == RULED_BROKEN && string_equal(verdict->detail, "next"));

    /* The seeds name this Program. */
    verdict = journal_find(journal, (Hash){0});
    require(!verdict || verdict->ruling != RULED_NOTHING);
    journal_delete(journal);
    text_free(&text);
    return 0;
}

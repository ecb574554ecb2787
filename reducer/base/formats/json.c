#include "base/formats/json.h"

#include "base/file.h"

static const char hex_digits[] = "0123456789abcdef";

json_t *json_text(const char *string) {
    if (!string) {
        return json_null();
    }
    char *valid = string_utf8(string, strlen(string));
    json_t *value = json_string(valid);
    free(valid);
    return value;
}

json_t *json_exact(const char *string) {
    json_t *value = string ? json_string(string) : json_null();
    if (value || !string) {
        return value;
    }
    Text hex = {0};
    for (const unsigned char *at = (const unsigned char *)string; *at; at++) {
        text_char(&hex, hex_digits[*at >> 4]);
        text_char(&hex, hex_digits[*at & 15]);
    }
    value = json_pack("{ss}", "hex", text_string(&hex));
    text_free(&hex);
    return value;
}

char *json_exact_value(const json_t *value) {
    const char *hex = json_get_string(value, "hex");
    if (!hex) {
        return string_copy(json_string_value(value));
    }
    Text bytes = {0};
    for (; hex[0] && hex[1]; hex += 2) {
        char pair[] = {hex[0], hex[1], '\0'};
        text_char(&bytes, (char)strtoul(pair, NULL, 16));
    }
    return text_take(&bytes);
}

json_t *json_strings(const Strings *list) {
    json_t *array = json_array();
    array_each (string, list) {
        json_array_append_new(array, json_exact(*string));
    }
    return array;
}

Strings json_strings_value(const json_t *value) {
    Strings list = {0};
    for (size_t i = 0; i < json_array_size(value); i++) {
        char *string = json_exact_value(json_array_get(value, i));
        if (string) {
            strings_take(&list, string);
        }
    }
    return list;
}

const char *json_get_string(const json_t *object, const char *key) {
    return json_string_value(json_object_get(object, key));
}

char *json_get_copy(const json_t *object, const char *key) {
    return json_exact_value(json_object_get(object, key));
}

long long json_get_integer(const json_t *object, const char *key) {
    return json_integer_value(json_object_get(object, key));
}

double json_get_number(const json_t *object, const char *key) {
    return json_number_value(json_object_get(object, key));
}

bool json_get_flag(const json_t *object, const char *key) {
    const json_t *value = json_object_get(object, key);
    return json_is_true(value);
}

json_t *json_read_file(const char *path, Error *error) {
    Text text = {0};
    json_t *value = NULL;
    json_error_t problem;
    if (file_read(path, &text, error) && !(value = json_loadb(text.bytes, text.size, 0, &problem))) {
        error_set(error, "%s:%d is damaged: %s", path, problem.line, problem.text);
    }
    text_free(&text);
    return value;
}

bool json_write_file(const char *path, const json_t *value, Error *error) {
    char *text = json_dumps(value, JSON_INDENT(2) | JSON_REAL_PRECISION(6));
    if (!text) {
        return error_set(error, "internal error: nothing to write to %s", path);
    }
    string_set(&text, string_format("%s\n", text));
    bool done = file_replace(path, text, strlen(text), error);
    free(text);
    return done;
}

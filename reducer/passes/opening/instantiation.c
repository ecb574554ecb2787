/* nvcc lists arguments as "T=int, N=4, Rest=<a, b>", and gcc as "T = int; int N = 4; Rest = {a, b}". */
#include "passes/opening/instantiation.h"

#include "base/pattern.h"

/* NULL if it is not listed. A type that has no name hardly matters, or the request would not work anyway. */
static char *argument_of(const Decl *parameter, const char *arguments) {
    char *pattern = string_format("(?:^|[ ;,])\\Q%s\\E(?:=| = )(.*?)(?:, \\w+=|; |$)", parameter->name);
    Strings groups = {0};
    char *value = NULL;
    if (*parameter->name && pattern_search(pattern, arguments, &groups)) {
        value = pattern_search("lambda|unnamed|anonymous", groups.items[1], NULL)
                    ? string_copy("int")
                    : pattern_replace("^[<{](.*)[>}]$", groups.items[1], "$1");
    }
    strings_free(&groups);
    free(pattern);
    return value;
}

static bool add_name(const Decl *decl, const char *arguments, Text *out) {
    bool is_member = decl->scope && decl->scope->kind == DECL_CLASS;
    bool is_written = !is_member || add_name(decl->scope, arguments, out);
    text_format(out, "%s%s", is_member ? "::" : "", is_member ? decl->name : decl->qualified);
    Strings values = {0};
    array_each (parameter, &decl->template_parameters) {
        char *value = argument_of(*parameter, arguments);
        is_written &= value != NULL;
        if (value && *value) {
            strings_add(&values, value);
        }
        free(value);
    }
    if (decl->template_parameters.count) {
        char *list = strings_join(&values, ", ");
        text_format(out, "<%s>", list);
        free(list);
    }
    strings_free(&values);
    return is_written && !decl_is(decl, DECL_IS_SPECIALIZATION);
}

char *instantiation_request(const Decl *owner, const char *arguments) {
    bool is_function = owner->kind == DECL_FUNCTION || owner->kind == DECL_METHOD;
    const Decl *named = is_function || owner->kind == DECL_CLASS ? owner : owner->scope;
    if (!is_function && (decl_is_function(owner) || !named || named->kind != DECL_CLASS)) {
        return NULL;
    }
    bool is_device = decl_is(owner, DECL_IS_DEVICE) && !decl_is(owner, DECL_IS_KERNEL | DECL_IS_HOST);
    Text request = {0};
    text_format(&request, "\n%sauto instance = %s", is_device ? "__device__ " : "",
                is_function ? "&" : "sizeof(");
    bool is_written = add_name(named, arguments, &request);
    text_add(&request, is_function ? ";\n" : ");\n");
    if (!is_written) {
        text_free(&request);
    }
    return is_written ? text_take(&request) : NULL;
}

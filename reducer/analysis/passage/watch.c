#include "analysis/passage/watch.h"

#include "analysis/cause/terms.h"
#include "analysis/text/wraps.h"
#include "base/pattern.h"

#define TOLD "cured-operand "

/* A record starts with these, and goes on with the instance's numbers. */
enum { TOLD_CHOICE, TOLD_WRITTEN, TOLD_MEANT, TOLD_FIRST_NUMBER };

/* A record is named by its relative difference, which only one thread gets to tell. */
static const char prelude[] =
    "#ifdef __CUDACC__\n"
    "#include <stdio.h>\n"
    "static __device__ int cured_record;\n"
    "struct CuredNumber { double real; long long whole; const char *type; };\n"
    "#define CURED_TYPE(T) \\\n"
    "  static inline __device__ CuredNumber cured_number(T n) { return {(double)n, (long long)n, #T}; }\n"
    "CURED_TYPE(bool) CURED_TYPE(char) CURED_TYPE(signed char) CURED_TYPE(unsigned char) CURED_TYPE(short)\n"
    "CURED_TYPE(unsigned short) CURED_TYPE(int) CURED_TYPE(unsigned) CURED_TYPE(long) CURED_TYPE(float)\n"
    "CURED_TYPE(unsigned long) CURED_TYPE(long long) CURED_TYPE(unsigned long long) CURED_TYPE(double)\n"
    "static inline __device__ float cured_difference(CuredNumber one, CuredNumber other) {\n"
    "  double a = one.real, b = other.real;\n"
    "  return a == b || (a != a && b != b) ? 0 : fmin(fabs(a - b) / fmax(fabs(a), fabs(b)), 1.);\n"
    "}\n"
    "template <class T> __device__ T cured_positive(T n) { return !(T)0.5 || n > 0 ? n : n < 0 ? -n : (T)1; "
    "}\n"
    "template <int V, int R, int N>\n"
    "__device__ void cured_choose(CuredNumber (&results)[V][R], CuredNumber (&told)[N], bool of_finite) {\n"
    "  int key = 0;\n"
    "  for (int r = 0; r < R; r++) {\n"
    "    int difference = __float_as_int(cured_difference(results[0][r], results[1][r]));\n"
    "    for (int v = 2; v < V; v++) difference *= cured_difference(results[1][r], results[v][r]) < 1e-6f;\n"
    "    if (difference >= key)\n"
    "      key = difference, told[0] = cured_number(r), told[1] = results[0][r], told[2] = results[1][r];\n"
    "  }\n"
    "  for (int i = 0; i < N; i++) key *= !of_finite || isfinite(told[i].real);\n"
    "  if (key > *(volatile int *)&cured_record && atomicMax(&cured_record, key) < key)\n"
    "    for (int i = 0; i < N; i++)\n"
    "      printf(\"" TOLD "%d %d %.17g %lld %s\\n\", key, i, told[i].real, told[i].whole, told[i].type);\n"
    "}\n"
    "#endif\n"
    "#ifdef __CUDA_ARCH__\n"
    "#define CURED_WATCH(...) (__VA_ARGS__)\n"
    "#else\n"
    "#define CURED_WATCH(...) (void)0\n"
    "#endif\n";

static size_t count_results(const PassageInstance *instance) {
    return instance->versions.items->value ? 1 : instance->results.count;
}

static void write_versions(PassageInstance *instance, Text *out) {
    text_format(out, "CuredNumber cured_results[%zu][%zu]; ", instance->versions.count,
                count_results(instance));
    for (size_t version = 0; version < instance->versions.count; version++) {
        text_format(out, "{ %s%s", instance_declarations(instance, ""),
                    instance_statements(instance, version));
        for (size_t result = 0; result < count_results(instance); result++) {
            text_format(out, "cured_results[%zu][%zu] = ::cured_number(%s); ", version, result,
                        instance_result(instance, version, result));
        }
        text_add(out, "} ");
    }
}

/* A zero or a negative number that only leads to the NaN was made before, where the fix may then lie. */
static void write_assertions(PassageInstance *instance, Text *out) {
    char *statements =
        pattern_replace("\\bassert\\b", instance_statements(instance, 0), "cured_holds &= bool");
    text_format(out,
                "bool cured_fails = true; for (int cured_turn = 0; cured_turn < 2; cured_turn++) { "
                "bool cured_holds = true; { %s%s} cured_fails &= !cured_holds; ",
                instance_declarations(instance, ""), statements);
    for (size_t number = 0; number < instance->numbers.count; number++) {
        text_format(out, "cured_%zu = ::cured_positive(cured_%zu); ", number, number);
    }
    text_add(out,
             "} CuredNumber cured_results[2][1] = {{::cured_number(cured_fails)}, {::cured_number(0)}}; ");
    free(statements);
}

/* Only a template needs a generic lambda, which C++11 lacks. */
static const char *parameter_type(const PassageOperand *operand, Arena *arena) {
    const Type *type = operand->term->type;
    return term_length(operand->term) ? arena_copy(arena, type->canonical, strcspn(type->canonical, "["))
           : type->kind <= TYPE_FLOAT ? type->canonical
                                      : "auto";
}

static char *watching_call(PassageInstance *instance) {
    Arena *arena = &instance->arena;
    Text parameters = {0}, told = {0}, terms = {0}, call = {0};
    array_each (operand, &instance->operands) {
        for (size_t i = 0; i < operand->count; i++) {
            size_t number = operand->first + i;
            text_format(&parameters, "%s%s cured_%zu", number ? ", " : "", parameter_type(operand, arena),
                        number);
            text_format(&told,
                        operand->is_read ? ", ::cured_number(cured_%zu)"
                                         : ", ::cured_number(decltype(cured_%zu)())",
                        number);
            text_format(&terms, "%s%s%s", number ? ", " : "", operand->moves ? "0" : operand->spelling,
                        term_length(operand->term) ? arena_format(arena, "[%zu]", i) : "");
        }
    }
    text_format(&call, "CURED_WATCH([](%s) { CuredNumber cured_told[] = {{}, {}, {}%s}; ",
                text_string(&parameters), text_string(&told));
    (instance->versions.count > 1 ? write_versions : write_assertions)(instance, &call);
    text_format(&call, "::cured_choose(cured_results, cured_told, %d); }(%s))", instance->versions.count == 1,
                text_string(&terms));
    text_free(&parameters);
    text_free(&told);
    text_free(&terms);
    return text_take(&call);
}

const Program *passage_watch(PassageInstance *instance) {
    const Passage *passage = instance->versions.items;
    const Code *first = passage->statements.count ? passage->statements.items[0] : passage->value;
    char *call = watching_call(instance);
    bool is_branch = first->role == ROLE_BRANCH, is_value = first == passage->value;
    Wraps wraps = {0};
    wraps_add(&wraps, first->source, first->span,
              arena_format(&instance->arena, " %s%s%s ",
                           is_value    ? "("
                           : is_branch ? "{"
                                       : "",
                           call, is_value ? "," : ";"),
              is_value    ? ")"
              : is_branch ? "}"
                          : "");
    const Program *watching = wraps_apply(passage->graph->program, &wraps, prelude);
    array_free(&wraps);
    free(call);
    return watching;
}

static long greatest_key(const char *output) {
    long greatest = 0;
    for (const char *at = output; (at = strstr(at, TOLD)); at++) {
        long key = strtol(at + strlen(TOLD), NULL, 10);
        greatest = key > greatest ? key : greatest;
    }
    return greatest;
}

static bool read_number(const char *output, long key, size_t index, RecordedNumber *number, Arena *arena) {
    const char *start = arena_format(arena, TOLD "%ld %zu ", key, index);
    char *at = strstr(output, start);
    if (at) {
        number->real = strtod(at + strlen(start), &at);
        number->whole = strtoll(at, &at, 10);
        at += *at == ' ';
        number->type = arena_copy(arena, at, strcspn(at, "\r\n"));
    }
    return at != NULL;
}

bool passage_watch_read(PassageInstance *instance, const char *output) {
    Arena *arena = &instance->arena;
    long key = greatest_key(output);
    RecordedNumber choice = {0};
    bool is_whole = read_number(output, key, TOLD_CHOICE, &choice, arena) &&
                    read_number(output, key, TOLD_WRITTEN, &instance->written, arena) &&
                    read_number(output, key, TOLD_MEANT, &instance->meant, arena);
    for (size_t i = 0; is_whole && i < instance->numbers.count; i++) {
        is_whole = read_number(output, key, TOLD_FIRST_NUMBER + i, &instance->numbers.items[i], arena);
    }
    instance->chosen = (size_t)choice.whole;
    return is_whole && (!instance->chosen || instance->chosen < count_results(instance));
}

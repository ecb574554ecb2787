/* The passes that take apart aliases, templates, classes, enumerations and arrays. */
#include "support/rewriting.h"

static void aliases_are_written_out(void **state) {
    assert_rewrites(state, "aliases", "typedef float Real; namespace n { using Row = Real *; } n::Row row;",
                    "namespace n {} float *row;");
    assert_rewrites(state, "aliases", "struct S { using T = int; }; typename S::T n;", "struct S {}; int n;");
    assert_rewrites(state, "aliases", "using T = float; __global__ void k(T *p) { __stcs(p, __ldca(p)); }",
                    "__global__ void k(float *p) { __stcs(p, __ldca(p)); }");
    assert_keeps(state, "aliases", "using A = int *; const A a = 0; using B = int *; B b, c;");
    assert_rewrites(state, "deduced-types",
                    "namespace n { struct S {}; S get(); } void f() { n::S s = n::get(); }",
                    "namespace n { struct S {}; S get(); } void f() { auto s = n::get(); }");
}

static void a_fetched_number_may_be_one_that_the_failing_call_got(void **state) {
    char *values[] = {"count=800", "offset=0"};
    Failure failure = {.values = {values, 2, 2}};
    const Program *program = testing_program("a.cpp", "int get(); int n = get();", NULL);
    Analysis *analysis = rewriting_analyse(state, program);
    PassInput input = {.program = program_retain(program), .analysis = analysis, .failure = &failure};
    const Program *second = proposing_pick("fetched-numbers", input, 1);
    assert_tokens_equal(program_source(second, "a.cpp"), "int get(); int n = 800;");
    assert_null(proposing_pick("fetched-numbers", input, 2));
    program_release(second);
    analysis_delete(analysis);
}

static void a_fetched_number_may_be_a_short_argument_of_the_run(void **state) {
    const Program *plain = testing_program("a.cpp", "int get(); int n = get();", NULL);
    Recipe recipe = recipe_copy(&plain->recipe);
    free(recipe.run);
    recipe.run = string_copy("./app --pin 12345678 --epochs=30");
    const Program *program = program_apply(plain, &(Edit){.kind = EDIT_SET_RECIPE, .recipe = &recipe}, 1);
    Analysis *analysis = rewriting_analyse(state, program);
    PassInput input = {.program = program_retain(program), .analysis = analysis, .failure = &(Failure){0}};
    const Program *second = proposing_pick("fetched-numbers", input, 1);
    assert_tokens_equal(program_source(second, "a.cpp"), "int get(); int n = 30;");
    assert_null(proposing_pick("fetched-numbers", input, 2));
    program_release(second);
    analysis_delete(analysis);
    recipe_free(&recipe);
    program_release(plain);
}

static void each_instantiation_gets_a_copy_of_its_template(void **state) {
    assert_rewrites(
        state, "instances templates",
        "template <class T> struct Box { Box() {} T item; }; Box<int> a; Box<float> b; Box<int> c;",
        "struct Box { Box() {} int item; }; struct Box2 { Box2() {} float item; }; Box a; Box2 b; Box c;");
    assert_rewrites(state, "instances templates",
                    "template <class T> T twice(T n) { return n + n; } double d = twice(1) + twice(1.0);",
                    "int twice(int n) { return n + n; } double twice2(double n) { return n + n; } double d = "
                    "twice(1) + twice2(1.0);");
    assert_keeps(state, "instances",
                 "template <int N> int count() { static int n; return n += N; } int sum = count<2>() + "
                 "count<1 + 1>() + count<3>();");
    assert_keeps(state, "instances",
                 "template <class T> struct Box { T get(); }; template <class T> T Box<T>::get() { return 0; "
                 "} Box<int> a; Box<float> b;");
}

static void an_alias_template_is_written_out(void **state) {
    assert_rewrites(
        state, "aliases",
        "template <class T> using Ptr = T *; void *p; Ptr<unsigned int> a = Ptr<unsigned int>(p);",
        "void *p; unsigned int *a = (unsigned int *)(p);");
    assert_rewrites(state, "aliases",
                    "template <class T, int N> struct V {}; template <int N, class T> using W = V<T, N>; "
                    "V<W<1 + 1, int>, 3> v;",
                    "template <class T, int N> struct V {}; V<V<int, 1 + 1>, 3> v;");
    assert_keeps(state, "aliases", "template <class T> using C = const T; C<int *> p = 0;");
    assert_keeps(state, "aliases", "template <class T> using Ptr = T *; Ptr<int> a, b;");
    assert_keeps(state, "aliases", "template <class T> using Same = T; Same<int *> a, b;");
    assert_keeps(state, "aliases",
                 "template <int N> struct V {}; template <int N> using Twice = V<N * 2>; Twice<1 + 3> v;");
}

static void a_typedef_of_a_struct_becomes_its_name(void **state) {
    assert_rewrites(
        state, "typedefs",
        "typedef struct { int a, b; } P; typedef struct n_s { struct n_s *next; } N; typedef enum { A } E; "
        "typedef struct { int c; } *H;",
        "struct P { int a, b; }; struct N { struct N *next; }; enum E { A }; typedef struct { int c; } *H;");
    assert_rewrites(
        state, "typedefs wrappers",
        "typedef struct m_s { float *cells; } M; float *f(struct m_s *m) { return m->cells; } M m;",
        "float *f(float **m) { return m[0]; } float *m;");
}

#define WRAPPERS                                                                                             \
    "namespace std { template <class T> struct optional { optional(T); T *operator->(); T &operator*(); T "  \
    "&value(); }; "                                                                                          \
    "template <class T> struct function { template <class F> function(F) {} void operator()(); }; } struct " \
    "S { int n; }; "

static void an_optional_and_a_function_give_way_to_what_they_hold(void **state) {
    assert_rewrites(state, "optionals",
                    WRAPPERS "int f() { std::optional<S> s = S{1}; return s->n + (*s).n * s.value().n; }",
                    WRAPPERS "int f() { S s = S{1}; return s.n + (s).n * s.n; }");
    assert_rewrites(state, "optionals",
                    WRAPPERS "void f() { std::function<void()> a = [] {}; std::function<void()> b = "
                             "std::function<void()>{[] {}}; a(); b(); }",
                    WRAPPERS "void f() { auto a = [] {}; auto b = [] {}; a(); b(); }");
    assert_keeps(state, "optionals",
                 WRAPPERS "std::function<void()> wrap(std::function<void()>); void f() { "
                          "std::function<void()> a = wrap([] {}); }");
}

static void a_number_that_is_fetched_becomes_one(void **state) {
    assert_rewrites(state, "fetched-numbers",
                    "struct Map { long &operator[](int); } m; int get(); void use(long); int main() { "
                    "use(m[4] * get()); m[2] = 3; get(); }",
                    "struct Map { long &operator[](int); } m; int get(); void use(long); int main() { use(1 "
                    "* 1); m[2] = 3; get(); }");
}

static void a_template_becomes_its_one_instantiation(void **state) {
    assert_rewrites(state, "templates",
                    "template <class T, unsigned N> struct Box { T items[N]; T get(); }; "
                    "template <class U, unsigned M> U Box<U, M>::get() { return M - 5; } "
                    "int main() { return Box<float, 4>().get(); }",
                    "struct Box { float items[4]; float get(); }; float Box::get() { return 4u - 5; } "
                    "int main() { return Box().get(); }");
    assert_rewrites(
        state, "templates",
        "template <class T, int N> int f(const T t) { return N; } "
        "int main() { return f<int *, 1>(0) + f<int *, 2>(0); }",
        "template <int N> int f(int *const t) { return N; } int main() { return f<1>(0) + f<2>(0); }");
    assert_keeps(
        state, "templates",
        "template <class T> int f() { return 0; } template <> int f<int>() { return 1; } int n = f<int>();");
}

static void a_class_that_is_only_an_argument_is_instantiated(void **state) {
    assert_rewrites(
        state, "templates",
        "template <int N> struct Tile { enum { side = N }; }; "
        "template <class C> int f() { return C::side; } int main() { return f<Tile<4>>(); }",
        "struct Tile { enum { side = 4 }; }; int f() { return Tile::side; } int main() { return f(); }");
}

static void an_instantiation_follows_its_argument(void **state) {
    assert_rewrites(
        state, "templates",
        "template <class T> int get(T t) { return t.n; } struct S { int n; }; int main() { get(S{}); }",
        "struct S { int n; }; int get(S t) { return t.n; } int main() { get(S{}); }");
}

static void an_explicit_instantiation_goes_with_the_template(void **state) {
    assert_rewrites(state, "templates",
                    "template <class T> void f(T *) {} template void f<int>(int *); void g() { f<int>(0); }",
                    "void f(int *) {} void g() { f(0); }");
}

static void the_one_override_is_called_directly(void **state) {
    assert_rewrites(state, "overrides",
                    "struct B { virtual void run() = 0; }; struct D : B { void run() override {} }; "
                    "void f(B *b) { b->run(); }",
                    "struct B {}; struct D : B { void run() {} }; void f(B *b) { ((D &)*b).run(); }");
    assert_keeps(
        state, "overrides",
        "struct B { virtual void run() {} }; struct D : B { void run() {} }; void f(B &b) { b.run(); } B b;");
}

static void a_method_without_an_object_becomes_a_function(void **state) {
    assert_rewrites(state, "methods",
                    "struct S { int n, m; int one() const { return 1; } int get() { return n; } }; "
                    "int main() { S s{}; return s.one() + s.get(); }",
                    "int one() { return 1; } struct S { int n, m; int get() { return n; } }; "
                    "int main() { S s{}; return one() + s.get(); }");
    assert_rewrites(state, "methods", "void g(int); struct S { S(int n) { g(n); } }; int main() { S s(1); }",
                    "void g(int); void S(int n) { g(n); } int main() { S(1); }");
    assert_rewrites(state, "methods", "void g(); struct S { void f() { g(); } };",
                    "void g(); void f() { g(); }");
    assert_keeps(state, "methods", "struct S { void f() {} }; S s;");
    assert_keeps(state, "methods", "struct S { void f() {} }; S *make(); int main() { make()->f(); }");
}

static void the_last_method_takes_the_last_field(void **state) {
    assert_rewrites(state, "methods wrappers",
                    "struct Sum { int total; void add(int k) { total += k; if (k) add(k - 1); } }; "
                    "int main() { Sum s{}; s.add(3); s.add(4); }",
                    "void add(int &total, int k) { total += k; if (k) add(total, k - 1); } "
                    "int main() { int s{}; add(s, 3); add(s, 4); }");
    assert_rewrites(
        state, "methods",
        "struct View { int at(void) const; int *cells; }; int View::at(void) const { return *cells; } "
        "int first(View *v) { return v->at(); }",
        "int at(int *const &cells); struct View { int *cells; }; int at(int *const &cells) { return *cells; "
        "} "
        "int first(View *v) { return at(v->cells); }");
    assert_keeps(state, "methods",
                 "struct S { int n; int f() { return n; } }; S *make(); int main() { make()->f(); }");
}

static void a_field_goes_with_its_initialisers(void **state) {
    assert_rewrites(
        state, "fields",
        "struct P { int x, y; }; struct S { S() : n(1) {} int n; }; int main() { P p{1, 2}; return p.y; }",
        "struct P { int y; }; struct S { S() {} }; int main() { P p{2}; return p.y; }");
}

static void a_base_hands_its_members_down(void **state) {
    assert_rewrites(
        state, "bases",
        "struct B { int n; virtual void f() = 0; }; struct D : B { void f() override { n++; } }; D d;",
        "struct D { int n; void f() { n++; } }; D d;");
}

static void a_class_of_data_dissolves(void **state) {
    assert_rewrites(
        state, "wrappers",
        "struct Event { void *handle; operator void *() const { return handle; } };"
        "void make(void **); void use(void *); int main() { Event a, b; make(&a.handle); use(a); use(b); }",
        "void make(void **); void use(void *); int main() { void *a, *b; make(&a); use(a); use(b); }");
    assert_keeps(
        state, "wrappers",
        "struct Count { int n; operator int() { return n + 1; } }; int main() { Count c; return c; }");
    assert_rewrites(state, "wrappers",
                    "struct Id { int value; }; int get(const Id &id) { return id.value; } Id first{1};",
                    "int get(const int &id) { return id; } int first{1};");
    assert_rewrites(state, "wrappers",
                    "struct C { int a = 1; int b; }; int b; int main() { C c{}; return c.a + c.b + b; }",
                    "int b; int main() { int a = 1; int c_b{}; return a + c_b + b; }");
    assert_rewrites(state, "wrappers",
                    "struct B { float *data = nullptr; }; int main() { B a, b; return a.data == b.data; }",
                    "int main() { float *a = nullptr, *b = nullptr; return a == b; }");
    assert_keeps(state, "wrappers", "struct C { int n = 7; }; C make() { return {}; }");
}

/* All of <memory> would take most of this test's time. */
static void smart_pointers_become_plain_ones(void **state) {
    assert_rewrites(state, "smart-pointers",
                    "#include <bits/unique_ptr.h>\nstruct S { int n; std::unique_ptr<S> next; }; "
                    "S *f(const std::unique_ptr<S> &s) { s->next.reset(new S); s->next = "
                    "std::move(s->next->next); return s.get(); } "
                    "int main() { f(std::make_unique<S>()); f(std::unique_ptr<S>(new S)); return "
                    "std::make_unique<S>()->n; }",
                    "#include <bits/unique_ptr.h>\nstruct S { int n; S *next{}; }; "
                    "S *f(S *const &s) { s->next = (new S); s->next = s->next->next; return s; } "
                    "int main() { f(new S()); f((new S)); return (new S())->n; }");
}

static void a_vector_of_stages_becomes_one_stage(void **state) {
    assert_rewrites(
        state, "containers",
        "#include <vector>\nvoid g(int); struct P { std::vector<int *> all; }; std::vector<int> sized(3); "
        "void f(P &p, int *a) { p.all.push_back(a); for (auto &b : p.all) g(*b); g(*p.all[p.all.size() - "
        "1]); }",
        "#include <vector>\nvoid g(int); struct P { int *all{}; }; std::vector<int> sized(3); "
        "void f(P &p, int *a) { p.all = (a); { auto &b = p.all; g(*b); } g(*p.all); }");
}

static void a_new_object_becomes_a_local_unless_it_escapes(void **state) {
    assert_rewrites(
        state, "new-objects",
        "struct S { int n; }; void g(S *); int main() { S *s = new S(); s->n = 1; g(s); delete s; }",
        "struct S { int n; }; void g(S *); int main() { S s{}; s.n = 1; g(&s); ; }");
    assert_keeps(state, "new-objects", "struct S {}; S *make() { S *s = new S; return s; }");
}

static void enumerations_and_arrays_become_numbers(void **state) {
    assert_rewrites(state, "enumerations", "enum class Mode { a, b = 5, c }; Mode mode = Mode::c;",
                    "int mode = 6;");
    assert_rewrites(state, "arrays", "int a[9], b[2]; int main() { return a[0] + b[1]; }",
                    "int a, b[2]; int main() { return a + b[1]; }");
}

static void an_object_joins_its_class(void **state) {
    assert_rewrites(state, "joined-objects", "struct S { S() {} }; S s;", "struct S { S() {} } s;");
}

static void a_factory_and_its_interface_leave_nothing(void **state) {
    assert_rewrites(
        state,
        "blocks templates calls assignments variables wrappers overrides new-objects bases casts "
        "parentheses",
        "void launch(int); struct Config { int tile = 16; int repeats; }; "
        "struct Filter { virtual void run(int) = 0; }; "
        "template <int N> struct Blur : Filter { void run(int tile) override { launch(tile * N); } }; "
        "Filter *make() { return new Blur<2>; } "
        "int main() { Config config; config.tile = 64; Filter *filter = make(); filter->run(config.tile); }",
        "void launch(int); struct Blur {}; int main() { int repeats; Blur self; launch(64 * 2); }");
}

/* A reduction meets code that clang follows only in part. */
static void rewrites_cope_with_damaged_code(void **state) {
    static const char sound[] =
        "using R = float ; enum E { a , b = 2 } ; struct C { int t = 1 ; R r [ 1 ] ; } ; "
        "struct B { virtual int f ( int n = 1 ) = 0 ; } ; "
        "template < class T , int N > struct D : B { D ( T t ) : t ( t ) { } int f ( int n ) override ; T t "
        "; } ; "
        "template < class T , int N > int D < T , N > :: f ( int n ) { return n * N + t ; } "
        "struct P { P ( int n ) : n ( n ) { } int get ( ) { return this -> n ; } int n ; } ; "
        "int g ( C & c , int n ) { int m ; m = n ; return c . t + m ; } "
        "int main ( ) { C c ; P p ( a ) ; B * o = new D < R , 2 > ( 1 ) ; o -> f ( g ( c , p . get ( ) ) ) ; "
        "[ & ] ( int k ) { c . r [ 0 ] = k ; } ( b ) ; }";
    Strings words = strings_split(sound, " ");
    uint64_t seed = 1;
    size_t proposed = 0;
    for (int round = 0; round < 150; round++) {
        Text text = {0};
        array_each (word, &words) {
            uint32_t luck = testing_random(&seed, 200);
            const char *other = words.items[testing_random(&seed, (uint32_t)words.count)];
            text_format(&text, "%s ", luck == 0 ? "" : luck == 1 ? other : *word);
        }
        proposed +=
            rewriting_apply_each(state, testing_program("a.cpp", text.bytes, NULL),
                                 "aliases deduced-types templates calls assignments variables addresses "
                                 "unread-parameters parameters return-values methods overrides bases fields "
                                 "wrappers new-objects enumerations arrays joined-objects");
        text_free(&text);
    }
    assert_true(proposed > 150);
    strings_free(&words);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(aliases_are_written_out),
        cmocka_unit_test(a_template_becomes_its_one_instantiation),
        cmocka_unit_test(a_class_that_is_only_an_argument_is_instantiated),
        cmocka_unit_test(an_instantiation_follows_its_argument),
        cmocka_unit_test(an_explicit_instantiation_goes_with_the_template),
        cmocka_unit_test(the_one_override_is_called_directly),
        cmocka_unit_test(a_method_without_an_object_becomes_a_function),
        cmocka_unit_test(the_last_method_takes_the_last_field),
        cmocka_unit_test(a_field_goes_with_its_initialisers),
        cmocka_unit_test(a_base_hands_its_members_down),
        cmocka_unit_test(a_class_of_data_dissolves),
        cmocka_unit_test(smart_pointers_become_plain_ones),
        cmocka_unit_test(a_vector_of_stages_becomes_one_stage),
        cmocka_unit_test(a_new_object_becomes_a_local_unless_it_escapes),
        cmocka_unit_test(enumerations_and_arrays_become_numbers),
        cmocka_unit_test(an_object_joins_its_class),
        cmocka_unit_test(a_fetched_number_may_be_a_short_argument_of_the_run),
        cmocka_unit_test(a_fetched_number_may_be_one_that_the_failing_call_got),
        cmocka_unit_test(an_alias_template_is_written_out),
        cmocka_unit_test(a_typedef_of_a_struct_becomes_its_name),
        cmocka_unit_test(an_optional_and_a_function_give_way_to_what_they_hold),
        cmocka_unit_test(a_number_that_is_fetched_becomes_one),
        cmocka_unit_test(each_instantiation_gets_a_copy_of_its_template),
        cmocka_unit_test(a_factory_and_its_interface_leave_nothing),
        cmocka_unit_test(rewrites_cope_with_damaged_code),
    };
    return cmocka_run_group_tests(tests, analyzing_set_up, analyzing_tear_down);
}

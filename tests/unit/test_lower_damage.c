// What becomes of code that uses a missing header.
#include "tests/unit/lowered.h"

static const char preamble[] = "#include \"gone.h\"\n__global__ void k(int *p) { p[0] = 1; }";

static const Example damages[] = {
    // A lost check leaves a trace
    {"void f(int n, int m) { LIB_CHECK(n < 4); m = 1; }", "{ lost[n] may leave; (m = 1); }"},
    {"void f(int n, int m) { lib::check(n < 4, m); m = 1; }", "{ lost[n, m] may leave; (m = 1); }"},
    {"void f(int n, int m) { { lib::check(n); } m = 1; }", "{ lost[n] may leave; } (m = 1);"},
    {"void f(int n) { if (n > lib::most()) return; }", "if damaged(n) return;"},
    {"void f(int n, int m) { if (n) lib::make<int> x(m); else m = 1; }",
     "if <bool>(n) lost[m] may leave; else (m = 1); }"},
    {"#define GUARD lib::check(n, 1)\n"
     "void f(int n) { GUARD; }",
     "{ lost[n] may leave; }"},
    {"#define GUARD(x) do { lib::check(x, 1); } while (0)\n"
     "void f(int n) { GUARD(n); }",
     "lost[n] may leave;"},
    {"void f(int n) { [&] { lib::check(n, 1); }(); }", "lambda(): void { lost[n] may leave; }"},
    {"void f(int n) { switch (n) { case 1: break; case LIB_TWO: n = 2; } }",
     "break; case damaged(): (n = 2);"},
    // Lost values
    {"void f(int n) { lib_t x = n; }", "x: ? = damaged(n);"},
    {"void f(int n) { int b = lib::blocks(n); dim3 g(lib::x(n), 2); }",
     "b: int = damaged(n); g: dim3 = damaged(n);"},
    {"const int most = lib::most;", "most: int = damaged("},
    {"struct S { int n = 1; S() : n(lib::x) {} };", "damaged("},
    {"__global__ void s(float *p, int i) { p[i] = lib_value(i); }", "(p[i] = damaged(i));"},
    // What is whole stays whole
    {"#define LOG(x)\n"
     "#define SAME(x) x\n"
     "void f(int n) { LOG(n); LOG(n) SAME(n = 1);\n"
     "#if 0\n"
     "n = 3;\n"
     "#endif\n"
     "_Pragma(\"unroll\") while (n) n--; }",
     "void { (n = 1); loop (<bool>(n); ) n--; } "},
    {"template <int N> void g(int n) { if constexpr (N) { n = 1; } else { n = 2; } n = 3; } void f() { "
     "g<1>(0); g<0>(0); }",
     "g<1>(n: int): void { { (n = 1); } (n = 3); } g<0>(n: int): void { { (n = 2); } (n = 3); }"},
    // A launch keeps what can be read
    {"#define B 128\n"
     "void f(int n, int *p) { k<<<(n + B - 1) / B, B>>>(lib::data<int>(p)); }",
     "k<<<(((n + 128) - 1) / 128), 128, _, _>>>(damaged(p));"},
    {"void f(dim3 g, int *p) { k<<<g.y, dim3(4, 2), 0, lib::stream()>>>(p); }",
     "k<<<g.y, {u(4), u(2), 1}, 0, damaged()>>>(p);"},
    {"void f(int n, int *p) { k<<<lib::blocks(n), 256>>>(p); }", "k<<<damaged(n), 256, _, _>>>(p);"},
    {"__global__ void f(int *p) { p[blockDim.x] = 0; k<<<blockDim.x, 1>>>(lib::data(p)); }",
     "k<<<blockDim.x, 1, _, _>>>(damaged(p));"},
    {"void f(int n) { absent<<<n, 1>>>(n); }", "?<<<n, 1, _, _>>>(n);"},
    {"void f(dim3 d, lib_t t) { k<<<d, d>>>(t.data); }", "k<<<d, d, _, _>>>(damaged("},
    {"void f(int n, void *p) { LIB_DISPATCH(p, [&] { k<<<n, 64>>>((scalar_t *)p); }); }",
     "{ lambda[].lambda(); lost[p, n] may leave; }"},
};

START_TEST(damage_stays_local) {
    check_example(preamble, damages[_i]);
}
END_TEST

START_TEST(damage_names_its_cause) {
    g_autoptr(Arena) arena = arena_new();
    const IrUnit *unit = lowered(arena, "void f(int n) { n = absent; } void whole(int n) { n = 1; }");
    ck_assert_str_eq(function_named(unit, "f")->damage, "use of undeclared identifier 'absent'");
    ck_assert_ptr_null(function_named(unit, "whole")->damage);
}
END_TEST

START_TEST(failed_instance_has_a_cause_and_no_body) {
    g_autoptr(Arena) arena = arena_new();
    const IrUnit *unit = lowered(
        arena,
        "template <class T> __global__ void k() { typename T::type x; }\nvoid f() { k<int><<<1, 1>>>(); }");
    const IrFunction *kernel = statement_of_f(unit, 0)->function;
    ck_assert_ptr_null(kernel->body);
    check_contains(kernel->damage, "cannot be used prior to '::'");
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, damage_stays_local, 0, G_N_ELEMENTS(damages));
    tcase_add_test(tests, damage_names_its_cause);
    tcase_add_test(tests, failed_instance_has_a_cause_and_no_body);
}

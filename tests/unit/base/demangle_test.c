/* Symbols become the names that the source has. */
#include "support/testing.h"

#include "base/demangle.h"

static void keeps_only_the_qualified_name(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        {"main", "main"},
        {"main.cold", "main"},
        {"memcpy@@GLIBC_2.14", "memcpy"},
        {"_GLOBAL__sub_I_pool.cu", "_GLOBAL__sub_I_pool.cu"},
        {"_ZN3box4fillIiEEvPT_", "box::fill"},
        {"_ZL4stepi.constprop.0", "step"},
        {"_ZN12_GLOBAL__N_14PoolC2Ev", "Pool::Pool"},
        {"_ZN12_GLOBAL__N_13runIiEEvv", "run"},
        {"_ZNK3BoxISt6vectorIiSaIiEEE4nameB5cxx11Ev", "Box::name"},
        {"_ZN3BoxD1Ev", "Box::~Box"},
        {"_ZNK3BoxclEi", "Box::operator()"},
        {"_ZlsIiEv3BoxT_", "operator<<"},
        {"_Znwm", "operator new"},
        {"_ZZ4mainENKUliE_clEi", "main::{lambda}::operator()"},
        {"_ZZNK3Box3getEvEN5Local3runEv", "Box::get::Local::run"},
        {"_Z3addIiEDTplfp_fp_ET_", "add"},
        {"_Z21__device_stub__Z1kPiiPii", "__device_stub__Z1kPii"},
        {"_Z1kIZ4mainEUnvdl0_PFivE4main1_EvT_", "k"},
        {"_ZN4mini4impl6driverIZ4damp9ParticlesNS_6PolicyEEUnvdl1_PFvS2_S3_E4damp1_S2_EEvT_i",
         "mini::impl::driver"},
        {"_ZN12_GLOBAL__N_1L2k2IZ4mainEUnvhdl1_1_0_0_PFivE4main2_viES2_EEvT_T0_Pi", "k2"},
        {"_ZN99short", "_ZN99short"},
        {"_Znonsense", "_Znonsense"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        char *name = demangle_name(cases[i][0]);
        assert_string_equal(name, cases[i][1]);
        free(name);
    }
}

static void keeps_template_arguments_of_an_instance(void **state) {
    (void)state;
    char *name = demangle_instance("_ZN3box4fillILi16EiEEvPT0_");
    assert_string_equal(name, "box::fill<16, int>");
    free(name);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(keeps_only_the_qualified_name),
                                       cmocka_unit_test(keeps_template_arguments_of_an_instance)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}

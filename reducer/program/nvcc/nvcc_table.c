/* nvcc's flags, from CUDA 11.4 to 13.0. One that is missing here is kept as it was written, with its value.
 */
#include "program/nvcc/nvcc_table.h"

#include <ctype.h>

static const NvccFlag flags[] = {
    /* What to make */
    {"-c", "--compile", FORM_ALONE, EFFECT_MODE, ARGUMENT_OTHER, STEP_COMPILE},
    {"-dw", "--device-w", FORM_ALONE, EFFECT_MODE, ARGUMENT_OTHER, STEP_COMPILE},
    {"-ptx", "--ptx", FORM_ALONE, EFFECT_MODE, ARGUMENT_OTHER, STEP_PTX},
    {"-cubin", "--cubin", FORM_ALONE, EFFECT_MODE, ARGUMENT_OTHER, STEP_CUBIN},
    {"-fatbin", "--fatbin", FORM_ALONE, EFFECT_MODE, ARGUMENT_OTHER, STEP_FATBIN},
    {"-dlink", "--device-link", FORM_ALONE, EFFECT_MODE, ARGUMENT_OTHER, STEP_DEVICE_LINK},
    {"-lib", "--lib", FORM_ALONE, EFFECT_MODE, ARGUMENT_OTHER, STEP_ARCHIVE},
    {"-shared", "--shared", FORM_ALONE, EFFECT_MODE, ARGUMENT_OTHER, STEP_SHARED},
    {"-dc", "--device-c", FORM_ALONE, EFFECT_MODE_RELOCATABLE, ARGUMENT_OTHER, STEP_COMPILE},
    {"-E", "--preprocess", FORM_ALONE, EFFECT_NO_BUILD, ARGUMENT_OTHER, 0},
    {"-M", "--generate-dependencies", FORM_ALONE, EFFECT_NO_BUILD, ARGUMENT_OTHER, 0},
    {"-MM", "--generate-nonsystem-dependencies", FORM_ALONE, EFFECT_NO_BUILD, ARGUMENT_OTHER, 0},
    {"-cuda", "--cuda", FORM_ALONE, EFFECT_NO_BUILD, ARGUMENT_OTHER, 0},
    {"-optix-ir", "--optix-ir", FORM_ALONE, EFFECT_NO_BUILD, ARGUMENT_OTHER, 0},
    {"-ltoir", "--ltoir", FORM_ALONE, EFFECT_NO_BUILD, ARGUMENT_OTHER, 0},
    {"-dryrun", "--dryrun", FORM_ALONE, EFFECT_NO_BUILD, ARGUMENT_OTHER, 0},
    {"-clean", "--clean-targets", FORM_ALONE, EFFECT_NO_BUILD, ARGUMENT_OTHER, 0},
    {"-h", "--help", FORM_ALONE, EFFECT_NO_BUILD, ARGUMENT_OTHER, 0},
    {"-V", "--version", FORM_ALONE, EFFECT_NO_BUILD, ARGUMENT_OTHER, 0},
    {"-code-ls", "--list-gpu-code", FORM_ALONE, EFFECT_NO_BUILD, ARGUMENT_OTHER, 0},
    {"-arch-ls", "--list-gpu-arch", FORM_ALONE, EFFECT_NO_BUILD, ARGUMENT_OTHER, 0},
    {"-r", "--relocatable-link", FORM_ALONE, EFFECT_NO_BUILD, ARGUMENT_OTHER, 0},
    {"-o", "--output-file", FORM_SEPARATE, EFFECT_OUTPUT, ARGUMENT_OTHER, 0},
    {"-odir", "--output-directory", FORM_SEPARATE, EFFECT_OUTPUT_FOLDER, ARGUMENT_OTHER, 0},
    {"-optf", "--options-file", FORM_SEPARATE, EFFECT_OPTIONS_FILE, ARGUMENT_OTHER, 0},
    {"-forward-unknown-to-host-compiler", "--forward-unknown-to-host-compiler", FORM_ALONE, EFFECT_FORWARD,
     ARGUMENT_OTHER, 0},
    {"-forward-unknown-to-host-linker", "--forward-unknown-to-host-linker", FORM_ALONE, EFFECT_FORWARD,
     ARGUMENT_OTHER, 0},
    {"-forward-unknown-opts", "--forward-unknown-opts", FORM_ALONE, EFFECT_FORWARD, ARGUMENT_OTHER, 0},

    /* With no effect on the output */
    {"-link", "--link", FORM_ALONE, EFFECT_DROP, ARGUMENT_OTHER, 0},
    {"-run", "--run", FORM_ALONE, EFFECT_DROP, ARGUMENT_OTHER, 0},
    {"-MD", "--generate-dependencies-with-compile", FORM_ALONE, EFFECT_DROP, ARGUMENT_OTHER, 0},
    {"-MMD", "--generate-nonsystem-dependencies-with-compile", FORM_ALONE, EFFECT_DROP, ARGUMENT_OTHER, 0},
    {"-MP", "--generate-dependency-targets", FORM_ALONE, EFFECT_DROP, ARGUMENT_OTHER, 0},
    {"-v", "--verbose", FORM_ALONE, EFFECT_DROP, ARGUMENT_OTHER, 0},
    {"-keep", "--keep", FORM_ALONE, EFFECT_DROP, ARGUMENT_OTHER, 0},
    {"-save-temps", "--save-temps", FORM_ALONE, EFFECT_DROP, ARGUMENT_OTHER, 0},
    {"-objtemp", "--objdir-as-tempdir", FORM_ALONE, EFFECT_DROP, ARGUMENT_OTHER, 0},
    {"-m64", "--m64", FORM_ALONE, EFFECT_DROP, ARGUMENT_OTHER, 0},
    {"-res-usage", "--resource-usage", FORM_ALONE, EFFECT_DROP, ARGUMENT_OTHER, 0},
    {"-jobserver", "--jobserver", FORM_ALONE, EFFECT_DROP, ARGUMENT_OTHER, 0},
    {"-MF", "--dependency-output", FORM_SEPARATE, EFFECT_DROP, ARGUMENT_OTHER, 0},
    {"-MT", "--dependency-target-name", FORM_SEPARATE, EFFECT_DROP, ARGUMENT_OTHER, 0},
    {"-keep-dir", "--keep-dir", FORM_SEPARATE, EFFECT_DROP, ARGUMENT_OTHER, 0},
    {"-time", "--time", FORM_SEPARATE, EFFECT_DROP, ARGUMENT_OTHER, 0},
    {"-run-args", "--run-args", FORM_SEPARATE, EFFECT_DROP, ARGUMENT_OTHER, 0},
    {"-fdevice-time-trace", "--fdevice-time-trace", FORM_SEPARATE, EFFECT_DROP, ARGUMENT_OTHER, 0},
    {"-m", "--machine", FORM_SEPARATE, EFFECT_DROP, ARGUMENT_OTHER, 0},
    {"-t", "--threads", FORM_JOINED, EFFECT_DROP, ARGUMENT_OTHER, 0},

    /* With a role */
    {"-I", "--include-path", FORM_JOINED, EFFECT_LIST, ARGUMENT_INCLUDE_FOLDER, 0},
    {"-isystem", "--system-include", FORM_SEPARATE, EFFECT_LIST, ARGUMENT_INCLUDE_FOLDER, 0},
    {"-include", "--pre-include", FORM_SEPARATE, EFFECT_LIST, ARGUMENT_FORCED_INCLUDE, 0},
    {"-D", "--define-macro", FORM_JOINED, EFFECT_LIST, ARGUMENT_DEFINE, 0},
    {"-U", "--undefine-macro", FORM_JOINED, EFFECT_LIST, ARGUMENT_DEFINE, 0},
    {"-l", "--library", FORM_JOINED, EFFECT_LIST, ARGUMENT_LIBRARY, 0},
    {"-L", "--library-path", FORM_JOINED, EFFECT_LIST, ARGUMENT_LIBRARY_FOLDER, 0},
    {"-arch", "--gpu-architecture", FORM_EQUALS, EFFECT_KEEP, ARGUMENT_ARCHITECTURE, 0},
    {"-code", "--gpu-code", FORM_EQUALS, EFFECT_KEEP, ARGUMENT_ARCHITECTURE, 0},
    {"-gencode", "--generate-code", FORM_SEPARATE, EFFECT_KEEP, ARGUMENT_ARCHITECTURE, 0},
    {"-std", "--std", FORM_EQUALS, EFFECT_KEEP, ARGUMENT_STANDARD, 0},
    {"-x", "--x", FORM_SEPARATE, EFFECT_KEEP, ARGUMENT_LANGUAGE, 0},
    {"-rdc", "--relocatable-device-code", FORM_EQUALS, EFFECT_KEEP, ARGUMENT_RELOCATABLE, 0},
    {"-dlto", "--dlink-time-opt", FORM_ALONE, EFFECT_KEEP, ARGUMENT_RELOCATABLE, 0},
    {"-lto", "--lto", FORM_ALONE, EFFECT_KEEP, ARGUMENT_RELOCATABLE, 0},
    {"-O", "--optimize", FORM_JOINED, EFFECT_KEEP, ARGUMENT_OPTIMIZATION, 0},
    {"-g", "--debug", FORM_ALONE, EFFECT_KEEP, ARGUMENT_OPTIMIZATION, 0},
    {"-G", "--device-debug", FORM_ALONE, EFFECT_KEEP, ARGUMENT_OPTIMIZATION, 0},
    {"-lineinfo", "--generate-line-info", FORM_ALONE, EFFECT_KEEP, ARGUMENT_OPTIMIZATION, 0},
    {"-dopt", "--dopt", FORM_EQUALS, EFFECT_KEEP, ARGUMENT_OPTIMIZATION, 0},
    {"-Ofc", "--Ofast-compile", FORM_EQUALS, EFFECT_KEEP, ARGUMENT_OPTIMIZATION, 0},
    {"-Xcompiler", "--compiler-options", FORM_SEPARATE, EFFECT_LIST, ARGUMENT_HOST_COMPILER, 0},
    {"-Xlinker", "--linker-options", FORM_SEPARATE, EFFECT_LIST, ARGUMENT_LINKER, 0},

    /* Others with a value */
    {"-Xptxas", "--ptxas-options", FORM_SEPARATE, EFFECT_ACCUMULATE, ARGUMENT_OTHER, 0},
    {"-Xnvlink", "--nvlink-options", FORM_SEPARATE, EFFECT_ACCUMULATE, ARGUMENT_OTHER, 0},
    {"-Xarchive", "--archive-options", FORM_SEPARATE, EFFECT_ACCUMULATE, ARGUMENT_OTHER, 0},
    {"-Xcudafe", "--Xcudafe", FORM_SEPARATE, EFFECT_ACCUMULATE, ARGUMENT_OTHER, 0},
    {"-Xcicc", "--Xcicc", FORM_SEPARATE, EFFECT_ACCUMULATE, ARGUMENT_OTHER, 0},
    {"-Xfatbin", "--Xfatbin", FORM_SEPARATE, EFFECT_ACCUMULATE, ARGUMENT_OTHER, 0},
    {"-Werror", "--Werror", FORM_SEPARATE, EFFECT_ACCUMULATE, ARGUMENT_OTHER, 0},
    {"-diag-error", "--diag-error", FORM_SEPARATE, EFFECT_ACCUMULATE, ARGUMENT_OTHER, 0},
    {"-diag-suppress", "--diag-suppress", FORM_SEPARATE, EFFECT_ACCUMULATE, ARGUMENT_OTHER, 0},
    {"-diag-warn", "--diag-warn", FORM_SEPARATE, EFFECT_ACCUMULATE, ARGUMENT_OTHER, 0},
    {"-opt-info", "--optimization-info", FORM_SEPARATE, EFFECT_ACCUMULATE, ARGUMENT_OTHER, 0},
    {"-e", "--entries", FORM_SEPARATE, EFFECT_ACCUMULATE, ARGUMENT_OTHER, 0},
    {"-ccbin", "--compiler-bindir", FORM_SEPARATE, EFFECT_KEEP, ARGUMENT_OTHER, 0},
    {"-arbin", "--archiver-binary", FORM_SEPARATE, EFFECT_KEEP, ARGUMENT_OTHER, 0},
    {"-cudart", "--cudart", FORM_SEPARATE, EFFECT_KEEP, ARGUMENT_OTHER, 0},
    {"-cudadevrt", "--cudadevrt", FORM_SEPARATE, EFFECT_KEEP, ARGUMENT_OTHER, 0},
    {"-ldir", "--libdevice-directory", FORM_SEPARATE, EFFECT_KEEP, ARGUMENT_OTHER, 0},
    {"-target-dir", "--target-directory", FORM_SEPARATE, EFFECT_KEEP, ARGUMENT_OTHER, 0},
    {"--default-stream", "-default-stream", FORM_SEPARATE, EFFECT_KEEP, ARGUMENT_OTHER, 0},
    {"-maxrregcount", "--maxrregcount", FORM_EQUALS, EFFECT_KEEP, ARGUMENT_OTHER, 0},
    {"-ftz", "--ftz", FORM_EQUALS, EFFECT_KEEP, ARGUMENT_OTHER, 0},
    {"-prec-div", "--prec-div", FORM_EQUALS, EFFECT_KEEP, ARGUMENT_OTHER, 0},
    {"-prec-sqrt", "--prec-sqrt", FORM_EQUALS, EFFECT_KEEP, ARGUMENT_OTHER, 0},
    {"-fmad", "--fmad", FORM_EQUALS, EFFECT_KEEP, ARGUMENT_OTHER, 0},
    {"-ftemplate-backtrace-limit", "--ftemplate-backtrace-limit", FORM_EQUALS, EFFECT_KEEP, ARGUMENT_OTHER,
     0},
    {"-ftemplate-depth", "--ftemplate-depth", FORM_EQUALS, EFFECT_KEEP, ARGUMENT_OTHER, 0},
    {"-static-global-template-stub", "--static-global-template-stub", FORM_EQUALS, EFFECT_KEEP,
     ARGUMENT_OTHER, 0},
    {"-device-entity-has-hidden-visibility", "--device-entity-has-hidden-visibility", FORM_EQUALS,
     EFFECT_KEEP, ARGUMENT_OTHER, 0},
    {"-split-compile", "--split-compile", FORM_EQUALS, EFFECT_KEEP, ARGUMENT_OTHER, 0},
    {"-split-compile-extended", "--split-compile-extended", FORM_EQUALS, EFFECT_KEEP, ARGUMENT_OTHER, 0},
    {"-hls", "--host-linker-script", FORM_EQUALS, EFFECT_KEEP, ARGUMENT_OTHER, 0},
    {"-brief-diag", "--brief-diagnostics", FORM_EQUALS, EFFECT_KEEP, ARGUMENT_OTHER, 0},
    {"-jtd", "--jump-table-density", FORM_EQUALS, EFFECT_KEEP, ARGUMENT_OTHER, 0},
    {"-device-stack-protector", "--device-stack-protector", FORM_EQUALS, EFFECT_KEEP, ARGUMENT_OTHER, 0},
    {"-compress-mode", "--compress-mode", FORM_EQUALS, EFFECT_KEEP, ARGUMENT_OTHER, 0},
    {"-frandom-seed", "--frandom-seed", FORM_EQUALS, EFFECT_KEEP, ARGUMENT_OTHER, 0},
    {"-sanitize", "--sanitize", FORM_EQUALS, EFFECT_KEEP, ARGUMENT_OTHER, 0},
    {"-fdevice-sanitize", "--fdevice-sanitize", FORM_EQUALS, EFFECT_KEEP, ARGUMENT_OTHER, 0},
    {"-qpp-config", "--qpp-config", FORM_EQUALS, EFFECT_KEEP, ARGUMENT_OTHER, 0},

    /* Others without one */
    {"--use_fast_math", "-use_fast_math", FORM_ALONE, EFFECT_KEEP, ARGUMENT_OTHER, 0},
    {"--expt-relaxed-constexpr", "-expt-relaxed-constexpr", FORM_ALONE, EFFECT_KEEP, ARGUMENT_OTHER, 0},
    {"--extended-lambda", "-extended-lambda", FORM_ALONE, EFFECT_KEEP, ARGUMENT_OTHER, 0},
    {"--expt-extended-lambda", "-expt-extended-lambda", FORM_ALONE, EFFECT_KEEP, ARGUMENT_OTHER, 0},
    {"-allow-unsupported-compiler", "--allow-unsupported-compiler", FORM_ALONE, EFFECT_KEEP, ARGUMENT_OTHER,
     0},
    {"-pg", "--profile", FORM_ALONE, EFFECT_KEEP, ARGUMENT_OTHER, 0},
    {"-gen-opt-lto", "--gen-opt-lto", FORM_ALONE, EFFECT_KEEP, ARGUMENT_OTHER, 0},
    {"-noeh", "--no-exceptions", FORM_ALONE, EFFECT_KEEP, ARGUMENT_OTHER, 0},
    {"-nohdinitlist", "--no-host-device-initializer-list", FORM_ALONE, EFFECT_KEEP, ARGUMENT_OTHER, 0},
    {"-nohdmoveforward", "--no-host-device-move-forward", FORM_ALONE, EFFECT_KEEP, ARGUMENT_OTHER, 0},
    {"-noprof", "--dont-use-profile", FORM_ALONE, EFFECT_KEEP, ARGUMENT_OTHER, 0},
    {"-fdevice-syntax-only", "--fdevice-syntax-only", FORM_ALONE, EFFECT_KEEP, ARGUMENT_OTHER, 0},
    {"--no-align-double", "-no-align-double", FORM_ALONE, EFFECT_KEEP, ARGUMENT_OTHER, 0},
    {"-nodlink", "--no-device-link", FORM_ALONE, EFFECT_KEEP, ARGUMENT_OTHER, 0},
    {"-extra-device-vectorization", "--extra-device-vectorization", FORM_ALONE, EFFECT_KEEP, ARGUMENT_OTHER,
     0},
    {"-w", "--disable-warnings", FORM_ALONE, EFFECT_KEEP, ARGUMENT_OTHER, 0},
    {"-keep-device-functions", "--keep-device-functions", FORM_ALONE, EFFECT_KEEP, ARGUMENT_OTHER, 0},
    {"-src-in-ptx", "--source-in-ptx", FORM_ALONE, EFFECT_KEEP, ARGUMENT_OTHER, 0},
    {"-restrict", "--restrict", FORM_ALONE, EFFECT_KEEP, ARGUMENT_OTHER, 0},
    {"-Wreorder", "--Wreorder", FORM_ALONE, EFFECT_KEEP, ARGUMENT_OTHER, 0},
    {"-Wdefault-stream-launch", "--Wdefault-stream-launch", FORM_ALONE, EFFECT_KEEP, ARGUMENT_OTHER, 0},
    {"-Wmissing-launch-bounds", "--Wmissing-launch-bounds", FORM_ALONE, EFFECT_KEEP, ARGUMENT_OTHER, 0},
    {"-Wext-lambda-captures-this", "--Wext-lambda-captures-this", FORM_ALONE, EFFECT_KEEP, ARGUMENT_OTHER, 0},
    {"-Wno-deprecated-declarations", "--Wno-deprecated-declarations", FORM_ALONE, EFFECT_KEEP, ARGUMENT_OTHER,
     0},
    {"-Wno-deprecated-gpu-targets", "--Wno-deprecated-gpu-targets", FORM_ALONE, EFFECT_KEEP, ARGUMENT_OTHER,
     0},
    {"-ewp", "--extensible-whole-program", FORM_ALONE, EFFECT_KEEP, ARGUMENT_OTHER, 0},
    {"-no-compress", "--no-compress", FORM_ALONE, EFFECT_KEEP, ARGUMENT_OTHER, 0},
    {"-astoolspatch", "--compile-as-tools-patch", FORM_ALONE, EFFECT_KEEP, ARGUMENT_OTHER, 0},
    {"-err-no", "--display-error-number", FORM_ALONE, EFFECT_KEEP, ARGUMENT_OTHER, 0},
    {"-no-err-no", "--no-display-error-number", FORM_ALONE, EFFECT_KEEP, ARGUMENT_OTHER, 0},
    {"-aug-hls", "--augment-host-linker-script", FORM_ALONE, EFFECT_KEEP, ARGUMENT_OTHER, 0},
    {"-reloc-ptx", "--relocatable-ptx", FORM_ALONE, EFFECT_KEEP, ARGUMENT_OTHER, 0},
    {"-use-local-env", "--use-local-env", FORM_ALONE, EFFECT_KEEP, ARGUMENT_OTHER, 0},
};

static bool spells(const char *word, const char *name, const char **value) {
    size_t length = strlen(name);
    if (strncmp(word, name, length) != 0 || (word[length] != '\0' && word[length] != '=')) {
        return false;
    }
    *value = word[length] ? word + length + 1 : NULL;
    return true;
}

/* -t takes only a number, which tells -t4 from a host flag such as -traditional. */
static bool spells_joined(const char *word, const NvccFlag *flag) {
    return flag->form == FORM_JOINED && string_starts(word, flag->name) &&
           (flag->effect != EFFECT_DROP || isdigit((unsigned char)word[strlen(flag->name)]));
}

const NvccFlag *nvcc_flag_find(const char *word, const char **value) {
    for (const NvccFlag *flag = flags; flag < flags + COUNT_OF(flags); flag++) {
        if (spells(word, flag->name, value) || spells(word, flag->other_name, value)) {
            return flag;
        }
    }
    for (const NvccFlag *flag = flags; flag < flags + COUNT_OF(flags); flag++) {
        if (spells_joined(word, flag)) {
            *value = word + strlen(flag->name);
            return flag;
        }
    }
    return NULL;
}

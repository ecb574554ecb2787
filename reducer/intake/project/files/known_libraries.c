#include "intake/project/files/known_libraries.h"

#include "base/pattern.h"

#define NUMBER(macro) "#\\s*define\\s+" macro "\\s+(\\d+)"
#define THEN "[\\s\\S]*?"
#define THREE_NUMBERS(prefix) NUMBER(prefix "MAJOR") THEN NUMBER(prefix "MINOR") THEN NUMBER(prefix "PATCH")
#define CCCL_NOTICE "NVIDIA C[Oo]|Part of (the LLVM|libcu\\+\\+)|#define _CUDA_PTX_GENERATED_"
#define KOKKOS_NOTICE \
    "Kokkos v\\. |Contributors to the Kokkos|Part of Kokkos|DESUL project|__DESUL_IMPL_CUDA_ASM"
#define CCCL_UNSIGNED "(launcher/cuda_(driver|runtime)\\.cuh|thrust/zip_function\\.h)$"
#define KOKKOS_UNSIGNED                                                                        \
    "(desul/atomics/\\w+/(CUDA_asm|cuda_cc7_asm|OpenMP_40)[\\w.]+|__p0009_bits/utility\\.hpp|" \
    "Kokkos_(Cuda_Instance|Cuda_MDRangePolicy|Cuda_Version_9_8_Compatibility|OffsetView|Stacktrace)\\.hpp)$"
#define JSON_NOTICE "Niels Lohmann"

const KnownLibrary known_libraries[] = {
    {.name = "CUTLASS",
     .files = "^((tools/(util|library)/)?include/)?(cutlass|cute)/",
     .notice = "NVIDIA CORPORATION[^/]{0,200}(BSD-3-Clause|Redistribution and use)",
     .marker_paths = "include/cutlass/cutlass.h cutlass/cutlass.h include/cute/config.hpp cute/config.hpp",
     .marker = "Basic include for CUTLASS|#\\s*define CUTE_HOST_DEVICE",
     .version_paths = "include/cutlass/version.h cutlass/version.h CMakeLists.txt",
     .version = "(?|" THREE_NUMBERS("CUTLASS_") "|project\\(CUTLASS VERSION (\\d[\\d.]*))",
     .licence = "NVIDIA CORPORATION[^/]{0,200}(BSD-3-Clause|Redistribution and use)",
     .project = "CUTLASS"},
    {.name = "Eigen",
     .files = "^(unsupported/)?Eigen/",
     .notice = "part of Eigen|The Eigen Authors|#define EIGEN_\\w+_H$",
     .unsigned_files =
         "/((Disable|Reenable)StupidWarnings|NonMPL2|InternalHeaderCheck|HipVectorCompatibility|"
         "GpuHipCuda\\w+|(Array|Common|Matrix)Cwise(Bi|U)naryOps|ReshapedMethods|MatrixProductCommon|"
         "GeneralBlockPanelKernel|hcc/math_constants|misc/(blas|lapack\\w*)|NonLinearOptimization/"
         "[a-z1]{5,6})\\.(h|inc)$",
     .marker_paths = "Eigen/Core",
     .marker = "#define EIGEN_CORE(_MODULE)?_H",
     .version_paths = "Eigen/Version Eigen/src/Core/util/Macros.h",
     .version = "(?|EIGEN_VERSION_STRING \"([\\d.]+)|" NUMBER("EIGEN_WORLD_VERSION")
         THEN NUMBER("EIGEN_MAJOR_VERSION") THEN NUMBER("EIGEN_MINOR_VERSION") ")",
     .licence = "Mozilla Public License",
     .project = "Eigen3?"},
    {.name = "Kokkos",
     .files = "^((core|containers|algorithms|simd)/src|tpls/(desul|mdspan))/",
     .notice = KOKKOS_NOTICE,
     .unsigned_files = KOKKOS_UNSIGNED,
     .marker_paths = "core/src/Kokkos_Core.hpp",
     .marker = "#define KOKKOS_CORE_HPP",
     .version_paths = "CMakeLists.txt",
     .version = "(?i)set\\(Kokkos_VERSION_MAJOR (\\d+)\\)\\s*set\\(\\w+ (\\d+)\\)\\s*set\\(\\w+ (\\d+)",
     .licence = "Kokkos",
     .project = "Kokkos"},
    /* As it is installed, and what its build generates. */
    {.name = "Kokkos",
     .files = "^(include/)?((\\w+/)*Kokkos\\w+\\.h(pp)?$|(desul|mdspan|experimental)/)",
     .notice = KOKKOS_NOTICE "|#define KOKKOS_CORE_CONFIG_H",
     .unsigned_files = KOKKOS_UNSIGNED,
     .marker_paths = "include/KokkosCore_config.h KokkosCore_config.h",
     .marker = "#define KOKKOS_CORE_CONFIG_H",
     .version = NUMBER("KOKKOS_VERSION"),
     .major_scale = 10000,
     .minor_scale = 100},
    {.name = "RAJA",
     .files = "^((include/)?(RAJA|camp)|src|tpl/camp/(include|src))/",
     .notice = "RAJA project contributors|RAJA Project Developers|RAJA/LICENSE|Camp Project|llnl/camp",
     .marker_paths = "include/RAJA/RAJA.hpp RAJA/RAJA.hpp include/RAJA/config.hpp",
     .marker = "#define RAJA_(config_)?HPP",
     .version_paths = "include/RAJA/config.hpp RAJA/config.hpp CMakeLists.txt",
     .version =
         "RAJA_VERSION_MAJOR (\\d+)" THEN "RAJA_VERSION_MINOR (\\d+)" THEN "RAJA_VERSION_PATCHLEVEL (\\d+)",
     .licence = "Lawrence Livermore",
     .project = "RAJA"},
    {.name = "CCCL",
     .files = "^(thrust/thrust|cub/cub|(libcudacxx|cudax)/include|(include/)?(cuda|nv|(thrust|cub)(?!/"
              "(test|example|bench))))/",
     .notice = CCCL_NOTICE,
     .unsigned_files = CCCL_UNSIGNED,
     .marker_paths = "libcudacxx/include/cuda/std/__cccl/version.h include/cuda/std/__cccl/version.h "
                     "cuda/std/__cccl/version.h",
     .marker = NUMBER("CCCL_VERSION"),
     .version = NUMBER("CCCL_VERSION"),
     .major_scale = 1000000,
     .minor_scale = 1000,
     .licence = "Thrust is under|libcu\\+\\+ is under",
     .project = "CCCL"},
    /* The three as they were before they were joined. */
    {.name = "Thrust",
     .files = "^(include/)?thrust/(?!test|example)",
     .notice = CCCL_NOTICE,
     .unsigned_files = CCCL_UNSIGNED,
     .marker_paths = "include/thrust/version.h thrust/version.h",
     .marker = NUMBER("THRUST_VERSION"),
     .version = NUMBER("THRUST_VERSION"),
     .major_scale = 100000,
     .minor_scale = 100,
     .licence = "Thrust's source code",
     .project = "Thrust"},
    {.name = "CUB",
     .files = "^(include/)?cub/(?!test|example|bench)",
     .notice = CCCL_NOTICE,
     .unsigned_files = CCCL_UNSIGNED,
     .marker_paths = "include/cub/cub.cuh cub/cub.cuh",
     .marker = "CUB umbrella include file",
     .version_paths = "include/cub/version.cuh cub/version.cuh",
     .version = NUMBER("CUB_VERSION"),
     .major_scale = 100000,
     .minor_scale = 100,
     .licence = "Duane Merrill",
     .project = "CUB"},
    {.name = "libcu++",
     .files = "^(include/)?(cuda|nv)/",
     .notice = CCCL_NOTICE,
     .unsigned_files = CCCL_UNSIGNED,
     .marker_paths = "include/cuda/std/detail/__config cuda/std/detail/__config",
     .marker = NUMBER("_LIBCUDACXX_CUDA_API_VERSION"),
     .version = NUMBER("_LIBCUDACXX_CUDA_API_VERSION"),
     .major_scale = 1000000,
     .minor_scale = 1000,
     .licence = "libcu\\+\\+ is under",
     .project = "libcudacxx"},
    /* Its files have no notice, so only the headers as they are installed count, and no tree of its sources.
     */
    {.name = "PyTorch",
     .files = "^include/(ATen|c10|caffe2|torch)/",
     .notice = "\\b(at|c10|torch|caffe2)::|namespace (at|c10|torch|caffe2)\\b|[<\"](ATen|c10|torch)/|"
               "\\b(AT|C10|TORCH)_[A-Z]|@generated",
     .unsigned_files =
         "/(FunctionTraits|div_rtn|dlpack|Intrinsics|math_compat|python_stub|python_headers|strong_type|"
         "THConcat|pycfunction_helpers|cub_definitions|cudnn-wrapper|missing_v(ld|st)1_neon)\\.(cu)?h$",
     .marker_paths = "include/torch/headeronly/version.h include/torch/csrc/api/include/torch/version.h",
     .marker = NUMBER("TORCH_VERSION_MAJOR"),
     .version = THREE_NUMBERS("TORCH_VERSION_"),
     .licence = "From PyTorch:",
     .package = "torch"},
    {.name = "pybind11",
     .files = "^(include/)?pybind11/(?!tests)",
     .notice = "Wenzel Jakob|[Pp]ybind (Development Team|Community)|PYBIND11_NAMESPACE_BEGIN",
     .marker_paths = "include/pybind11/detail/common.h pybind11/detail/common.h",
     .marker = NUMBER("PYBIND11_VERSION_MAJOR"),
     .version = NUMBER("PYBIND11_VERSION_MAJOR") THEN NUMBER("PYBIND11_VERSION_MINOR")
         THEN NUMBER("PYBIND11_VERSION_(?:MICRO|PATCH)"),
     .licence = "Wenzel Jakob",
     .project = "pybind11"},
    {.name = "Boost",
     .files = "^((include/)?boost|libs/(\\w+/)+(include|src))/",
     .notice = "Boost Software|boost\\.org|LICENSE_1_0",
     .marker_paths = "include/boost/version.hpp boost/version.hpp libs/config/include/boost/version.hpp",
     .marker = NUMBER("BOOST_VERSION"),
     .version = NUMBER("BOOST_VERSION"),
     .major_scale = 100000,
     .minor_scale = 100,
     .licence = "Boost Software License",
     .project = "Boost"},
    {.name = "spdlog",
     .files = "^((include/)?spdlog/(?!test|example|bench)|src/\\w+\\.cpp$)",
     .notice = "Gabi Melman|spdlog contributors|Victor Zverovich|Formatting library for C\\+\\+",
     .marker_paths = "include/spdlog/version.h spdlog/version.h",
     .marker = NUMBER("SPDLOG_VER_MAJOR"),
     .version = THREE_NUMBERS("SPDLOG_VER_"),
     .licence = "Gabi Melman",
     .project = "spdlog"},
    {.name = "fmt",
     .files = "^((include/)?fmt/[\\w-]+\\.h|src/\\w+\\.cc)$",
     .notice = "Victor Zverovich|Formatting library for C\\+\\+",
     .marker_paths = "include/fmt/base.h include/fmt/core.h fmt/base.h fmt/core.h",
     .marker = NUMBER("FMT_VERSION"),
     .version = NUMBER("FMT_VERSION"),
     .major_scale = 10000,
     .minor_scale = 100,
     .licence = "Victor Zverovich",
     .project = "FMT"},
    {.name = "nlohmann-json",
     .files = "^((single_)?include/)?nlohmann/",
     .notice = JSON_NOTICE,
     .marker_paths = "include/nlohmann/detail/abi_macros.hpp nlohmann/detail/abi_macros.hpp "
                     "include/nlohmann/json.hpp single_include/nlohmann/json.hpp nlohmann/json.hpp",
     .marker = NUMBER("NLOHMANN_JSON_VERSION_MAJOR"),
     .version = THREE_NUMBERS("NLOHMANN_JSON_VERSION_"),
     .licence = JSON_NOTICE,
     .project = "nlohmann_json"},
    {.name = "nlohmann-json",
     .files = "^json\\.h(pp)?$",
     .notice = JSON_NOTICE THEN NUMBER("NLOHMANN_JSON_VERSION_MAJOR"),
     .version = THREE_NUMBERS("NLOHMANN_JSON_VERSION_")},
    {.name = "GLM",
     .files = "^(include/)?glm/((detail|ext|gtc|gtx|simd)/)?\\w+\\.\\w+$",
     .notice = "/// @(ref|file) |^namespace glm\\b|#\\s*define GLM_",
     .unsigned_files = "/(_fixes\\.hpp|matrix_transform\\.inl)$",
     .marker_paths = "include/glm/detail/setup.hpp glm/detail/setup.hpp",
     .marker = NUMBER("GLM_VERSION_MAJOR"),
     .version = THREE_NUMBERS("GLM_VERSION_") THEN NUMBER("GLM_VERSION_REVISION"),
     .licence = "G-Truc Creation",
     .project = "glm"},
    {.name = "GoogleTest",
     .files = "^(google(test|mock)/)?((include/)?g(test|mock)/|src/g(test|mock))(?!test)",
     .notice = "Copyright \\d+,? Google (Inc|LLC)|#define GOOGLE(TEST|MOCK)_INCLUDE_G",
     .marker_paths = "googletest/include/gtest/gtest.h include/gtest/gtest.h gtest/gtest.h",
     .marker = "Google C\\+\\+ Testing",
     .version_paths = "CMakeLists.txt",
     .version = "set\\(GOOGLETEST_VERSION ([\\d.]+)",
     .licence = "Copyright 2008, Google Inc",
     .project = "googletest-distribution"},
    {.name = "Catch2",
     .files = "^((src|include)/)?catch2/",
     .notice = "Copyright Catch2 Authors",
     .marker_paths = "src/catch2/catch_version_macros.hpp include/catch2/catch_version_macros.hpp "
                     "catch2/catch_version_macros.hpp",
     .marker = NUMBER("CATCH_VERSION_MAJOR"),
     .version = THREE_NUMBERS("CATCH_VERSION_"),
     .licence = "Boost Software License",
     .project = "Catch2"},
    {.name = "Catch2",
     .files = "^catch\\w*\\.[ch]pp$",
     .notice = "Catch v\\d[\\d.]+\\s+(\\*|//)\\s+Generated: ",
     .version = "Catch v([\\d.]+)"},
    {.name = "doctest",
     .files = "^doctest\\.h(pp)?$",
     .notice = "Viktor Kirilov" THEN NUMBER("DOCTEST_VERSION_MAJOR"),
     .version = THREE_NUMBERS("DOCTEST_VERSION_")},
    {.name = "stb",
     .files = "^stb(_\\w+)?\\.[ch]$",
     .notice = "\\A.* - v\\d.* - .*public domain" THEN "Sean (T\\. )?Barrett",
     .version = "\\A.*? - v([\\d.]+)"},
    {0},
};

bool known_library_wrote(const KnownLibrary *library, const char *path, const char *text) {
    static const char only_includes[] =
        "\\A(?:\\s*#\\s*(?:include\\s*[<\"][\\w./]+[>\"]|pragma once))*+\\s*\\z";
    /* A fork's own files often begin as copies of the library's. */
    static const char restricted[] = "(?i)\\A[\\s\\S]{0,2000}?(confidential|proprietary)";
    bool is_known = pattern_search(library->notice, text, NULL) ||
                    (library->unsigned_files && pattern_search(library->unsigned_files, path, NULL));
    return (is_known && !pattern_search(restricted, text, NULL)) ||
           (library->marker && pattern_search(only_includes, text, NULL));
}

char *known_library_version(const KnownLibrary *library, const char *text) {
    Strings groups = {0};
    char *version = NULL;
    if (pattern_search(library->version, text, &groups) && library->major_scale) {
        unsigned long number = strtoul(groups.items[1], NULL, 10);
        version = string_format("%lu.%lu.%lu", number / library->major_scale,
                                number % library->major_scale / library->minor_scale,
                                number % library->minor_scale);
    }
    for (size_t i = 1; !library->major_scale && i < groups.count && *groups.items[i]; i++) {
        string_set(&version,
                   string_format("%s%s%s", version ? version : "", version ? "." : "", groups.items[i]));
    }
    strings_free(&groups);
    return version;
}

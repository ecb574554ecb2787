#!/bin/sh
# Writes library_statuses.inc and library_functions.inc from the headers of NVIDIA's libraries. A header that is
# missing, or that needs one which is, adds no rows.
# usage: generate.sh FOLDER PREPROCESSOR...
set -eu
folder=$1 here=$(dirname "$0")
shift

rows=$(while read -r library type success major headers; do
    for header in $headers; do
        text=$(printf '#include <%s>\n; library_major %s;\n' "$header" "$major" |
            "$@" -E -P -dD -w -x c++ '-D__attribute__(x)=' - 2>/dev/null) || continue
        {
            printf '%s\n' "$text" | sed -n 's/^#define \(cu[A-Za-z0-9_]*\) \(cu[A-Za-z0-9_]*_v[0-9_]*\)$/renamed \1 \2;/p'
            printf '%s\n' "$text" | grep '^; library_major '
            printf '%s\n' "$text" | grep -v '^#'
        } | awk -v library="$library" -v type="$type" -v success="$success" -f "$here/declarations.awk" -f "$here/tables.awk"
    done
done <<'LIBRARIES'
LIBRARY_CUBLAS cublasStatus_t CUBLAS_STATUS_SUCCESS CUBLAS_VER_MAJOR cublas_v2.h cublasLt.h cublasXt.h
LIBRARY_CUFFT cufftResult CUFFT_SUCCESS CUFFT_VER_MAJOR cufft.h cufftXt.h
LIBRARY_CUSPARSE cusparseStatus_t CUSPARSE_STATUS_SUCCESS CUSPARSE_VER_MAJOR cusparse.h
LIBRARY_CUSOLVER cusolverStatus_t CUSOLVER_STATUS_SUCCESS CUSOLVER_VER_MAJOR cusolverDn.h cusolverSp.h
LIBRARY_CURAND curandStatus_t CURAND_STATUS_SUCCESS CURAND_VER_MAJOR curand.h
LIBRARY_CUDNN cudnnStatus_t CUDNN_STATUS_SUCCESS CUDNN_MAJOR cudnn.h
LIBRARY_NCCL ncclResult_t ncclSuccess NCCL_MAJOR nccl.h
LIBRARIES
)

mkdir -p "$folder"
printf '%s\n' "$rows" | sed -n 's/^status //p' | LC_ALL=C sort -u >"$folder/library_statuses.inc"
printf '%s\n' "$rows" | sed -n 's/^function //p' | LC_ALL=C sort -u -t, -k1,1 >"$folder/library_functions.inc"

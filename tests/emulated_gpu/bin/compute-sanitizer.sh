#!/bin/sh
# Stands for compute-sanitizer. The driver makes the checks and prints the findings, as tools/findings.h says; this
# adds the first line and the summary.
tool=memcheck launches=0 error_status=0
while [ "${1#-}" != "${1-}" ]; do
    case $1 in
    --version) echo 'NVIDIA (R) Compute Sanitizer, emulated' && exit ;;
    --*=*) option=${1%%=*} value=${1#*=} && shift ;;
    *) option=$1 value=${2-} && shift 2 ;;
    esac
    case $option in
    --tool) tool=$value ;;
    --launch-count | -c) launches=$value ;;
    --error-exitcode) error_status=$value ;;
    esac
done

# counted NUMBER NOUN
counted() { if [ "$1" = 1 ]; then echo "1 $2"; else echo "$1 $2s"; fi; }

tally=$(mktemp) || exit
trap 'rm -f "$tally"' EXIT
echo '========= COMPUTE-SANITIZER'
EMULATED_GPU_TOOL=$tool EMULATED_GPU_LAUNCHES=$launches EMULATED_GPU_TALLY=$tally "$@"
status=$?
[ $status -le 128 ] || echo "========= Error: process didn't terminate successfully"
[ $status = 0 ] || echo '========= Target application returned an error'
errors=$(grep -c error "$tally") warnings=$(grep -c warning "$tally")
if [ "$tool" = racecheck ]; then
    echo "========= RACECHECK SUMMARY: $(counted $((errors + warnings)) hazard) displayed" \
        "($(counted "$errors" error), $(counted "$warnings" warning))"
else
    echo "========= ERROR SUMMARY: $(counted "$errors" error)"
fi
[ ! -s "$tally" ] || [ "$error_status" = 0 ] || status=$error_status
exit "$status"

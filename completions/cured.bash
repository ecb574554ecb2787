# shellcheck shell=bash
# Completion for cured. The options come from its own --help, so they cannot go out of date.
_cured() {
    local word=${COMP_WORDS[COMP_CWORD]} option=${COMP_WORDS[COMP_CWORD - 1]} choices=
    # Bash splits --error=hang into three words.
    if [ "$word" = = ]; then
        word=
    elif [ "$option" = = ]; then
        option=${COMP_WORDS[COMP_CWORD - 2]}
    fi
    case $option:$word in
    --error:*)
        choices='no-kernel-image invalid-device-function invalid-ptx invalid-value invalid-symbol
            invalid-resource-handle illegal-address misaligned-address launch-out-of-resources
            compiler-crash build-error hang signal wrong-result nan race'
        ;;
    --gpu:*) choices='auto orin h100 sm_75 sm_80 sm_86 sm_87 sm_89 sm_90 sm_100 sm_120' ;;
    *:-*) choices=$("$1" --help | sed -nE 's/^  (-., )?(--[a-z-]+=?).*/\2/p') ;;
    *)
        if [[ $option != -* && ! " ${COMP_WORDS[*]:1:COMP_CWORD-1} " =~ \ (check|verify|resume|nightly)\  ]]; then
            choices='check verify resume nightly'
        fi
        ;;
    esac
    mapfile -t COMPREPLY < <(compgen -W "$choices" -- "$word")
    # Only where files are offered: the option would also put a backslash before each =.
    if [[ $choices == check* ]]; then
        compopt -o filenames 2>/dev/null || true
        mapfile -t -O "${#COMPREPLY[@]}" COMPREPLY < <(compgen -f -- "$word")
    fi
    if [[ ${COMPREPLY[0]-} == *= ]]; then
        compopt -o nospace 2>/dev/null || true
    fi
}
complete -o default -F _cured cured

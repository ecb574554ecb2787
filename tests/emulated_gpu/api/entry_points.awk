# Turns the declarations of a preprocessed header into definitions; see generate.sh.
function define(result, name, list,    parameters, count, i, members, arguments) {
    if (name in defined) return
    defined[name] = 1
    count = list ~ /^ *(void)? *$/ ? 0 : split(list, parameters, ",")
    for (i = 1; i <= count; i++) {
        sub(/ +$/, "", parameters[i])
        match(parameters[i], /[A-Za-z_0-9]+$/)
        members = members parameters[i] "; "
        arguments = arguments (i > 1 ? ", " : "") substr(parameters[i], RSTART)
    }
    print name, "model_" name >names
    printf "%s model_%s(%s);\n%s %s(%s) {\n", result, name, list, result, name, list
    printf "    struct { %s} all = {%s};\n", count ? members : "char none; ", count ? arguments : "0"
    printf "    %s(%s, &all, model_%s(%s));\n}\n", result ~ /char/ ? "REPORT_TEXT" : "REPORT_STATUS", name, name, arguments
}

BEGIN { RS = ";" }

{
    gsub(/[ \t\n]+/, " ")
    if (!match($0, /(cudaError_t|CUresult|const char ?\*) ?cu(da)?[A-Z][A-Za-z0-9_]* ?\([^()[]*\) ?$/)) next
    split(substr($0, RSTART), parts, /[()]/)
    sub(/ $/, "", parts[1])
    match(parts[1], /[A-Za-z0-9_]+$/)
    result = substr(parts[1], 1, RSTART - 1)
    name = substr(parts[1], RSTART)
    define(result, name, parts[2])
    # What <<< >>> calls is declared only for C++.
    if (name ~ /^cudaLaunchKernel(_ptsz)?$/) define(result, "__" name, parts[2])
}

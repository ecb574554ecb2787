# Reads a library's exported names and then its preprocessed headers, and defines each function as a call of
# cured_library_call. On x86-64 and AArch64 alike, floating-point arguments travel apart from the others, which
# take one slot each; so two integer types stand for all, and no header of the library is needed to compile it.
BEGIN { print "#include \"stand_in.h\"" }

function declare(result, name, list,    count, parameters, at, word, signature, formals, actuals) {
    if (!(name in bodies) || bodies[name] != "") return
    count = split(list, parameters, ",")
    for (at = 1; at <= count; at++) {
        word = describe(parameters[at])
        if (word == "") continue
        signature = signature word " "
        formals = formals (formals ? ", " : "") (word ~ /^[ih]4/ ? "int" : "int64_t") " a" at
        actuals = actuals "a" at ", "
    }
    bodies[name] = "(" (formals ? formals : "void") ") { return cured_library_call(&library, \"" name "\", \"" \
        signature "\", (int64_t[]){" actuals "0}); }"
}

$1 == "exported" && !($2 in bodies) {
    names[++name_count] = $2
    bodies[$2] = ""
}

$1 == "library_versions" {
    split(substr($0, length($1) + 1), version, ",")
    print "static const StandInLibrary library = {" version[1] ", {" version[2] "," version[3] "," version[4] "}};"
}

END {
    for (at = 1; at <= name_count; at++) {
        name = names[at]
        print "int64_t " name (bodies[name] ? bodies[name] : \
            "(void) { return cured_library_call(&library, \"" name "\", 0, 0); }")
    }
}

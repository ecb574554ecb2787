# Reads a library's exported names and then its preprocessed headers, and defines each function as a call of
# cured_library_call. On x86-64 and AArch64 alike, floating-point arguments travel apart from the others, which
# take one slot each; so two integer types stand for all, and no header of the library is needed to compile it.
BEGIN {
    RS = ";"
    print "#include \"stand_in.h\""
    handle_size["cufftHandle"] = 4
}

function size_of(type) {
    if (type ~ /^(size_t|u?int64_t|double|cu(Float)?Complex)$|long/) return 8
    if (type == "cuDoubleComplex") return 16
    return type ~ /^(int|unsigned|unsigned int|u?int32_t|float)$/ || type in enumerations ? 4 : 0
}

function role_of(type, stars, is_constant) {
    if (type == "cudaStream_t") return stars ? "w8" : "s8"
    if (type in handle_size && !(stars && is_constant)) return (stars ? "H" : "h") handle_size[type]
    if (!stars) return size_of(type) == 8 ? "i8" : "i4"
    return is_constant ? "r0" : "w" (stars > 1 ? 8 : size_of(type))
}

# The word for a parameter in a signature; empty if it is left out.
function describe(parameter,    stars, is_constant, name, type) {
    sub(/ ?=.*/, "", parameter)
    stars = gsub(/\[[^]]*\]/, "", parameter)
    is_constant = parameter ~ /const [^*]*\*[^*]*$|const ?\*[^*]*$/
    if (stars) is_constant = parameter ~ /const [^*]*$/
    stars += gsub(/\*/, " ", parameter)
    parameter = " " parameter " "
    gsub(/ (const|struct|enum) /, "  ", parameter)
    gsub(/ +/, " ", parameter)
    gsub(/^ | $/, "", parameter)
    name = type = parameter
    sub(/.* /, "", name)
    sub(/ [^ ]*$/, "", type)
    if (!stars && type ~ /^(|void|float|double|cu[A-Za-z]*Complex)$/) return ""
    return role_of(type, stars, is_constant) ":" name
}

function define(name, list,    count, parameters, at, word, signature, formals, actuals) {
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

{
    gsub(/#[^\n]*|\[\[[^]]*\]\]/, "")
    gsub(/[ \t\n]+/, " ")
    is_enumeration = $0 ~ /typedef enum/
    sub(/.*[{}]/, "")
    gsub(/^ | $/, "")
    last = $0
    sub(/.*[ *]/, "", last)
}

$1 == "exported" && !($2 in bodies) {
    names[++name_count] = $2
    bodies[$2] = ""
}

$1 == "library_versions" {
    split(substr($0, length($1) + 1), version, ",")
    print "static const StandInLibrary library = {" version[1] ", {" version[2] "," version[3] "," version[4] "}};"
}

is_enumeration { enumerations[last] = 1 }

/^typedef [^(]*\* ?[A-Za-z0-9_]+$/ && last !~ /^(cuda|CU)/ { handle_size[last] = 8 }

/^[A-Za-z0-9_ ]+[ *]+[A-Za-z0-9_]+ ?\([^()]*\)$/ && $1 != "return" {
    split($0, halves, / ?[()]/)
    sub(/.*[ *]/, "", halves[1])
    if (halves[1] in bodies && bodies[halves[1]] == "") define(halves[1], halves[2])
}

END {
    for (at = 1; at <= name_count; at++) {
        name = names[at]
        print "int64_t " name (bodies[name] ? bodies[name] : \
            "(void) { return cured_library_call(&library, \"" name "\", 0, 0); }")
    }
}

# Reads a library's preprocessed headers, a declaration at a time, for a script that follows it. That one defines
# declare(result, name, list), and may ask describe() for each parameter in the list.
BEGIN {
    RS = ";"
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

{
    gsub(/#[^\n]*|\[\[[^]]*\]\]/, "")
    gsub(/[ \t\n]+/, " ")
    whole = $0
    sub(/.*[{}]/, "")
    gsub(/^ | $/, "")
    last = $0
    sub(/.*[ *]/, "", last)
}

whole ~ /typedef enum/ { enumerations[last] = 1 }

/^typedef [^(]*\* ?[A-Za-z0-9_]+$/ && last !~ /^(cuda|CU)/ { handle_size[last] = 8 }

/^[A-Za-z0-9_ ]+[ *]+[A-Za-z0-9_]+ ?\([^()]*\)$/ && $1 != "return" {
    split($0, halves, / ?[()]/)
    match(halves[1], /[A-Za-z0-9_]+$/)
    declare(substr(halves[1], 1, RSTART - 1), substr(halves[1], RSTART), halves[2])
}

# Follows declarations.awk. Prints a library's statuses, and the functions that return one, as rows for C.
# `library` is its constant, `type` that of its statuses, and `success` the first of them.

# A macro may give a function the name under which programs call it.
$1 == "renamed" { written[$3] = $2 }

$1 == "library_major" { major = $2 }

whole ~ "enum[^{]*[{] ?" success " ?=" {
    count = split(whole, enumerators, / ?[{},] ?/)
    for (at = 1; at <= count; at++) {
        if (split(enumerators[at], sides, / ?= ?/) == 2 && sides[2] ~ /^(0x)?[1-9A-F][0-9A-F]*$/ && sides[1] !~ /NumResults/) {
            print "status STATUS(" library ", " sides[2] ", \"" sides[1] "\")"
        }
    }
}

function declare(result, name, list,    count, parameters, at, word, signature, reals) {
    if (result !~ "(^| )" type " $" || name ~ /^pnccl/) return
    count = split(list, parameters, ",")
    # Where a structure is passed by value, the places of later arguments depend on the architecture.
    for (at = 1; at <= count && parameters[at] !~ /UniqueId [^*]*$/; at++) {
        word = describe(parameters[at])
        if (word ~ /^i/ && parameters[at] ~ /Callback|cudaEvent_t/) sub(/^i./, "r0", word)
        if (word != "") signature = signature word " "
        else reals += parameters[at] ~ /Complex/ ? 2 : 1
    }
    # hooks.c passes on no more than these.
    if (reals > 6 || count > 36) return
    print "function {\"" name "\", \"" (name in written ? written[name] : name) "\", " library ", " major ", \"" signature "\"},"
}

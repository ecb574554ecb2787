s/if \(label == 0\)/if (label == 0 || label == 0xFFFFFFFF)/

s|/ length\b|/ fmaxf(length, 1e-12f)|

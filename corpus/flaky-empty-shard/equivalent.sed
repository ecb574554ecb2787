# Where the size of the container has become a number: launch only if that is not 0.
s/(decay_rows<<<(\w+),)/if (\2 > 0) \1/

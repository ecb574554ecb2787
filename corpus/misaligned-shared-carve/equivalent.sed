# The ints before the doubles take a multiple of 8 bytes.
s/(pool \+=? ?\(?)(\w+ \* sizeof\(int\))/\1(\2 + 7) \/ 8 * 8/

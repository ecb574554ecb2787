s|(u_x) \* (v_y) - (u_y) \* (v_x)|__fmul_rn(\1, \2) - __fmul_rn(\3, \4)|

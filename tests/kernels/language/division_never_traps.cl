// about: Division by zero gives zero and leaves the dividend as remainder; the lowest value over -1 wraps.
// run: --check basic --groups 1 --group-size 2 --arg out=zeros:2 --arg divisors=0,-1
// result: out=0,-2147483648,0,-9223372036854775808,-2147483648,0,-9223372036854775808,0

kernel void division_never_traps(global long4 *out, global const int *divisors) {
    int divisor = divisors[get_global_id(0)];
    out[get_global_id(0)] = (long4)(INT_MIN / divisor, INT_MIN % divisor, LONG_MIN / divisor, LONG_MIN % divisor);
}

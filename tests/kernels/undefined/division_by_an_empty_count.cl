// about: An average divides by a count that is zero in one item.
// run: --group-size 3 --arg counts=2,0,1 --arg out=zeros:3
// expect: division-by-zero

kernel void division_by_an_empty_count(global const int *counts, global int *out) {
    int average = 10 / counts[get_local_id(0)]; //~
    out[get_local_id(0)] = average;
}

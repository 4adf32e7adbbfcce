// about: Ids that wrap around in 32 bits within one group must compare, divide and widen as each item would alone.
// run: --groups 1 --group-size 4 --arg out=zeros:4 --arg table=iota:4 --arg top=4294967294
// result: out=4294967294,0,2,2147483647,4294967295,0,3,2147483647,0,1,0,0,1,1,1,0

kernel void index_that_wraps(global ulong4 *out, global const int *table, uint top) {
    uint id = top + get_local_id(0);
    out[get_local_id(0)] = (ulong4)(id, id < 5, table[id % 4], id / 2);
}

// about: Items read x of a neighbour's vector while its owner writes y.
// run: --group-size 4 --arg out=zeros:4
// expect: clean
// result: out=1,0,3,2

kernel void component_read_beside_a_written_one(global int *out) {
    local int2 pairs[4];
    int lid = get_local_id(0);
    pairs[lid].x = lid;
    barrier(CLK_LOCAL_MEM_FENCE);
    pairs[lid].y = pairs[lid ^ 1].x;
    out[lid] = pairs[lid].y;
}

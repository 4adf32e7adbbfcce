// about: Each item writes its own components of shared vectors; storing the whole vector would lose the others'.
// run: --groups 1 --group-size 4 --arg out=fill:9:3 --arg packed=fill:9:8
// result: out=1,2,3,4,10,10,12,12,0,1,2,3
// result: packed=1,2,3,9,4,5,6,9

kernel void components_by_different_items(global int4 *out, global int *packed) {
    int lid = get_local_id(0);
    if (lid == 0) out[0].x = 1;
    if (lid == 1) out[0].y = 2;
    if (lid == 2) out[0].zw = (int2)(3, 4);
    if (lid < 2) ((global int2 *)&out[1])[lid].xy = 10 + 2 * lid;
    out[2][lid] = lid;
    if (lid < 2) vstore3((int3)(1, 2, 3) + 3 * lid, 0, packed + 4 * lid);
}

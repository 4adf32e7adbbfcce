// about: Private arrays of every element size, indexed alike and differently by the items.
// run: --groups 2 --group-size 20 --arg out=zeros:40 --arg n=300
// result: out=fill:1:40

kernel void private_arrays(global int *out, int n) {
    int lid = get_local_id(0);
    uchar bytes[300];
    ulong longs[300] = {0};
    float4 vectors[5];
    for (int i = 0; i < n; i++) {
        bytes[i] = i + lid;
        longs[(i + lid) % n] += (ulong)i << 32 | lid;
        vectors[i % 5] = (float4)(i, lid, 0, 1);
    }
    uint4 unaligned = convert_uint4(vload4(0, bytes + 1 + lid));
    out[get_global_id(0)] = bytes[lid] == 2 * lid && longs[lid + 7] == (7ul << 32 | lid) &&
                            ((uint *)longs)[2 * lid + 3] == 1 && vectors[lid % 5].x == 295 + lid % 5 &&
                            vectors[n % 7 - 2].y == lid && unaligned.w == 2 * lid + 4;
}

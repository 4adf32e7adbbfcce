// run: --groups 1 --group-size 4 --arg in=iota:16 --arg out=uninit:16 --arg scale=2.5
typedef struct { int count; float2 at; short rest[3]; } cell;
typedef union { uint bits; float real; } pun;
constant int primes[4] = {2, 3, 5, 7};

void bump(int *counter, int by) {
    *counter += by;
}

kernel void values(global const int *in, global float *out, float scale) {
    local int tile[2][16];
    int lid = get_local_id(0);
    int late;
    bool is_odd = lid % 2;
    char small = -3 - lid;
    ulong big = 1UL << 40;
    float4 colour = (float4)(lid, 0.5f, scale, -1);
    int3 three = (int3)(1, 2, 3);
    cell own = {lid, (float2)(1, 2), {4, 5, 6}};
    cell copy = own;
    pun bits;
    bits.real = 1;
    int history[4];
    history[lid] = primes[lid];
    global const int *next = in + lid + 1;
    int total = 10;
    bump(&total, lid);
    tile[1][lid] = total;
    {
        int total = -1;
        out[lid] = total + colour.z + copy.at.y + history[lid] + *next + three.z;
    }
}

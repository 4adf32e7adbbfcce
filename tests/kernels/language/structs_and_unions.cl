// about: Nested structs by value, returned, copied through every address space, and punned through a union.
// run: --groups 1 --group-size 4 --arg out=zeros:4 --arg shapes=zeros:4 --arg scale=2,0.5,1,2,3,7
// result: out=1065353232,1065353237,1065353242,1065353244
// result: shapes=2,0.5,1,2,3,7,2,0.5,1,3,3,7,2,0.5,1,2,5,7,2,0.5,4,2,3,7

typedef struct { char tag; double weight; short corners[3]; uint flags; } Shape;
typedef union { float real; uint bits; uchar bytes[4]; } Pun;
typedef struct __attribute__((packed)) { char first; int second; } Packed;

Shape grown(Shape shape, int by) {
    shape.corners[by % 3] += by;
    return shape;
}

kernel void structs_and_unions(global uint *out, global Shape *shapes, Shape scale) {
    local Shape staged[4];
    local Packed packed[4];
    int lid = get_local_id(0);
    staged[lid] = grown(scale, lid);
    packed[lid] = (Packed){1, 3 * lid};
    barrier(CLK_LOCAL_MEM_FENCE);
    shapes[lid] = staged[lid];
    Pun pun = {.real = scale.weight * scale.tag};
    pun.bytes[0] = 15;
    out[lid] = pun.bits + packed[lid].second + staged[lid].corners[lid % 3];
}

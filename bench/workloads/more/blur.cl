// about: 3x3 filter over bytes, clamped at the edges; 2D groups and a constant table
// run: --groups 32,32 --group-size 16,16 --arg out=zeros:262144 --arg in=random:262144 --arg weights=1,2,1,2,4,2,1,2,1 --arg size=512
kernel void blur(global uchar* out, global const uchar* in, constant int* weights, int size) {
    int x = get_global_id(0), y = get_global_id(1);
    int sum = 0;
    for (int dy = -1; dy <= 1; dy++)
        for (int dx = -1; dx <= 1; dx++)
            sum += weights[(dy + 1) * 3 + dx + 1] * in[clamp(y + dy, 0, size - 1) * size + clamp(x + dx, 0, size - 1)];
    out[y * size + x] = sum / 16;
}

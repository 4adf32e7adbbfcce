// about: rounds of integer mixing in small groups; no memory to speak of
// run: --groups 2048 --group-size 32 --arg out=zeros:65536 --arg rounds=16
kernel void hash(global uint* out, int rounds) {
    uint a = get_global_id(0), b = 0x9e3779b9u;
    for (int round = 0; round < rounds; round++) {
        a += b;
        b = rotate(b, 13u) ^ a;
        a = (a ^ (a >> 15)) * 0x2c1b3c6du + round;
    }
    out[get_global_id(0)] = (a ^ b) % 1000003u;
}

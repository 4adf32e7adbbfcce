// about: nearest centre; an array of structs, and a branch in a uniform loop
// run: --groups 1024 --group-size 64 --arg nearest=zeros:65536 --arg points=random:65536 --arg centres=random:16 --arg count=16
#pragma OPENCL FP_CONTRACT OFF
typedef struct { float x, y, z; } point;

kernel void kmeans(global int* nearest, global const point* points, global const point* centres, int count) {
    point own = points[get_global_id(0)];
    float least = INFINITY;
    int best = 0;
    for (int c = 0; c < count; c++) {
        float dx = own.x - centres[c].x, dy = own.y - centres[c].y, dz = own.z - centres[c].z;
        float distance = dx * dx + dy * dy + dz * dz;
        if (distance < least) {
            least = distance;
            best = c;
        }
    }
    nearest[get_global_id(0)] = best;
}

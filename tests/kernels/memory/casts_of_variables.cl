// about: The last three casts ask for more than the variable and the offset give, two for one cause.
// run: --group-size 1 --arg out=zeros:5
// expect: misaligned-access
typedef int __attribute__((aligned(1))) loose_int;
typedef struct __attribute__((packed)) { int value; } Packed;

kernel void k(global int *out) {
    char bytes[8] = {0};
    char lined_up[8] __attribute__((aligned(4))) = {0};
    out[0] = *(loose_int *)bytes;
    out[1] = ((Packed *)bytes)->value;
    out[2] = ((int *)lined_up)[1];
    out[3] = *(int *)&lined_up[1]; //~
    ((int *)bytes)[1] = 7;
    out[4] = *(int *)bytes;
}

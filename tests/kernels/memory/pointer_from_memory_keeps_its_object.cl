// about: An overrun through a pointer that was stored and loaded again still names its buffer.
// run: --groups 1 --group-size 4 --arg a=zeros:4 --arg b=zeros:3
// expect: out-of-bounds

kernel void pointer_from_memory_keeps_its_object(global int *a, global int *b) {
    global int *ends[2] = {a + 100, b + 100};
    int lid = get_local_id(0);
    ends[lid % 2][lid - 100] = 1; //~
}

// about: An unset member goes through local memory to another item, which uses it as an index.
// run: --group-size 2 --arg out=zeros:2
// expect: uninitialized-read

typedef struct {
    int value;
    int place;
} Entry;

kernel void followed_through_local_memory(global int *out) {
    local Entry entries[2];
    Entry mine;
    mine.value = 1;
    entries[get_local_id(0)] = mine;
    barrier(CLK_LOCAL_MEM_FENCE);
    if (get_local_id(0) == 0)
        out[entries[1].place] = entries[1].value; //~
}

// about: One group hands a value to the next behind a flag, but mem_fence reaches only its own group.
// run: --groups 2 --group-size 1 --arg value=0 --arg flag=0
// expect: data-race

kernel void mem_fence_between_groups(global int *value, global int *flag) {
    if (get_group_id(0) == 0) {
        *value = 1; //~
        mem_fence(CLK_GLOBAL_MEM_FENCE);
        atomic_xchg(flag, 1);
    } else {
        while (atomic_or(flag, 0) == 0) {}
        mem_fence(CLK_GLOBAL_MEM_FENCE);
        atomic_xchg(flag, *value); //~
    }
}

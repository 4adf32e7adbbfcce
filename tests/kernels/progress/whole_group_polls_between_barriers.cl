// about: The group goes round a barrier until a flag is raised that nothing raises.
// run: --group-size 4 --arg flag=0
// expect: deadlock

kernel void whole_group_polls_between_barriers(global const volatile int *flag) {
    local int is_raised;
    do {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (get_local_id(0) == 0)
            is_raised = *flag; //~
        barrier(CLK_LOCAL_MEM_FENCE);
    } while (!is_raised);
}

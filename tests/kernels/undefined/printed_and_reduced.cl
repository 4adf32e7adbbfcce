// about: One item's unset value reaches every item through a reduction, and is printed.
// run: --group-size 4
// expect: uninitialized-read

kernel void printed_and_reduced(void) {
    int own;
    if (get_local_id(0) != 2)
        own = 1;
    int sum = work_group_reduce_add(own);
    if (get_local_id(0) == 0)
        printf("%d\n", sum); //~
}

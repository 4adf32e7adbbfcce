// about: Each group waits for the one that drew the ticket before its own, which has therefore started.
// run: --groups 200 --group-size 4 --arg next=0 --arg sums=zeros:200 --arg last=0
// expect: clean
// result: last=20100

kernel void look_back_by_ticket(global int *next, global int *sums, global int *last) {
    if (get_local_id(0) != 0) return;
    int ticket = atomic_inc(next), before = 0;
    while (ticket > 0 && (before = atomic_or(&sums[ticket - 1], 0)) == 0) {}
    atomic_xchg(&sums[ticket], before + ticket + 1);
    if (ticket == get_num_groups(0) - 1) *last = before + ticket + 1;
}

// about: The active items name different lanes to broadcast from.
// run: --group-size 4 --arg out=zeros:4
// expect: collective-divergence
kernel void k(global uint *out) {
    const uint lid = get_local_id(0);
    if (lid > 0) out[lid] = sub_group_non_uniform_broadcast(lid, lid); //~
}

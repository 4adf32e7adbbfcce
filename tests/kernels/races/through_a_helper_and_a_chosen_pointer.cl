// about: The racing store is in a helper, through a pointer whose object only the run can tell.
// run: --group-size 4 --arg out=zeros:4 --arg in_local=1
// expect: data-race

void put(int *place, int value) {
    *place = value; //~
}

kernel void through_a_helper_and_a_chosen_pointer(global int *out, int in_local) {
    local int tile[4];
    int lid = get_local_id(0);
    put((in_local ? (int *)tile : (int *)out) + lid / 2, lid);
}

// about: The items part at the switch, not at the branch before it, after which they rejoined.
// run: --groups 1 --group-size 12 --arg n=0
// expect: barrier-divergence

#define SYNC() barrier(CLK_LOCAL_MEM_FENCE)

kernel void switch_cases_and_earlier_branch(int n) {
    int lid = get_local_id(0);
    if (lid < 2) {
        if (n > 0) SYNC();
    }
    switch (lid % 3) {
    case 0: SYNC(); break; //~
    case 1: return;
    default: SYNC();
    }
}

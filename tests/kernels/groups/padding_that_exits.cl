// about: Padding items that leave at once miss the barrier in a helper's loop.
// run: --ndrange 5,3 --group-size 4,2 --padding exit
// expect: barrier-divergence

void rounds(int count) {
    for (int i = 0; i < count; i++) barrier(CLK_LOCAL_MEM_FENCE); //~
}

kernel void padding_that_exits(void) { rounds(2); }

// about: Intel's block functions lay a vector's components out by sub-group, and its shuffles reach into a second value.
// run: --global-size 4 --sub-group-size 4 --arg in=iota:8 --arg out=zeros:8 --expect out=1,2,3,4,3,4,5,6
// expect: clean

kernel void k(global const uint *in, global uint *out) {
    uint2 own = intel_sub_group_block_read2(in);
    intel_sub_group_block_write2(out, (uint2)(intel_sub_group_shuffle_down(own.x, own.y, 1), intel_sub_group_shuffle_up(own.x, own.y, 1)));
}

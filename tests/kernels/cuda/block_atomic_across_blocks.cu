// about: Two blocks add to one counter with atomics whose scope is the block.
// run: --groups 2 --group-size 4 --arg count=zeros:1
// expect: data-race

__global__ void block_atomic_across_blocks(int *count) { atomicAdd_block(count, 1); } //~

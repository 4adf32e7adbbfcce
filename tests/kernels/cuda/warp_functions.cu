// about: Shuffles, votes, matches and reductions, in whole warps, in parts of them and from both arms of a branch.
// run: --groups 2 --group-size 48 -D __CUDA_ARCH__=800
// expect: clean

__global__ void warp_functions() {
    const unsigned all = 0xffffffff;
    const int lane = threadIdx.x % 32, lanes = threadIdx.x < 32 ? 32 : 16;
    const unsigned present = lanes == 32 ? all : 0xffff;
    assert(__activemask() == present);
    assert(__shfl_sync(all, lane * 3, 5) == 15);
    assert(__shfl_sync(all, lane, 9, 8) == lane / 8 * 8 + 1);
    assert(__shfl_up_sync(all, lane, 3, 8) == (lane % 8 < 3 ? lane : lane - 3));
    assert(__shfl_down_sync(all, 0.5 * lane, 3, 16) == 0.5 * (lane % 16 > 12 ? lane : lane + 3));
    assert(__shfl_xor_sync(all, (long long)lane << 40, 6) == (long long)(lane ^ 6) << 40);
    assert(__ballot_sync(all, lane & 1) == (0xaaaaaaaa & present));
    assert(__all_sync(all, lane < 16) == (lanes == 16) && __any_sync(all, lane == 20) == (lanes == 32));
    assert(__uni_sync(all, 0) && !__uni_sync(all, lane));
    assert(__match_any_sync(all, lane / 4) == 0xfu << lane / 4 * 4);
    int are_all;
    assert(__match_all_sync(present, 1.5f, &are_all) == present && are_all);
    assert(__match_all_sync(present, lane, &are_all) == 0 && !are_all);
    assert(__reduce_add_sync(all, 1) == lanes && __reduce_min_sync(all, -lane) == 1 - lanes);

    const unsigned own = lane & 1 ? 0xaaaaaaaa : 0x55555555;
    assert(__reduce_or_sync(own, 1u << lane) == (own & present));
    int other;
    if (lane & 1) other = __shfl_xor_sync(all, lane, 1);
    else other = __shfl_xor_sync(all, -lane, 1);
    assert(other == (lane & 1 ? 1 - lane : lane + 1));

    assert(__syncthreads_count(lane < 4) == 8 && __syncthreads_or(threadIdx.x == 47) && !__syncthreads_and(lane));
}

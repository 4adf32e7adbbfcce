// about: Inline PTX with registers, predicates, labels and the carry flag, and the intrinsics that are made of it.
// run: --groups 1 --group-size 32 --arg data=iota:8 --arg x=305419896
// expect: clean

#define PTX(text, ...) ({ unsigned result; asm(text : "=r"(result) : __VA_ARGS__); result; })

__global__ void inline_ptx(unsigned *data, unsigned x) {
    const unsigned lane = threadIdx.x;
    assert(PTX("mov.u32 %0, %%lanemask_le;", "r"(x)) == ~0u >> (31 - lane));
    assert(PTX("bfe.u32 %0, %1, %2, 8;", "r"(x), "r"(lane)) == (x >> lane & 0xff));
    assert(PTX("bfe.s32 %0, %1, 3, 4;", "r"(x)) == ~0u);
    assert(PTX("bfi.b32 %0, 0xab, %1, 8, 8;", "r"(x)) == 0x1234ab78);
    assert(PTX("shl.b32 %0, %1, %2;", "r"(x), "r"(lane + 32)) == 0);
    assert(PTX("lop3.b32 %0, %1, %2, %3, %4;", "r"(x), "r"(lane), "r"(0xff00u), "n"((0xf0 & 0xcc) | 0xaa)) == ((x & lane) | 0xff00));
    assert(PTX("prmt.b32 %0, %1, 0x80, 0xc013;", "r"(x)) == 0xff785612);
    assert(PTX("bfind.u32 %0, %1;", "r"(lane)) == 31 - __clz(lane));
    assert(PTX("mul.hi.s32 %0, %1, -16;", "r"(x)) == ~1u);
    assert(PTX("{ .reg .pred p; .reg .b32 r<2>; mov.b32 r0, 0; mov.b32 r1, %1;\n"
               "again: setp.eq.u32 p, r1, 0; @p bra done; add.u32 r0, r0, r1; sub.u32 r1, r1, 1; bra again;\n"
               "done: @!p mov.b32 r0, 1; mov.b32 %0, r0; }", "r"(lane)) == lane * (lane + 1) / 2);

    unsigned low = ~0u - 15, high = 1;
    asm volatile("add.cc.u32 %0, %0, %1;" : "+r"(low) : "r"(lane));
    asm volatile("addc.u32 %0, %0, 0;" : "+r"(high));
    assert(low == lane - 16 && high == 1 + (lane >= 16));

    uint2 pair;
    asm("ld.global.nc.v2.u32 {%0, %1}, [%2+8];" : "=r"(pair.x), "=r"(pair.y) : "l"(data));
    assert(pair.x == 2 && pair.y == 3);
    __shared__ int shared;
    assert(__isShared(&shared) && __isGlobal(data) && !__isGlobal(&shared));

    assert(__brev(x) == 0x1e6a2c48 && __popcll(~0ull << lane) == 64 - lane && __ffs(x) == 4 && __ffsll(0) == 0);
    assert(__byte_perm(x, lane, 0x4012) == (lane << 24 | 0x785634));
    assert(__funnelshift_l(x, 1, 4) == 0x11 && __funnelshift_rc(x, 7, 40) == 7);
    assert(__fns(0xaaaaaaaa, 3, 2) == 5 && __fns(0xaaaaaaaa, 2, -1) == 1 && __fns(x, 0, 0) == ~0u);
    assert(__mul24(-3, 0x1000002) == -6 && __umulhi(x, 16) == 1 && __sad(-2, 5, 1) == 8 && __hadd(-1, -2) == -2);
    assert(__vaddus4(0xff017f80, 0x01010180) == 0xff0280ff && __vcmplts2(0x80000001, 0) == 0xffff0000);
    assert(__vsadu4(0x01020304, 0x04030201) == 8 && __dp4a(0x01ff0203, 0x01020304, 5) == 22);
}

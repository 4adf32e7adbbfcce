// The functions that Clang makes of a pipe's built-ins. Commands run one at a time and a kernel has one end of a pipe, so
// a packet is in place before its reader starts, and a commit has nothing to do.

// As ir::PipeHeader.
typedef struct __attribute__((aligned(128))) {
    ulong capacity;
    atomic_ulong written, read, write_claims, read_claims;
} Header;

global Header *ki_pipe_read(read_only pipe char);
global Header *ki_pipe_write(write_only pipe char);
void ki_builtin_check_index(global uchar *object, long index, ulong extent);

#define LOAD(count) atomic_load_explicit(count, memory_order_relaxed)
#define ADD(count, step) atomic_fetch_add_explicit(count, (ulong)(step), memory_order_relaxed)

// A reservation has the place of its first packet in the upper half, and its length in the lower.
#define NO_RESERVATION ULONG_MAX

static ulong reserve(global Header *header, global atomic_ulong *claims, global atomic_ulong *taken, ulong limit, ulong count) {
    if (count == 0 || LOAD(claims) + count > limit) return NO_RESERVATION;
    if (ADD(claims, count) + count <= limit) return ADD(taken, count) % header->capacity << 32 | count;
    ADD(claims, -count);
    return NO_RESERVATION;
}

static ulong reserve_read(global Header *header, uint count) {
    return reserve(header, &header->read_claims, &header->read, LOAD(&header->written), count);
}

static ulong reserve_write(global Header *header, uint count) {
    return reserve(header, &header->write_claims, &header->written, LOAD(&header->read) + header->capacity, count);
}

static global uchar *packet_in(global Header *header, ulong reservation, uint index, uint size) {
    ki_builtin_check_index((global uchar *)header, index, (uint)reservation);
    return (global uchar *)(header + 1) + ((reservation >> 32) + index) % header->capacity * size;
}

static int move_read(global Header *header, ulong reservation, uint index, void *packet, uint size) {
    if (reservation == NO_RESERVATION) return -1;
    __builtin_memcpy(packet, packet_in(header, reservation, index, size), size);
    return 0;
}

static int move_write(global Header *header, ulong reservation, uint index, void *packet, uint size) {
    if (reservation == NO_RESERVATION) return -1;
    __builtin_memcpy(packet_in(header, reservation, index, size), packet, size);
    return 0;
}

bool __attribute__((overloadable)) is_valid_reserve_id(reserve_id_t id) { return as_ulong(id) != NO_RESERVATION; }

#define END(verb, qualifier, suffix) \
    int __##verb##_pipe_2(qualifier pipe char p, void *packet, uint size, uint alignment) { \
        return move_##verb(ki_pipe_##verb(p), reserve_##verb(ki_pipe_##verb(p), 1), 0, packet, size); \
    } \
    int __##verb##_pipe_4(qualifier pipe char p, reserve_id_t id, uint index, void *packet, uint size, uint alignment) { \
        return move_##verb(ki_pipe_##verb(p), as_ulong(id), index, packet, size); \
    } \
    reserve_id_t __reserve_##verb##_pipe(qualifier pipe char p, uint count, uint size, uint alignment) { \
        return __builtin_astype(reserve_##verb(ki_pipe_##verb(p), count), reserve_id_t); \
    } \
    reserve_id_t __work_group_reserve_##verb##_pipe(qualifier pipe char p, uint count, uint size, uint alignment) { \
        const ulong own = get_local_linear_id() == 0 ? reserve_##verb(ki_pipe_##verb(p), count) : 0; \
        return __builtin_astype(work_group_broadcast(own, 0, 0, 0), reserve_id_t); \
    } \
    reserve_id_t __sub_group_reserve_##verb##_pipe(qualifier pipe char p, uint count, uint size, uint alignment) { \
        const ulong own = get_sub_group_local_id() == 0 ? reserve_##verb(ki_pipe_##verb(p), count) : 0; \
        return __builtin_astype(sub_group_broadcast(own, 0), reserve_id_t); \
    } \
    void __commit_##verb##_pipe(qualifier pipe char p, reserve_id_t id, uint size, uint alignment) {} \
    void __work_group_commit_##verb##_pipe(qualifier pipe char p, reserve_id_t id, uint size, uint alignment) { \
        work_group_barrier(0); \
    } \
    void __sub_group_commit_##verb##_pipe(qualifier pipe char p, reserve_id_t id, uint size, uint alignment) { \
        sub_group_barrier(0); \
    } \
    uint __get_pipe_num_packets_##suffix(qualifier pipe char p, uint size, uint alignment) { \
        return LOAD(&ki_pipe_##verb(p)->written) - LOAD(&ki_pipe_##verb(p)->read); \
    } \
    uint __get_pipe_max_packets_##suffix(qualifier pipe char p, uint size, uint alignment) { \
        return ki_pipe_##verb(p)->capacity; \
    }

END(read, read_only, ro)
END(write, write_only, wo)

// Enqueueing from the device. A kernel only logs its requests, and hosts/opencl/core/device_queue.cpp carries them out
// after it. compiler/passes/blocks.cpp has replaced the address of each block's kernel by its number.

// As ir::DeviceRequest and ir::DeviceState.
enum { LAUNCH = 1, MARKER, SET_STATUS, CAPTURE_TIMES };
enum { KIND, WORDS, EVENT, VALUE, WAITS, LOCAL_SIZES, DIMENSIONS, OFFSET, GLOBAL_SIZE = 10, GROUP_SIZE = 13, HEAD = 16 };
enum { TIMED_EVENTS = 4096, LOG_WORDS = 1 << 18 };

global struct {
    ulong default_queue, max_group_size;
    atomic_ulong last_event, used_words;
    ulong times[TIMED_EVENTS][2];
    ulong log[LOG_WORDS];
} ki_device_state;

#define BUILT_IN __attribute__((overloadable))
#define ADD(count, step) atomic_fetch_add_explicit(&ki_device_state.count, (ulong)(step), memory_order_relaxed)

// Returns the request's place in the log, or LOG_WORDS if that is full.
static ulong request(ulong kind, ulong event, ulong value, ulong more_words) {
    const ulong at = ADD(used_words, HEAD + more_words);
    if (at + HEAD + more_words > LOG_WORDS) return LOG_WORDS;
    global ulong *words = ki_device_state.log + at;
    words[KIND] = kind;
    words[WORDS] = HEAD + more_words;
    words[EVENT] = event;
    words[VALUE] = value;
    return at;
}

queue_t BUILT_IN get_default_queue(void) { return __builtin_astype(ki_device_state.default_queue, queue_t); }
bool BUILT_IN is_valid_event(clk_event_t event) { return as_ulong(event) != 0 && as_ulong(event) != ULONG_MAX; }
clk_event_t BUILT_IN create_user_event(void) { return __builtin_astype(ADD(last_event, 1) + 1, clk_event_t); }
void BUILT_IN retain_event(clk_event_t event) {}
void BUILT_IN release_event(clk_event_t event) {}
void BUILT_IN set_user_event_status(clk_event_t event, int status) { request(SET_STATUS, as_ulong(event), status, 0); }

// If the command has not ended yet, the driver writes the times again once it has.
void BUILT_IN capture_event_profiling_info(clk_event_t event, clk_profiling_info name, global void *value) {
    for (int i = 0; i < 2; i++) ((global ulong *)value)[i] = ki_device_state.times[as_ulong(event) % TIMED_EVENTS][i];
    request(CAPTURE_TIMES, as_ulong(event), (ulong)value, 0);
}

// Returns the place in the log, or an error code.
static long submit(ulong kind, ulong value, queue_t queue, uint count, const clk_event_t *waits, clk_event_t *event, ulong more_words) {
    if (as_ulong(queue) == 0) return CLK_INVALID_QUEUE;
    if ((count == 0) != (waits == 0)) return CLK_INVALID_EVENT_WAIT_LIST;
    for (uint i = 0; i < count; i++)
        if (!is_valid_event(waits[i])) return CLK_INVALID_EVENT_WAIT_LIST;
    const clk_event_t own = create_user_event();
    const ulong at = request(kind, as_ulong(own), value, count + more_words);
    if (at == LOG_WORDS) return CLK_DEVICE_QUEUE_FULL;
    ki_device_state.log[at + WAITS] = count;
    for (uint i = 0; i < count; i++) ki_device_state.log[at + HEAD + i] = as_ulong(waits[i]);
    if (event != 0) *event = own;
    return at;
}

int BUILT_IN enqueue_marker(queue_t queue, uint count, const clk_event_t *waits, clk_event_t *event) {
    return min(submit(MARKER, 0, queue, count, waits, event, 0), 0L);
}

static ulong items_in_group(private ndrange_t *range) {
    return range->localWorkSize[0] * range->localWorkSize[1] * range->localWorkSize[2];
}

int __enqueue_kernel_events_varargs(queue_t queue, int flags, private ndrange_t *range, uint count, const clk_event_t *waits,
                                    clk_event_t *event, void *block, void *captures, uint locals, private size_t *sizes) {
    if (items_in_group(range) > ki_device_state.max_group_size) return CLK_INVALID_NDRANGE;
    for (uint i = 0; i < locals; i++)
        if (sizes[i] == 0) return CLK_INVALID_ARG_SIZE;
    const uint bytes = *(uint *)captures;
    const long at = submit(LAUNCH, (ulong)block, queue, count, waits, event, locals + (bytes + 7) / 8);
    if (at < 0) return at;
    global ulong *words = ki_device_state.log + at;
    words[LOCAL_SIZES] = locals;
    words[DIMENSIONS] = range->workDimension;
    for (int d = 0; d < 3; d++) {
        words[OFFSET + d] = range->globalWorkOffset[d];
        words[GLOBAL_SIZE + d] = range->globalWorkSize[d];
        words[GROUP_SIZE + d] = range->localWorkSize[d];
    }
    for (uint i = 0; i < locals; i++) words[HEAD + count + i] = sizes[i];
    for (uint i = 0; i < bytes; i++) ((global uchar *)(words + HEAD + count + locals))[i] = ((uchar *)captures)[i];
    return CLK_SUCCESS;
}

int __enqueue_kernel_varargs(queue_t queue, int flags, private ndrange_t *range, void *block, void *captures, uint locals, private size_t *sizes) {
    return __enqueue_kernel_events_varargs(queue, flags, range, 0, 0, 0, block, captures, locals, sizes);
}

int __enqueue_kernel_basic_events(queue_t queue, int flags, private ndrange_t *range, uint count, const clk_event_t *waits,
                                  clk_event_t *event, void *block, void *captures) {
    return __enqueue_kernel_events_varargs(queue, flags, range, count, waits, event, block, captures, 0, 0);
}

int __enqueue_kernel_basic(queue_t queue, int flags, private ndrange_t *range, void *block, void *captures) {
    return __enqueue_kernel_events_varargs(queue, flags, range, 0, 0, 0, block, captures, 0, 0);
}

uint __get_kernel_work_group_size_impl(void *block, void *captures) { return ki_device_state.max_group_size; }
uint __get_kernel_preferred_work_group_size_multiple_impl(void *block, void *captures) { return get_max_sub_group_size(); }
uint __get_kernel_max_sub_group_size_for_ndrange_impl(private ndrange_t *range, void *block, void *captures) {
    return get_max_sub_group_size();
}
uint __get_kernel_sub_group_count_for_ndrange_impl(private ndrange_t *range, void *block, void *captures) {
    return (max(items_in_group(range), 1UL) + get_max_sub_group_size() - 1) / get_max_sub_group_size();
}

ndrange_t BUILT_IN ndrange_1D(size_t offset, size_t size, size_t group) {
    return (ndrange_t){1, {offset, 0, 0}, {size, 1, 1}, {group, 1, 1}};
}
ndrange_t BUILT_IN ndrange_1D(size_t size, size_t group) { return ndrange_1D((size_t)0, size, group); }
ndrange_t BUILT_IN ndrange_1D(size_t size) { return ndrange_1D((size_t)0, size, (size_t)0); }

#define AXES(dimensions, sizes, rest) {sizes[0], sizes[1], dimensions == 3 ? sizes[2] : rest}
#define NDRANGE(n) \
    ndrange_t BUILT_IN ndrange_##n##D(const private size_t *offset, const private size_t *size, const private size_t *group) { \
        return (ndrange_t){n, AXES(n, offset, 0), AXES(n, size, 1), AXES(n, group, 1)}; \
    } \
    ndrange_t BUILT_IN ndrange_##n##D(const private size_t *size, const private size_t *group) { \
        return (ndrange_t){n, {0, 0, 0}, AXES(n, size, 1), AXES(n, group, 1)}; \
    } \
    ndrange_t BUILT_IN ndrange_##n##D(const private size_t *size) { \
        return (ndrange_t){n, {0, 0, 0}, AXES(n, size, 1), {0, 0, 0}}; \
    }

NDRANGE(2)
NDRANGE(3)

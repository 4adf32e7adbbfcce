// Built-in kernels that a kernel in OpenCL C can call. docs/built-in-kernels.md describes them.
//
// They are macros, since OpenCL C has no other way to take any type in any address space. Each evaluates its arguments
// once. With a compiler that is based on Clang, they work on other devices too.
#ifndef KI_BUILT_INS_H
#define KI_BUILT_INS_H

#define KI_TRANS_A 1
#define KI_TRANS_B 2

/// c = a b, where c has m rows and n columns. A matrix is row-major, and its `ld` is the elements from one row to the next.
#define ki_matmul(flags, m, n, k, a, lda, b, ldb, c, ldc) KI_MATMUL(KI_ALONE, flags, m, n, k, a, lda, b, ldb, c, ldc)
/// c_out = alpha a b + beta c_in
#define ki_gemm(flags, m, n, k, alpha, a, lda, b, ldb, beta, c_in, ld_in, c_out, ld_out) \
    KI_PRODUCT(KI_ALONE, gemm, flags, m, n, k, alpha, a, lda, b, ldb, beta, c_in, ld_in, c_out, ld_out)
#define ki_leaky_relu(count, coefficient, in, out) KI_LEAKY_RELU(KI_ALONE, count, coefficient, in, out)

/// All items of the group make one of these calls together, and share its work. It has a barrier before and after.
#define ki_work_group_matmul(flags, m, n, k, a, lda, b, ldb, c, ldc) \
    KI_MATMUL(KI_TOGETHER, flags, m, n, k, a, lda, b, ldb, c, ldc)
#define ki_work_group_gemm(flags, m, n, k, alpha, a, lda, b, ldb, beta, c_in, ld_in, c_out, ld_out) \
    KI_PRODUCT(KI_TOGETHER, gemm, flags, m, n, k, alpha, a, lda, b, ldb, beta, c_in, ld_in, c_out, ld_out)
#define ki_work_group_leaky_relu(count, coefficient, in, out) KI_LEAKY_RELU(KI_TOGETHER, count, coefficient, in, out)

// ---- The rest is not for users.

#if defined(cl_khr_fp64) || defined(__opencl_c_fp64)
typedef double ki_wide_float;
#else
typedef float ki_wide_float;
#endif

#ifdef __KI_EMU__
#define KI_PRODUCT_KEYS \
    uint, size_t, size_t, size_t, size_t, size_t, size_t, size_t, size_t, size_t, size_t, size_t, double, double
// The items meet at these, and must agree on the arguments.
void ki_builtin_work_group_matmul(KI_PRODUCT_KEYS);
void ki_builtin_work_group_gemm(KI_PRODUCT_KEYS);
void ki_builtin_work_group_leaky_relu(size_t, size_t, size_t, double);
void ki_builtin_require_apart(int is_apart);
// These leave out masked padding.
size_t ki_builtin_get_present_rank(void);
size_t ki_builtin_get_present_count(void);
#define KI_CHECK(name, arguments) ki_builtin_##name arguments
#define KI_RANK() ki_builtin_get_present_rank()
#define KI_ITEMS() ki_builtin_get_present_count()
#else
#define KI_CHECK(name, arguments) (void)0
#define KI_RANK() (get_local_id(0) + get_local_size(0) * (get_local_id(1) + get_local_size(1) * get_local_id(2)))
#define KI_ITEMS() (get_local_size(0) * get_local_size(1) * get_local_size(2))
#endif

#define KI_ALONE(for_item, for_group) for_item
#define KI_TOGETHER(for_item, for_group) for_group
#define KI_BARRIER(who) who((void)0, barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE))
#define KI_FOR_SHARE(who, index, count) for (size_t index = who(0, KI_RANK()); index < (count); index += who(1, KI_ITEMS()))
#define KI_POINTER(name, to) __typeof__(&(to)[0]) name = (to)
#define KI_IS_FLOAT(pointer) (__builtin_classify_type(*(pointer)) == __builtin_classify_type(0.0f))

/// Whether the bytes from `start` on miss `rows` rows of `width` bytes.
static inline int ki_misses(size_t start, size_t size, size_t first, size_t rows, size_t width, size_t pitch) {
    if (rows == 0 || width == 0) return 1;
    if (start < first + width) return start + size <= first;
    if (pitch == 0) return 1;
    const size_t row = (start - first - width) / pitch + 1;
    return row >= rows || start + size <= first + row * pitch;
}
#define KI_MISSES(element, matrix, rows, columns, ld) \
    ki_misses((size_t)(element), sizeof *(element), (size_t)(matrix), rows, (columns) * sizeof *(matrix), (ld) * sizeof *(matrix))

#define KI_MATMUL(who, flags, m, n, k, a, lda, b, ldb, c, ldc) \
    do { \
        KI_POINTER(ki_c, c); \
        KI_PRODUCT(who, matmul, flags, m, n, k, 1, a, lda, b, ldb, 0, ki_c, 0, ki_c, ldc); \
    } while (0)

#define KI_PRODUCT(who, name, flags, m, n, k, alpha, a, lda, b, ldb, beta, c_in, ld_in, c_out, ld_out) \
    do { \
        KI_POINTER(ki_a, a); \
        KI_POINTER(ki_b, b); \
        KI_POINTER(ki_in, c_in); \
        KI_POINTER(ki_out, c_out); \
        _Static_assert(KI_IS_FLOAT(ki_a) == KI_IS_FLOAT(ki_out) && KI_IS_FLOAT(ki_b) == KI_IS_FLOAT(ki_out) && \
                           KI_IS_FLOAT(ki_in) == KI_IS_FLOAT(ki_out), \
                       "the matrices of a product must be all of floats or all of integers"); \
        typedef __typeof__(__builtin_choose_expr(KI_IS_FLOAT(ki_out), (ki_wide_float)0, 0UL)) ki_sum_type; \
        const uint ki_flags = (flags); \
        const size_t ki_m = (m), ki_n = (n), ki_k = (k); \
        const size_t ki_lda = (lda), ki_ldb = (ldb), ki_ld_in = (ld_in), ki_ld_out = (ld_out); \
        const ki_sum_type ki_alpha = (ki_sum_type)(alpha), ki_beta = (ki_sum_type)(beta); \
        const int ki_ta = (ki_flags & KI_TRANS_A) != 0, ki_tb = (ki_flags & KI_TRANS_B) != 0; \
        who((void)0, KI_CHECK(work_group_##name, (ki_flags, ki_m, ki_n, ki_k, (size_t)ki_a, ki_lda, (size_t)ki_b, ki_ldb, \
                                                  (size_t)ki_in, ki_ld_in, (size_t)ki_out, ki_ld_out, ki_alpha, ki_beta))); \
        KI_BARRIER(who); \
        KI_FOR_SHARE(who, ki_element, ki_m * ki_n) { \
            const size_t ki_row = ki_element / ki_n, ki_column = ki_element % ki_n; \
            KI_POINTER(ki_from, ki_in + ki_row * ki_ld_in + ki_column); \
            KI_POINTER(ki_to, ki_out + ki_row * ki_ld_out + ki_column); \
            KI_CHECK(require_apart, \
                     (KI_MISSES(ki_to, ki_a, ki_ta ? ki_k : ki_m, ki_ta ? ki_m : ki_k, ki_lda) && \
                      KI_MISSES(ki_to, ki_b, ki_tb ? ki_n : ki_k, ki_tb ? ki_k : ki_n, ki_ldb) && \
                      (ki_row == 0 || ki_ld_out >= ki_n) && \
                      (ki_beta == 0 || (size_t)ki_from == (size_t)ki_to || KI_MISSES(ki_to, ki_in, ki_m, ki_n, ki_ld_in)))); \
            ki_sum_type ki_sum = 0; \
            for (size_t ki_term = 0; ki_term < ki_k; ki_term++) \
                ki_sum += (ki_sum_type)ki_a[ki_ta ? ki_term * ki_lda + ki_row : ki_row * ki_lda + ki_term] * \
                          (ki_sum_type)ki_b[ki_tb ? ki_column * ki_ldb + ki_term : ki_term * ki_ldb + ki_column]; \
            ki_sum *= ki_alpha; \
            if (ki_beta != 0) ki_sum += ki_beta * (ki_sum_type)*ki_from; \
            *ki_to = ki_sum; \
        } \
        KI_BARRIER(who); \
    } while (0)

#define KI_LEAKY_RELU(who, count, coefficient, in, out) \
    do { \
        KI_POINTER(ki_in, in); \
        KI_POINTER(ki_out, out); \
        _Static_assert(KI_IS_FLOAT(ki_in) && KI_IS_FLOAT(ki_out), "a leaky ReLU is for floats"); \
        const size_t ki_count = (count); \
        const ki_wide_float ki_coefficient = (coefficient); \
        who((void)0, KI_CHECK(work_group_leaky_relu, (ki_count, (size_t)ki_in, (size_t)ki_out, ki_coefficient))); \
        KI_BARRIER(who); \
        KI_FOR_SHARE(who, ki_element, ki_count) { \
            KI_CHECK(require_apart, ((size_t)(ki_in + ki_element) == (size_t)(ki_out + ki_element) || \
                                     KI_MISSES(ki_out + ki_element, ki_in, 1, ki_count, 0))); \
            const ki_wide_float ki_x = ki_in[ki_element]; \
            ki_out[ki_element] = ki_x < 0 ? ki_coefficient * ki_x : ki_x; \
        } \
        KI_BARRIER(who); \
    } while (0)

#endif

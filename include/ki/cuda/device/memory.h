// Accesses with hints for the caches, and the address spaces of pointers.
#pragma once

#define KI_LOAD(name)                                                                                                  \
    template <class T> KI_DEVICE T name(const T* address) { return *address; }
KI_LOAD(__ldg)
KI_LOAD(__ldca)
KI_LOAD(__ldcg)
KI_LOAD(__ldcs)
KI_LOAD(__ldlu)
KI_LOAD(__ldcv)
#undef KI_LOAD

#define KI_STORE(name)                                                                                                 \
    template <class T, class Value = T> KI_DEVICE void name(T* address, Value value) { *address = value; }
KI_STORE(__stwb)
KI_STORE(__stcg)
KI_STORE(__stcs)
KI_STORE(__stwt)
#undef KI_STORE

#define KI_SPACE(test, name, ptx_name)                                                                                 \
    KI_DEVICE unsigned test(const void* address) { return __nvvm_isspacep_##ptx_name(address); }                       \
    KI_DEVICE size_t __cvta_generic_to_##name(const void* address) { return size_t(address); }                         \
    KI_DEVICE void* __cvta_##name##_to_generic(size_t address) { return (void*)address; }
KI_SPACE(__isGlobal, global, global)
KI_SPACE(__isShared, shared, shared)
KI_SPACE(__isConstant, constant, const)
KI_SPACE(__isLocal, local, local)
#undef KI_SPACE

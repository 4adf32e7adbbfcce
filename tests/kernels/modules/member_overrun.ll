; A pointer in a struct is held to its own buffer, in LLVM IR that uses SPIR-V's names for the built-ins.
; run: --group-size 4 --arg arrays=0,0 --arg arrays.0=iota:4 --arg arrays.1=zeros:3 --print arrays.1
; expect: out-of-bounds
; result: arrays.1=0,3,6
target triple = "spir64-unknown-unknown"

@__spirv_BuiltInGlobalInvocationId = external addrspace(1) constant <3 x i64>

declare i32 @_Z17__spirv_ocl_s_maxii(i32, i32)

define spir_kernel void @triple(ptr byval([2 x ptr addrspace(1)]) %arrays) {
  %id = load i64, ptr addrspace(1) @__spirv_BuiltInGlobalInvocationId
  %in = load ptr addrspace(1), ptr %arrays
  %at_out = getelementptr i8, ptr %arrays, i64 8
  %out = load ptr addrspace(1), ptr %at_out
  %from = getelementptr i32, ptr addrspace(1) %in, i64 %id
  %value = load i32, ptr addrspace(1) %from
  %tripled = mul i32 %value, 3
  %result = call i32 @_Z17__spirv_ocl_s_maxii(i32 %tripled, i32 -1)
  %bytes = shl i64 %id, 2
  %to = getelementptr i8, ptr addrspace(1) %out, i64 %bytes
  store i32 %result, ptr addrspace(1) %to
  ret void
}

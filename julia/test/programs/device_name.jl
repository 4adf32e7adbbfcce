import KernelAbstractions

print(KernelAbstractions.POCL.device().name)

import KIEmu

include("../task_backend.jl")
KIEmu.serve(TaskInterface.Tasks())

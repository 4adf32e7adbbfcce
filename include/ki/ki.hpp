// KernelIntrinsics for C++. A kernel is a plain function or lambda; all ids count from 0.
//
// The same source runs natively, compiled by your compiler, or as bytecode, compiled by ki-emu. Only in the second
// case is __KI_EMU__ defined. A file that is compiled for its kernels alone has __KI_DEVICE__ too, and no host side.
#pragma once

#include "ki/atomic.hpp"
#include "ki/collective.hpp"
#include "ki/half.hpp"
#include "ki/index.hpp"
#include "ki/print.hpp"
#include "ki/view.hpp"

#ifndef __KI_DEVICE__
#include "ki/backend.hpp"
#endif

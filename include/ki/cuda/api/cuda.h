// ki-emu has no driver API. Many programs include this header all the same.
#pragma once
#include <stdint.h>
#include <stdlib.h>

#define CUDA_VERSION 12060

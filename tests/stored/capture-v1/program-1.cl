// run: --print nothing
        #include "far.h"
        typedef struct { char c; int at; } Place;
        kernel void k(global int *part, global int *whole, global int *none, local int *tile, Place place,
                      read_only image2d_t picture, sampler_t sampler, global int *fixed, global short4 *odd) {
            int i = get_global_id(0);
            if (i == 4) part[0] = 1;
            if (i == 5 && none == 0) whole[32] = 2;
            if (i == 6) tile[far(place.at) + read_imagei(picture, sampler, (int2)(9, 1)).x] = 0;
            if (i == 7 && whole[1]) tile[0] = 0;
            if (i == 8) { fixed[0] = 0; odd[1] = 0; }
        }

// ki-emu capture: version 1
// --kernel k
// --global-size 5
// --global-offset 4
// --group-size 4
// --sub-group-size 32
// --seed 0
// --arg 0=alias:1:128:8
// --arg 1=@1-whole.bin
// --arg 2=null
// --buffer 3=bytes:6
// --arg 3=local:2
// --arg 4=@4-place.bin
// --arg 5=image:r:signed_int16:2x2/6/12:@5-picture.bin
// --arg 6=@6-sampler.bin
// --buffer 7=read-only
// --arg 7=@7-fixed.bin
// --buffer 8=bytes:12
// --arg 8=@8-odd.bin
// --std CL3.0
// -I /headers/
// --header header-6.h=/headers/far.h
// --link program-2.cl

// run: --group-size 1 --arg layers=image:bgra:unsigned_int8:2x1x3:iota --arg cube=image:rg:half_float:2x2x2:iota
// run: --arg both=image:rgba:snorm_int8:1x1 --arg out=zeros:5
// result: out=22,21,20,23,7,8,0,1,2,1,3,2,1,-1,0,1,2,2,2,0
float4 centre(read_only image3d_t image) {
    const sampler_t smooth = CLK_NORMALIZED_COORDS_TRUE | CLK_ADDRESS_NONE | CLK_FILTER_LINEAR;
    return read_imagef(image, smooth, (float4)0.5f);
}

kernel void k(read_only image2d_array_t layers, read_only image3d_t cube, read_write image2d_t both, global float4 *out) {
    out[0] = convert_float4(read_imageui(layers, (int4)(1, 0, 7, 0)));
    out[1] = centre(cube);
    out[2] = (float4)(get_image_width(layers), get_image_height(layers), get_image_array_size(layers), get_image_depth(cube));
    write_imagef(both, (int2)0, (float4)(7, -7, 0.001f, 1));
    atomic_work_item_fence(CLK_IMAGE_MEM_FENCE, memory_order_acq_rel, memory_scope_work_item);
    out[3] = read_imagef(both, (int2)0);
    out[4] = convert_float4(get_image_dim(cube));
}

// Reading and writing images, after the OpenCL C specification's chapter on addressing and filtering. A format is known
// only at the launch, so this needs branches, and is OpenCL C where other built-ins are table rows. A colour travels as
// the bits of four floats or integers. compiler/passes/images.cpp calls these functions.
#pragma OPENCL FP_CONTRACT OFF

typedef global uchar *Image;

// As ir::ImageField and ir::Scalar::Kind.
enum { WIDTH, HEIGHT, DEPTH, STEP_Y, STEP_Z, ORDER, TYPE, CHANNELS, SOURCES, CHANNEL_SIZE, CHANNEL_KIND, IS_NORMALIZED };
enum { SIGNED, UNSIGNED, FLOAT };
enum { ADDRESS_MASK = 14 };

ulong ki_builtin_image_field(Image image, uint which);
void ki_builtin_check_index(Image image, long index, ulong extent);
#define FIELD(which) ((int)ki_builtin_image_field(image, which))
#define SIZE ((int4)(FIELD(WIDTH), FIELD(HEIGHT), FIELD(DEPTH), 1))

static global uchar *texel_at(Image image, int4 at) {
    return image + (long)at.x * (FIELD(CHANNELS) * FIELD(CHANNEL_SIZE)) + at.y * ki_builtin_image_field(image, STEP_Y) +
           at.z * ki_builtin_image_field(image, STEP_Z);
}

static bool is_inside(Image image, int4 at) { return all(as_uint4(at) < as_uint4(SIZE)); }

static void require_inside(Image image, int4 at) {
    ki_builtin_check_index(image, at.x, FIELD(WIDTH));
    ki_builtin_check_index(image, at.y, FIELD(HEIGHT));
    ki_builtin_check_index(image, at.z, FIELD(DEPTH));
}

static uint greatest(Image image) { return ~0u >> (32 - 8 * FIELD(CHANNEL_SIZE) + (FIELD(CHANNEL_KIND) == SIGNED)); }

static uint source_of(Image image, int component) { return FIELD(SOURCES) >> (12 - 4 * component) & 15; }

static uint load_channel(Image image, global uchar *texel, int channel) {
    if (FIELD(CHANNEL_SIZE) == 4) return ((global uint *)texel)[channel];
    if (FIELD(CHANNEL_KIND) == FLOAT) return as_uint(vload_half(channel, (global half *)texel));
    int value = FIELD(CHANNEL_SIZE) == 1 ? texel[channel] : ((global ushort *)texel)[channel];
    if (FIELD(CHANNEL_KIND) == SIGNED) value = FIELD(CHANNEL_SIZE) == 1 ? (char)value : (short)value;
    return FIELD(IS_NORMALIZED) ? as_uint(fmax((float)value / greatest(image), -1.0f)) : value;
}

static void store_channel(Image image, global uchar *texel, int channel, uint bits) {
    if (FIELD(CHANNEL_SIZE) == 4) {
        ((global uint *)texel)[channel] = bits;
    } else if (FIELD(CHANNEL_KIND) == FLOAT) {
        vstore_half(as_float(bits), channel, (global half *)texel);
    } else {
        const int high = greatest(image);
        if (FIELD(IS_NORMALIZED)) bits = max(convert_int_sat_rte(as_float(bits) * high), FIELD(CHANNEL_KIND) == SIGNED ? ~high : 0);
        bits = FIELD(CHANNEL_KIND) == SIGNED ? min(max((int)bits, ~high), high) : min(bits, (uint)high);
        if (FIELD(CHANNEL_SIZE) == 1) texel[channel] = bits;
        else ((global ushort *)texel)[channel] = bits;
    }
}

// Outside the image, this is the border's colour.
static uint4 colour_at(Image image, int4 at) {
    const uint4 sources = (uint4)(source_of(image, 0), source_of(image, 1), source_of(image, 2), source_of(image, 3));
    const uint one = FIELD(CHANNEL_KIND) == FLOAT || FIELD(IS_NORMALIZED) ? as_uint(1.0f) : 1;
    uint4 colour = sources == 5 ? (uint4)one : (uint4)0;
    if (is_inside(image, at))
        for (uint channel = 0; channel < FIELD(CHANNELS); channel++) {
            const uint bits = load_channel(image, texel_at(image, at), channel);
            colour = sources == channel ? (uint4)bits : colour;
        }
    return colour;
}

// The axes of the image's own dimensions follow the sampler, and a layer is always clamped.
static int4 addressed(Image image, int4 is_own, uint sampler, int4 at) {
    const int4 size = SIZE;
    const uint mode = sampler & ADDRESS_MASK;
    if (mode == CLK_ADDRESS_REPEAT) at = is_own ? (at < 0 ? at + size : at >= size ? at - size : at) : at;
    const int4 clamped = min(max(at, (int4)0), size - 1);
    return mode == CLK_ADDRESS_CLAMP ? (is_own ? at : clamped) : clamped;
}

static int4 own_axes(int dimensions) { return (int4)(0, 1, 2, 3) < dimensions; }

uint4 ki_image_fetch(Image image, int dimensions, uint sampler, int4 at) {
    const int4 is_own = own_axes(dimensions);
    if ((sampler & ADDRESS_MASK) == CLK_ADDRESS_NONE) require_inside(image, is_own & at);
    return colour_at(image, addressed(image, is_own, sampler, at));
}

uint4 ki_image_sample(Image image, int dimensions, uint sampler, float4 given) {
    const int4 is_own = own_axes(dimensions);
    const uint mode = sampler & ADDRESS_MASK;
    float4 at = given;
    if (mode == CLK_ADDRESS_REPEAT) at -= floor(at);
    if (mode == CLK_ADDRESS_MIRRORED_REPEAT) at = fabs(at - 2 * rint(0.5f * at));
    if (sampler & CLK_NORMALIZED_COORDS_TRUE) at *= convert_float4(SIZE);
    // The far edge belongs to the image.
    if (mode == CLK_ADDRESS_NONE) require_inside(image, is_own & (convert_int4_sat_rtn(at) + (at == convert_float4(SIZE))));

    const bool is_linear = sampler & CLK_FILTER_LINEAR;
    if (is_linear) at -= 0.5f;
    const int4 first = convert_int4_sat(fmin(is_own ? floor(at) : rint(given), 0x1p30f));
    const float4 part = is_own ? at - floor(at) : (float4)0;
    float4 sum = 0;
    for (int corner = 0; corner < 1 << dimensions; corner++) {
        const int4 is_far = (corner & (int4)(1, 2, 4, 8)) != 0;
        const uint4 colour = colour_at(image, addressed(image, is_own, sampler, first - is_far));
        if (!is_linear) return colour;
        const float4 weights = is_far ? part : 1 - part;
        sum += weights.x * weights.y * weights.z * as_float4(colour);
    }
    return as_uint4(sum);
}

void ki_image_write(Image image, int4 at, uint4 colour) {
    require_inside(image, at);
    if (!is_inside(image, at)) return;
    for (uint channel = 0; channel < FIELD(CHANNELS); channel++) {
        const uint bits = source_of(image, 0) == channel   ? colour.x
                          : source_of(image, 1) == channel ? colour.y
                          : source_of(image, 2) == channel ? colour.z
                                                           : colour.w;
        store_channel(image, texel_at(image, at), channel, bits);
    }
}

// Intel's block functions take rows as bytes, in words of 32 bits. Each lane has `size` bytes.
static global uchar *block_byte(Image image, int x, int y) { return image + x + y * ki_builtin_image_field(image, STEP_Y); }
static int row_bytes(Image image) { return FIELD(WIDTH) * FIELD(CHANNELS) * FIELD(CHANNEL_SIZE); }

ulong ki_image_block_read(Image image, int4 at, int size) {
    ulong bits = 0;
    for (int i = 0; i < size; i++) {
        const int x = at.x + (int)get_sub_group_local_id() * size + i;
        const int inside = x < 0 ? x & 3 : x < row_bytes(image) ? x : ((row_bytes(image) - 1) & ~3) + (x & 3);
        bits |= (ulong)*block_byte(image, min(inside, row_bytes(image) - 1), min(max(at.y, 0), FIELD(HEIGHT) - 1)) << 8 * i;
    }
    return bits;
}

void ki_image_block_write(Image image, int4 at, int size, ulong bits) {
    for (int i = 0; i < size; i++) {
        const int x = at.x + (int)get_sub_group_local_id() * size + i;
        if ((uint)x < row_bytes(image) && (uint)at.y < FIELD(HEIGHT)) *block_byte(image, x, at.y) = bits >> 8 * i;
    }
}

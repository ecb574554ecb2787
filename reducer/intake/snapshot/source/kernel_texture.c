#include "intake/snapshot/source/kernel_texture.h"

#include <inttypes.h>

static const char *format_of(const SnapshotTexture *texture, Arena *arena) {
    static const char *const kinds[] = {
        [ELEMENT_UNSIGNED] = "Unsigned", [ELEMENT_SIGNED] = "Signed", [ELEMENT_FLOAT] = "Float"};
    uint32_t bits = 8 * texture->channel_bytes, count = texture->channels;
    return arena_format(arena, "{%u, %u, %u, %u, cudaChannelFormatKind%s}", bits, count > 1 ? bits : 0,
                        count > 2 ? bits : 0, count > 3 ? bits : 0, kinds[texture->kind]);
}

static void add_array(Text *text, const SnapshotTexture *texture, const char *name, const char *pointer,
                      const char *format) {
    const uint32_t *size = texture->size;
    uint32_t height = size[1] ? size[1] : 1, depth = size[2] ? size[2] : 1;
    text_format(text, "    cudaChannelFormatDesc %s_format%s;\n    cudaMemcpy3DParms %s_copy{};\n", name,
                format, name);
    text_format(text, "    cudaMalloc3DArray(&%s_copy.dstArray, &%s_format, {%u, %u, %u});\n", name, name,
                size[0], size[1], size[2]);
    text_format(text, "    %s_copy.srcPtr = {%s, %" PRIu64 ", %u, %u};\n", name, pointer, texture->pitch,
                size[0], height);
    text_format(text, "    %s_copy.extent = {%u, %u, %u};\n", name, size[0], height, depth);
    text_format(text, "    %s_copy.kind = cudaMemcpyDeviceToDevice;\n    cudaMemcpy3D(&%s_copy);\n", name,
                name);
    text_format(text,
                "    cudaResourceDesc %s_resource{};\n    %s_resource.res.array.array = %s_copy.dstArray;\n",
                name, name, name);
}

/* A flat array is sampled as pitched memory is, which takes fewer lines. */
static void add_resource(Text *text, const SnapshotTexture *texture, const char *name, const char *pointer,
                         const char *format) {
    if (texture->size[1] && !texture->size[2]) {
        text_format(text, "    cudaResourceDesc %s_resource{cudaResourceTypePitch2D};\n", name);
        text_format(text, "    %s_resource.res.pitch2D = {%s, %s, %u, %u, %" PRIu64 "};\n", name, pointer,
                    format, texture->size[0], texture->size[1], texture->pitch);
    } else if (texture->is_array) {
        add_array(text, texture, name, pointer, format);
    } else {
        text_format(text, "    cudaResourceDesc %s_resource{cudaResourceTypeLinear};\n", name);
        text_format(text, "    %s_resource.res.linear = {%s, %s, %" PRIu64 "};\n", name, pointer, format,
                    texture->pitch);
    }
}

static void add_sampling(Text *text, const SnapshotTexture *texture, const char *name) {
    static const char *const edges[] = {
        [EDGE_CLAMP] = "Clamp", [EDGE_MIRROR] = "Mirror", [EDGE_BORDER] = "Border"};
    text_format(text, "    cudaTextureDesc %s_sampling{};\n", name);
    for (size_t axis = 0; axis < 3 && texture->size[axis]; axis++) {
        uint32_t edge = texture->edges[axis];
        if (edge == EDGE_BORDER || (edge != EDGE_WRAP && edge < EDGE_BORDER && texture->scales_coordinates)) {
            text_format(text, "    %s_sampling.addressMode[%zu] = cudaAddressMode%s;\n", name, axis,
                        edges[edge]);
        }
    }
    if (texture->is_filtered) {
        text_format(text, "    %s_sampling.filterMode = cudaFilterModeLinear;\n", name);
    }
    if (texture->scales_values) {
        text_format(text, "    %s_sampling.readMode = cudaReadModeNormalizedFloat;\n", name);
    }
    if (texture->scales_coordinates) {
        text_format(text, "    %s_sampling.normalizedCoords = 1;\n", name);
    }
}

const char *kernel_texture_statements(const SnapshotTexture *texture, const char *name, const char *pointer,
                                      Arena *arena) {
    Text text = {0};
    add_resource(&text, texture, name, pointer, format_of(texture, arena));
    add_sampling(&text, texture, name);
    text_format(
        &text,
        "    cudaTextureObject_t %s;\n    cudaCreateTextureObject(&%s, &%s_resource, &%s_sampling, 0);\n",
        name, name, name, name);
    const char *statements = arena_string(arena, text_string(&text));
    text_free(&text);
    return statements;
}

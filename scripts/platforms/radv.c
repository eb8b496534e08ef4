// Compiles each pipeline of list.txt with Mesa's driver for AMD, and prints what it needs. Fails if one spills.
// With RADV_FORCE_FAMILY set, that driver needs no card. wgpu cannot open such a device, so this calls Vulkan itself.
//
// list.txt has these lines for each pipeline:
//   pipeline NAME SAMPLES IS_HEAVY
//   binding GROUP NUMBER TYPE
//   buffer SLOT STRIDE STEP_MODE
//   attribute LOCATION OFFSET FORMAT    (in the last buffer)
//   stage STAGE SPIRV_FILE ENTRY_POINT
//   compile

#include <inttypes.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <vulkan/vulkan.h>

#define COUNT(array) (sizeof(array) / sizeof(array)[0])
#define VULKAN(call) require((call) == VK_SUCCESS, #call)

enum { MAX_GROUPS = 4, MAX_ITEMS = 64, MAX_STAGES = 2, MAX_WORD = 256 };

typedef struct {
    char name[MAX_WORD];
    uint32_t samples;
    /// Only its vector registers must fit.
    bool is_heavy;
    VkDescriptorSetLayoutBinding bindings[MAX_GROUPS][MAX_ITEMS];
    uint32_t binding_counts[MAX_GROUPS];
    VkVertexInputBindingDescription buffers[MAX_ITEMS];
    uint32_t buffer_count;
    VkVertexInputAttributeDescription attributes[MAX_ITEMS];
    uint32_t attribute_count;
    VkPipelineShaderStageCreateInfo stages[MAX_STAGES];
    uint32_t stage_count;
} Description;

static VkDevice device;

static void require(bool is_so, const char *what) {
    if (!is_so) {
        fprintf(stderr, "failed: %s\n", what);
        exit(2);
    }
}

/// Vulkan's number for a word of list.txt.
static int value_of(const char *word) {
    static const struct {
        const char *word;
        int value;
    } WORDS[] = {
        {"Uniform", VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER},
        {"DynamicUniform", VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER_DYNAMIC},
        {"Storage", VK_DESCRIPTOR_TYPE_STORAGE_BUFFER},
        {"Sampler", VK_DESCRIPTOR_TYPE_SAMPLER},
        {"Texture", VK_DESCRIPTOR_TYPE_SAMPLED_IMAGE},
        {"StorageTexture", VK_DESCRIPTOR_TYPE_STORAGE_IMAGE},
        {"Float32x2", VK_FORMAT_R32G32_SFLOAT},
        {"Float32x3", VK_FORMAT_R32G32B32_SFLOAT},
        {"Uint32x2", VK_FORMAT_R32G32_UINT},
        {"Float32", VK_FORMAT_R32_SFLOAT},
        {"Float32x4", VK_FORMAT_R32G32B32A32_SFLOAT},
        {"Unorm16x4", VK_FORMAT_R16G16B16A16_UNORM},
        {"Uint32", VK_FORMAT_R32_UINT},
        {"Vertex", VK_SHADER_STAGE_VERTEX_BIT},
        {"Fragment", VK_SHADER_STAGE_FRAGMENT_BIT},
        {"Compute", VK_SHADER_STAGE_COMPUTE_BIT},
    };
    for (size_t index = 0; index < COUNT(WORDS); index++) {
        if (strcmp(WORDS[index].word, word) == 0) {
            return WORDS[index].value;
        }
    }
    fprintf(stderr, "radv.c does not know `%s`\n", word);
    exit(2);
}

/// Turns on the checks of bounds that wgpu does, since they cost instructions and registers.
static void open_device(void) {
    VkApplicationInfo application = {VK_STRUCTURE_TYPE_APPLICATION_INFO, .apiVersion = VK_API_VERSION_1_3};
    VkInstanceCreateInfo instance_info = {VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO, .pApplicationInfo = &application};
    VkInstance instance;
    VULKAN(vkCreateInstance(&instance_info, NULL, &instance));
    uint32_t adapter_count = 1;
    VkPhysicalDevice adapter;
    VULKAN(vkEnumeratePhysicalDevices(instance, &adapter_count, &adapter));
    require(adapter_count == 1, "finding an adapter");

    VkPhysicalDevicePipelineExecutablePropertiesFeaturesKHR statistics = {
        VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PIPELINE_EXECUTABLE_PROPERTIES_FEATURES_KHR, .pipelineExecutableInfo = true};
    VkPhysicalDeviceRobustness2FeaturesEXT robustness = {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_ROBUSTNESS_2_FEATURES_EXT,
                                                         &statistics, .robustBufferAccess2 = true,
                                                         .robustImageAccess2 = true};
    VkPhysicalDeviceVulkan13Features vulkan_13 = {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_3_FEATURES, &robustness,
                                                  .dynamicRendering = true,
                                                  .shaderZeroInitializeWorkgroupMemory = true};
    VkPhysicalDeviceFeatures features = {.robustBufferAccess = true};
    const char *extensions[] = {"VK_KHR_pipeline_executable_properties", "VK_EXT_robustness2"};
    VkDeviceQueueCreateInfo queue = {VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO, .queueCount = 1,
                                     .pQueuePriorities = &(float){1}};
    VkDeviceCreateInfo device_info = {
        VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
        .pNext = &vulkan_13,
        .queueCreateInfoCount = 1,
        .pQueueCreateInfos = &queue,
        .enabledExtensionCount = COUNT(extensions),
        .ppEnabledExtensionNames = extensions,
        .pEnabledFeatures = &features,
    };
    VULKAN(vkCreateDevice(adapter, &device_info, NULL, &device));
}

static VkShaderModule load_module(const char *path) {
    static uint32_t words[1 << 20];
    FILE *file = fopen(path, "rb");
    require(file != NULL, path);
    VkShaderModuleCreateInfo info = {VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO, .pCode = words,
                                     .codeSize = fread(words, 1, sizeof words, file)};
    require(feof(file), path);
    fclose(file);
    VkShaderModule module;
    VULKAN(vkCreateShaderModule(device, &info, NULL, &module));
    return module;
}

static VkPipelineLayout create_layout(const Description *description) {
    VkDescriptorSetLayout groups[MAX_GROUPS];
    for (int group = 0; group < MAX_GROUPS; group++) {
        VkDescriptorSetLayoutCreateInfo info = {VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO,
                                                .bindingCount = description->binding_counts[group],
                                                .pBindings = description->bindings[group]};
        VULKAN(vkCreateDescriptorSetLayout(device, &info, NULL, &groups[group]));
    }
    VkPipelineLayoutCreateInfo info = {VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO, .setLayoutCount = MAX_GROUPS,
                                       .pSetLayouts = groups};
    VkPipelineLayout layout;
    VULKAN(vkCreatePipelineLayout(device, &info, NULL, &layout));
    return layout;
}

static VkPipeline compile_compute(const Description *description) {
    VkComputePipelineCreateInfo info = {VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
                                        .flags = VK_PIPELINE_CREATE_CAPTURE_STATISTICS_BIT_KHR,
                                        .stage = description->stages[0], .layout = create_layout(description)};
    VkPipeline pipeline;
    VULKAN(vkCreateComputePipelines(device, VK_NULL_HANDLE, 1, &info, NULL, &pipeline));
    return pipeline;
}

/// Every pipeline draws to the HDR colour and the depth. The driver drops an output that the shader does not write.
static VkPipeline compile_graphics(const Description *description) {
    VkPipelineRenderingCreateInfo targets = {VK_STRUCTURE_TYPE_PIPELINE_RENDERING_CREATE_INFO,
                                             .colorAttachmentCount = 1,
                                             .pColorAttachmentFormats = &(VkFormat){VK_FORMAT_R16G16B16A16_SFLOAT},
                                             .depthAttachmentFormat = VK_FORMAT_D32_SFLOAT};
    VkPipelineVertexInputStateCreateInfo vertices = {
        VK_STRUCTURE_TYPE_PIPELINE_VERTEX_INPUT_STATE_CREATE_INFO,
        .vertexBindingDescriptionCount = description->buffer_count,
        .pVertexBindingDescriptions = description->buffers,
        .vertexAttributeDescriptionCount = description->attribute_count,
        .pVertexAttributeDescriptions = description->attributes,
    };
    VkPipelineInputAssemblyStateCreateInfo assembly = {VK_STRUCTURE_TYPE_PIPELINE_INPUT_ASSEMBLY_STATE_CREATE_INFO,
                                                       .topology = VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST};
    VkPipelineViewportStateCreateInfo viewport = {VK_STRUCTURE_TYPE_PIPELINE_VIEWPORT_STATE_CREATE_INFO,
                                                  .viewportCount = 1, .scissorCount = 1};
    VkPipelineRasterizationStateCreateInfo raster = {VK_STRUCTURE_TYPE_PIPELINE_RASTERIZATION_STATE_CREATE_INFO,
                                                     .cullMode = VK_CULL_MODE_BACK_BIT, .lineWidth = 1};
    VkPipelineMultisampleStateCreateInfo multisample = {VK_STRUCTURE_TYPE_PIPELINE_MULTISAMPLE_STATE_CREATE_INFO,
                                                        .rasterizationSamples = description->samples};
    VkPipelineDepthStencilStateCreateInfo depth = {VK_STRUCTURE_TYPE_PIPELINE_DEPTH_STENCIL_STATE_CREATE_INFO,
                                                   .depthTestEnable = true, .depthWriteEnable = true,
                                                   .depthCompareOp = VK_COMPARE_OP_GREATER_OR_EQUAL};
    VkPipelineColorBlendAttachmentState all_channels = {.colorWriteMask = 0xf};
    VkPipelineColorBlendStateCreateInfo blend = {VK_STRUCTURE_TYPE_PIPELINE_COLOR_BLEND_STATE_CREATE_INFO,
                                                 .attachmentCount = 1, .pAttachments = &all_channels};
    VkDynamicState set_later[] = {VK_DYNAMIC_STATE_VIEWPORT, VK_DYNAMIC_STATE_SCISSOR};
    VkPipelineDynamicStateCreateInfo dynamic = {VK_STRUCTURE_TYPE_PIPELINE_DYNAMIC_STATE_CREATE_INFO,
                                                .dynamicStateCount = COUNT(set_later), .pDynamicStates = set_later};
    VkGraphicsPipelineCreateInfo info = {
        VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_CREATE_INFO,
        .pNext = &targets,
        .flags = VK_PIPELINE_CREATE_CAPTURE_STATISTICS_BIT_KHR,
        .stageCount = description->stage_count,
        .pStages = description->stages,
        .pVertexInputState = &vertices,
        .pInputAssemblyState = &assembly,
        .pViewportState = &viewport,
        .pRasterizationState = &raster,
        .pMultisampleState = &multisample,
        .pDepthStencilState = &depth,
        .pColorBlendState = &blend,
        .pDynamicState = &dynamic,
        .layout = create_layout(description),
    };
    VkPipeline pipeline;
    VULKAN(vkCreateGraphicsPipelines(device, VK_NULL_HANDLE, 1, &info, NULL, &pipeline));
    return pipeline;
}

/// One figure of one compiled stage, by the driver's name for it.
static uint64_t statistic(VkPipeline pipeline, uint32_t stage_index, const char *name) {
    PFN_vkGetPipelineExecutableStatisticsKHR get_statistics =
        (PFN_vkGetPipelineExecutableStatisticsKHR)vkGetDeviceProcAddr(device, "vkGetPipelineExecutableStatisticsKHR");
    VkPipelineExecutableInfoKHR stage = {VK_STRUCTURE_TYPE_PIPELINE_EXECUTABLE_INFO_KHR, .pipeline = pipeline,
                                         .executableIndex = stage_index};
    VkPipelineExecutableStatisticKHR statistics[MAX_ITEMS];
    uint32_t count = MAX_ITEMS;
    for (uint32_t index = 0; index < count; index++) {
        statistics[index] = (VkPipelineExecutableStatisticKHR){VK_STRUCTURE_TYPE_PIPELINE_EXECUTABLE_STATISTIC_KHR};
    }
    VULKAN(get_statistics(device, &stage, &count, statistics));
    for (uint32_t index = 0; index < count; index++) {
        if (strcmp(statistics[index].name, name) == 0) {
            return statistics[index].value.u64;
        }
    }
    fprintf(stderr, "the driver does not report `%s`\n", name);
    exit(2);
}

/// Prints a row for the pipeline's last stage, and for a mesh's vertex stage. Returns whether any stage spills.
static bool report(const Description *description, VkPipeline pipeline) {
    PFN_vkGetPipelineExecutablePropertiesKHR get_stages =
        (PFN_vkGetPipelineExecutablePropertiesKHR)vkGetDeviceProcAddr(device, "vkGetPipelineExecutablePropertiesKHR");
    VkPipelineExecutablePropertiesKHR stages[MAX_STAGES] = {{VK_STRUCTURE_TYPE_PIPELINE_EXECUTABLE_PROPERTIES_KHR},
                                                            {VK_STRUCTURE_TYPE_PIPELINE_EXECUTABLE_PROPERTIES_KHR}};
    VkPipelineInfoKHR info = {VK_STRUCTURE_TYPE_PIPELINE_INFO_KHR, .pipeline = pipeline};
    uint32_t count = MAX_STAGES;
    VULKAN(get_stages(device, &info, &count, stages));
    require(count >= description->stage_count, "finding each stage's figures");

    bool any_spills = false;
    for (uint32_t index = 0; index < description->stage_count; index++) {
        const VkPipelineExecutablePropertiesKHR *stage = &stages[index];
        uint64_t spilled_vgprs = statistic(pipeline, index, "Spilled VGPRs");
        uint64_t spilled_sgprs = statistic(pipeline, index, "Spilled SGPRs");
        uint64_t scratch_bytes = statistic(pipeline, index, "Scratch size");
        bool spills = spilled_vgprs > 0 || (!description->is_heavy && (spilled_sgprs > 0 || scratch_bytes > 0));
        any_spills |= spills;
        printf("%-26s %-16s %5" PRIu64 " %5" PRIu64 " %7" PRIu64 " %7" PRIu64 " %7" PRIu64 " %5" PRIu64 " %5u %12" PRIu64
               "%s\n",
               description->name, stage->name, statistic(pipeline, index, "VGPRs"), statistic(pipeline, index, "SGPRs"),
               spilled_vgprs, spilled_sgprs, scratch_bytes, statistic(pipeline, index, "Subgroups per SIMD"),
               stage->subgroupSize, statistic(pipeline, index, "Instructions"), spills ? "  SPILLS" : "");
    }
    return any_spills;
}

/// Adds one line of list.txt to the description.
static void read_line(Description *description, const char *line) {
    char word[MAX_WORD], path[MAX_WORD], entry[MAX_WORD];
    uint32_t group, number, stride, offset, is_heavy;
    if (sscanf(line, "pipeline %255s %u %u", word, &number, &is_heavy) == 3) {
        *description = (Description){.samples = number, .is_heavy = is_heavy};
        strcpy(description->name, word);
    } else if (sscanf(line, "binding %u %u %255s", &group, &number, word) == 3) {
        require(group < MAX_GROUPS && description->binding_counts[group] < MAX_ITEMS, line);
        description->bindings[group][description->binding_counts[group]++] =
            (VkDescriptorSetLayoutBinding){number, value_of(word), 1, VK_SHADER_STAGE_ALL};
    } else if (sscanf(line, "buffer %u %u %255s", &number, &stride, word) == 3) {
        require(description->buffer_count < MAX_ITEMS, line);
        VkVertexInputRate rate = strcmp(word, "Instance") == 0 ? VK_VERTEX_INPUT_RATE_INSTANCE : VK_VERTEX_INPUT_RATE_VERTEX;
        description->buffers[description->buffer_count++] = (VkVertexInputBindingDescription){number, stride, rate};
    } else if (sscanf(line, "attribute %u %u %255s", &number, &offset, word) == 3) {
        require(description->buffer_count > 0 && description->attribute_count < MAX_ITEMS, line);
        uint32_t slot = description->buffers[description->buffer_count - 1].binding;
        description->attributes[description->attribute_count++] =
            (VkVertexInputAttributeDescription){number, slot, value_of(word), offset};
    } else {
        require(sscanf(line, "stage %255s %255s %255s", word, path, entry) == 3, line);
        require(description->stage_count < MAX_STAGES, line);
        description->stages[description->stage_count++] =
            (VkPipelineShaderStageCreateInfo){VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
                                              .stage = value_of(word), .module = load_module(path), .pName = strdup(entry)};
    }
}

int main(void) {
    open_device();
    FILE *list = fopen("list.txt", "r");
    require(list != NULL, "opening list.txt");
    printf("%-26s %-16s %5s %5s %7s %7s %7s %5s %5s %12s\n", "pipeline", "stage", "VGPRs", "SGPRs", "V spill", "S spill",
           "scratch", "waves", "lanes", "instructions");

    static Description description;
    int compiled = 0;
    int spilling = 0;
    char line[4 * MAX_WORD];
    while (fscanf(list, " %1023[^\n]", line) == 1) {
        if (strcmp(line, "compile") == 0) {
            bool is_compute = description.stages[0].stage == VK_SHADER_STAGE_COMPUTE_BIT;
            spilling += report(&description, is_compute ? compile_compute(&description) : compile_graphics(&description));
            compiled += 1;
        } else {
            read_line(&description, line);
        }
    }
    printf("%d of %d pipelines spill more than they may\n", spilling, compiled);
    return compiled > 0 && spilling == 0 ? 0 : 1;
}

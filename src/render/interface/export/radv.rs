//! SPIR-V for `scripts/platforms/radv.c`, whose first comment explains the lines of `list.txt`.

use super::main_pipelines::MainPipeline;
use super::variants::{Constants, FILES, Source, specialize};
use crate::gpu::bindings::BindingKind;
use naga::back::spv;
use naga::proc::{BoundsCheckPolicies, BoundsCheckPolicy};
use std::path::Path;
use wgpu::{BindingType, BufferBindingType};

pub fn write(folder: &Path, pipelines: &[MainPipeline]) {
    let mut lines = Vec::new();
    for pipeline in pipelines {
        lines.push(format!("pipeline {} {} {}", pipeline.name, pipeline.samples, u32::from(pipeline.is_heavy)));
        for group in pipeline.shader.groups() {
            for (number, binding) in group.bindings.iter().enumerate() {
                lines.push(format!("binding {} {number} {}", group.index, descriptor_type(binding.kind)));
            }
        }
        if let Some(vertex) = pipeline.vertex {
            for (slot, buffer) in vertex.buffers.iter().flatten().enumerate() {
                lines.push(format!("buffer {slot} {} {:?}", buffer.array_stride, buffer.step_mode));
                for attribute in buffer.attributes {
                    let wgpu::VertexAttribute { shader_location, offset, format } = attribute;
                    lines.push(format!("attribute {shader_location} {offset} {format:?}"));
                }
            }
            lines.push(write_stage(folder, pipeline, vertex.file, vertex.entry, &Constants::new()));
        }
        if let Some(entry) = pipeline.entry {
            lines.push(write_stage(folder, pipeline, pipeline.shader.file(), entry, &pipeline.constants));
        }
        lines.push("compile\n".into());
    }
    std::fs::write(folder.join("list.txt"), lines.join("\n")).unwrap();
}

/// Writes one stage's SPIR-V, and returns its line.
fn write_stage(folder: &Path, pipeline: &MainPipeline, file: &str, entry_name: &str, constants: &Constants) -> String {
    let source = Source::link(file, pipeline.samples);
    let entry = source.module.entry_points.iter().find(|entry| entry.name == entry_name).unwrap();
    let (module, info) = specialize(&source, entry, constants);

    let stage = spv::PipelineOptions { shader_stage: entry.stage, entry_point: entry_name.into() };
    let values: Vec<_> = constants.iter().map(|(key, &value)| (key.as_str(), f64::from(value))).collect();
    let words = match FILES.mended_spirv(pipeline.shader, entry_name, &values) {
        Some(mended) => mended.words().to_vec(),
        None => spv::write_vec(&module, &info, &options_of_wgpu(), Some(&stage)).unwrap(),
    };
    let spirv_file = format!("{}-{entry_name}.spv", pipeline.name);
    std::fs::write(folder.join(&spirv_file), bytemuck::cast_slice(&words)).unwrap();
    format!("stage {:?} {spirv_file} {entry_name}", entry.stage)
}

/// What wgpu chooses for a Vulkan 1.3 device that itself checks the bounds of buffers and images, as AMD's does.
fn options_of_wgpu() -> spv::Options<'static> {
    spv::Options {
        lang_version: (1, 6),
        flags: spv::WriterFlags::FORCE_POINT_SIZE,
        bounds_check_policies: BoundsCheckPolicies {
            index: BoundsCheckPolicy::Restrict,
            buffer: BoundsCheckPolicy::Unchecked,
            image_load: BoundsCheckPolicy::Unchecked,
            binding_array: BoundsCheckPolicy::Unchecked,
        },
        zero_initialize_workgroup_memory: spv::ZeroInitializeWorkgroupMemoryMode::Native,
        ..Default::default()
    }
}

fn descriptor_type(kind: BindingKind) -> &'static str {
    match kind.binding_type(1) {
        BindingType::Buffer { ty: BufferBindingType::Uniform, has_dynamic_offset: true, .. } => "DynamicUniform",
        BindingType::Buffer { ty: BufferBindingType::Uniform, .. } => "Uniform",
        BindingType::Buffer { .. } => "Storage",
        BindingType::Sampler(_) => "Sampler",
        BindingType::Texture { .. } => "Texture",
        BindingType::StorageTexture { .. } => "StorageTexture",
        other => panic!("radv.c does not know {other:?}"),
    }
}

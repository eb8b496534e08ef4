//! WGSL for `scripts/platforms/tint.html`, and a pipeline for each entry point.
//!
//! Tint evaluates what depends on an `override` only when a pipeline is made, so modules alone would not do.

use super::variants::{Source, constants_to_try};
use serde_json::{Map, Value, json};
use std::path::Path;
use wgpu::naga::{Binding, EntryPoint, Module, ScalarKind, ShaderStage, Type, TypeInner};

pub fn write(folder: &Path, sources: &[Source]) {
    let mut modules = Map::new();
    let mut pipelines = Vec::new();
    for source in sources {
        std::fs::write(folder.join(format!("{}.wgsl", source.name)), &source.wgsl).unwrap();
        modules.insert(source.name.clone(), json!(source.wgsl));
        for entry in &source.module.entry_points {
            for constants in constants_to_try(source, entry) {
                pipelines.push(pipeline(sources, source, entry, json!(constants)));
            }
        }
    }
    let script = format!("const SHADERS = {};", json!({ "modules": modules, "pipelines": pipelines }));
    std::fs::write(folder.join("shaders.js"), script).unwrap();
}

/// A WebGPU pipeline descriptor, with each module given by its name.
fn pipeline(sources: &[Source], source: &Source, entry: &EntryPoint, constants: Value) -> Value {
    let label = format!("{}, {}, {constants}", source.name, entry.name);
    let mut stage = json!({ "module": source.name, "entryPoint": entry.name, "constants": constants });
    match entry.stage {
        ShaderStage::Compute => json!({ "label": label, "compute": stage }),
        ShaderStage::Vertex => {
            stage["buffers"] = vertex_buffers(&source.module, entry);
            json!({ "label": label, "vertex": stage })
        }
        _ => {
            let target =
                |output: &Varying| json!({ "format": if output.is_uint() { "rgba32uint" } else { "rgba16float" } });
            stage["targets"] = outputs(&source.module, entry).iter().map(target).collect();
            json!({ "label": label, "vertex": vertex_stage_for(sources, &inputs(&source.module, entry)), "fragment": stage })
        }
    }
}

/// Any vertex stage that gives a fragment stage all that it takes.
fn vertex_stage_for(sources: &[Source], needed: &[Varying]) -> Value {
    for source in sources {
        for entry in source.module.entry_points.iter().filter(|entry| entry.stage == ShaderStage::Vertex) {
            let given = outputs(&source.module, entry);
            if needed.iter().all(|varying| given.contains(varying)) {
                let buffers = vertex_buffers(&source.module, entry);
                let constants = &constants_to_try(source, entry)[0];
                return json!({ "module": source.name, "entryPoint": entry.name, "buffers": buffers, "constants": constants });
            }
        }
    }
    panic!("no vertex stage gives {needed:?}")
}

/// Nothing is drawn, so all the attributes may share the same bytes.
fn vertex_buffers(module: &Module, entry: &EntryPoint) -> Value {
    let mut attributes = Vec::new();
    for input in inputs(module, entry) {
        let format = if input.is_uint() { "uint32x4" } else { "float32x4" };
        attributes.push(json!({ "shaderLocation": input.location, "format": format, "offset": 0 }));
    }
    json!([{ "arrayStride": 16, "attributes": attributes }])
}

/// An input or an output that has a `@location`.
#[derive(Debug, PartialEq)]
struct Varying {
    location: u32,
    binding: Binding,
    ty: TypeInner,
}

impl Varying {
    fn is_uint(&self) -> bool {
        self.ty.scalar_kind() == Some(ScalarKind::Uint)
    }
}

fn inputs(module: &Module, entry: &EntryPoint) -> Vec<Varying> {
    let arguments = entry.function.arguments.iter();
    arguments.flat_map(|argument| varyings(module, &module.types[argument.ty], &argument.binding)).collect()
}

fn outputs(module: &Module, entry: &EntryPoint) -> Vec<Varying> {
    let Some(result) = &entry.function.result else { return Vec::new() };
    varyings(module, &module.types[result.ty], &result.binding)
}

fn varyings(module: &Module, ty: &Type, binding: &Option<Binding>) -> Vec<Varying> {
    if let TypeInner::Struct { members, .. } = &ty.inner {
        return members.iter().flat_map(|member| varyings(module, &module.types[member.ty], &member.binding)).collect();
    }
    match binding {
        Some(binding @ Binding::Location { location, .. }) => {
            vec![Varying { location: *location, binding: binding.clone(), ty: ty.inner.clone() }]
        }
        _ => Vec::new(),
    }
}

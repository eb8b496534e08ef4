//! HLSL for `scripts/platforms/dxc.c`. Each line of `list.txt` names a file, its entry point and its profile.

use super::variants::{Source, constants_to_try, specialize};
use naga::back::hlsl;
use std::path::Path;

pub fn write(folder: &Path, sources: &[Source]) {
    let mut list = String::new();
    for source in sources {
        if source.module.entry_points.is_empty() {
            let file = format!("{}.hlsl", source.name);
            write_hlsl(&folder.join(&file), &source.module, &source.info);
            list += &format!("{file} none lib_6_3\n");
        }
        for entry in &source.module.entry_points {
            for constants in constants_to_try(source, entry) {
                let values: String = constants.values().map(|value| format!("-{value:x}")).collect();
                let file = format!("{}-{}{values}.hlsl", source.name, entry.name);
                let (module, info) = specialize(source, entry, &constants);
                let names = write_hlsl(&folder.join(&file), &module, &info);
                list += &format!("{file} {} {}_6_0\n", names[0], hlsl::shader_stage_to_hlsl_str(entry.stage));
            }
        }
    }
    std::fs::write(folder.join("list.txt"), list).unwrap();
}

/// Returns the names that the entry points have in HLSL.
fn write_hlsl(path: &Path, module: &naga::Module, info: &naga::valid::ModuleInfo) -> Vec<String> {
    let options = hlsl::Options {
        shader_model: hlsl::ShaderModel::V6_0,
        // Direct3D lacks some of WGSL's built-in values, so wgpu passes them in a buffer.
        special_constants_binding: Some(hlsl::BindTarget { space: 100, ..Default::default() }),
        ..Default::default()
    };
    let mut text = String::new();
    let written = hlsl::Writer::new(&mut text, &options, &Default::default()).write(module, info, None).unwrap();
    std::fs::write(path, text).unwrap();
    written.entry_point_names.into_iter().map(Result::unwrap).collect()
}

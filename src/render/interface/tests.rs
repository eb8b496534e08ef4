//! What can be known about the shaders without a GPU.

use super::bindings::GROUPS;
use super::features::Features;
use super::pipelines::VertexStage;
use super::records;
use super::shaders::{Shader, ShaderEdits, ShaderFiles};
use crate::visibility::ClusterGridUniform;
use std::collections::BTreeSet;
use std::path::Path;
use wgpu::naga::{self, Binding, BuiltIn, TypeInner};
use wgpu::{BindingType, BufferBindingType, ShaderStages};

fn validated(file: &str, depth_samples: u32) -> (naga::Module, naga::valid::ModuleInfo) {
    ShaderFiles::default().validate(file, depth_samples).unwrap_or_else(|fault| panic!("{file}: {fault}"))
}

pub(super) fn files_with_entry_points() -> BTreeSet<&'static str> {
    Shader::ALL
        .iter()
        .map(|shader| shader.file())
        .chain([VertexStage::MESH.file, VertexStage::SCREEN.file, VertexStage::TERRAIN.file])
        .collect()
}

/// The stems of the files in one of the project's folders that have this ending.
fn stems_in(folder: &str, ending: &str) -> BTreeSet<String> {
    let entries = Path::new(env!("CARGO_MANIFEST_DIR")).join(folder).read_dir().unwrap();
    let names = entries.map(|entry| entry.unwrap().file_name().into_string().unwrap());
    names.filter_map(|name| Some(name.strip_suffix(ending)?.to_owned())).collect()
}

#[test]
fn every_shader_is_valid_without_a_gpu_and_translates_to_hlsl_and_msl() {
    use naga::back::{hlsl, msl, pipeline_constants::process_overrides};
    for file in files_with_entry_points() {
        for depth_samples in [1, 4] {
            let (module, info) = validated(file, depth_samples);
            // The features keep their default, which leaves all the code in.
            let unset = module.overrides.iter().filter(|(_, constant)| constant.init.is_none());
            let constants = unset.map(|(_, constant)| (constant.name.clone().unwrap(), 1.0)).collect();
            let (module, info) = process_overrides(&module, &info, None, &constants).unwrap();

            let mut text = String::new();
            let options = hlsl::Options::default();
            let written = hlsl::Writer::new(&mut text, &options, &Default::default()).write(&module, &info, None);
            let entries = written.unwrap_or_else(|error| panic!("{file} as HLSL: {error}")).entry_point_names;
            assert!(!entries.is_empty() && entries.iter().all(Result::is_ok), "{file}: {entries:?}");

            let options = msl::Options { lang_version: (2, 4), ..Default::default() };
            let written = msl::write_string(&module, &info, &options, &Default::default());
            let entries = written.unwrap_or_else(|error| panic!("{file} as MSL: {error}")).1.entry_point_names;
            assert!(!entries.is_empty() && entries.iter().all(Result::is_ok), "{file}: {entries:?}");
        }
    }
}

#[test]
fn every_pipeline_fits_webgpus_default_limits() {
    let limits = wgpu::Limits::default();
    for shader in Shader::ALL {
        let indices: BTreeSet<_> = shader.groups().iter().map(|group| group.index).collect();
        assert_eq!(indices.len(), shader.groups().len(), "{shader:?} has two groups of one number");
        assert!(indices.iter().all(|&index| index < limits.max_bind_groups));

        // wgpu's OpenGL back end has this many slots for all stages together, and panics beyond them.
        let bindings = shader.groups().iter().flat_map(|group| group.bindings);
        let textures = bindings.filter(|binding| matches!(binding.kind.binding_type(1), BindingType::Texture { .. }));
        assert!(textures.count() <= 16, "{shader:?} has too many textures for OpenGL");

        for stage in [ShaderStages::VERTEX, ShaderStages::FRAGMENT, ShaderStages::COMPUTE] {
            let count = |is_counted: fn(BindingType) -> bool| {
                let bindings = shader.groups().iter().flat_map(|group| group.bindings);
                let visible = bindings.filter(|binding| binding.stages.contains(stage));
                visible.filter(|binding| is_counted(binding.kind.binding_type(1))).count() as u32
            };
            let textures = count(|ty| matches!(ty, BindingType::Texture { .. }));
            let storage = count(|ty| matches!(ty, BindingType::Buffer { ty: BufferBindingType::Storage { .. }, .. }));
            let uniforms = count(|ty| matches!(ty, BindingType::Buffer { ty: BufferBindingType::Uniform, .. }));
            let samplers = count(|ty| matches!(ty, BindingType::Sampler(_)));
            let storage_textures = count(|ty| matches!(ty, BindingType::StorageTexture { .. }));
            let name = format!("{shader:?} in {stage:?}");
            assert!(textures <= limits.max_sampled_textures_per_shader_stage, "{name}: {textures}");
            assert!(storage <= limits.max_storage_buffers_per_shader_stage, "{name}: {storage}");
            assert!(uniforms <= limits.max_uniform_buffers_per_shader_stage, "{name}: {uniforms}");
            assert!(samplers <= limits.max_samplers_per_shader_stage, "{name}: {samplers}");
            assert!(storage_textures <= limits.max_storage_textures_per_shader_stage, "{name}: {storage_textures}");
        }
    }
    let probe_bytes = super::constants::MAX_CAPTURED_PROBES as usize * size_of::<records::Probe>();
    let smoke_bytes = super::constants::MAX_SMOKE_BOXES as usize * size_of::<records::SmokeBox>();
    assert!(probe_bytes.max(smoke_bytes) as u64 <= limits.max_uniform_buffer_binding_size);
}

#[test]
fn only_the_table_declares_bindings_and_every_binding_is_used() {
    for (file, text) in ShaderFiles::built_in() {
        assert!(!text.contains("@binding"), "{file} declares a binding of its own");
    }
    let files = ShaderFiles::default();
    let link = |file| files.link(file, 1).unwrap().into_wgsl();
    let all_wgsl: String = files_with_entry_points().into_iter().map(link).collect();
    for group in GROUPS {
        for binding in group.bindings {
            let path = format!("package::bindings::{}", group.name).parse().unwrap();
            let linked_name = wesl::Mangler::mangle(&wesl::EscapeMangler, &path, binding.name);
            assert!(all_wgsl.contains(&format!(" {linked_name}:")), "no shader reads {linked_name}");
        }
    }
}

#[test]
fn every_file_is_built_in_and_every_pass_has_a_shader_of_its_name() {
    let in_folder = |folder| {
        let stems = stems_in(&format!("shaders/{folder}"), ".wgsl");
        stems.into_iter().map(move |stem| format!("{folder}/{stem}"))
    };
    let libraries = [
        "lib",
        "lib/lists",
        "lib/path",
        "lib/rays",
        "lib/refine",
        "lib/screen",
        "lib/smoke",
        "lib/voxels",
        "standalone",
    ];
    let on_disk: BTreeSet<_> = ["hardware", "path", "tools", "vertex"]
        .into_iter()
        .chain(libraries)
        .flat_map(in_folder)
        .chain(stems_in("shaders", ".wgsl"))
        .collect();
    assert_eq!(on_disk, ShaderFiles::built_in().map(|(file, _)| file.to_owned()).collect());

    let mut passes = stems_in("src/render/passes", ".rs");
    passes.remove("mod");
    assert_eq!(passes, stems_in("shaders", ".wgsl"));
}

#[test]
fn a_fault_in_an_edited_file_is_reported_with_that_file_and_line() {
    let (_, text) = ShaderFiles::built_in().find(|&(file, _)| file == "lib/decals").unwrap();
    let statement = "let uv = local_position.xy + 0.5;";
    let line = 1 + text.lines().position(|line| line.contains(statement)).unwrap();
    // Bad syntax, a name that is not imported, a wrong type, and a wrong call.
    let wrong_call = "let uv = vec2f(f32(is_in_decal(1u)));";
    for fault in ["let uv = ;", "let uv = vec2f(PI);", "let uv: f32 = local_position.xy;", wrong_call] {
        let edited = text.replace(statement, fault).replace('\n', "\r\n");
        let edits = ShaderEdits::from([("lib/decals".into(), edited)]);
        let message = ShaderFiles::with_edits(edits).unwrap_err().to_string();
        assert!(message.starts_with(&format!("shaders/lib/decals.wgsl, line {line}: ")), "{fault} gave {message}");
    }
}

#[test]
fn an_edit_that_is_circular_or_repeats_a_name_is_refused() {
    let (_, text) = ShaderFiles::built_in().find(|&(file, _)| file == "lib/decals").unwrap();
    let statement = "let uv = local_position.xy + 0.5;";
    let recursive = text.replace(statement, &format!("{statement} apply_decal(surface, id, footprint);"));
    let circular_constants = text.replace(statement, "let uv = vec2f(A);") + "const A = B;\nconst B = A;\n";
    let repeated = format!("{text}fn is_in_decal(local_position: vec3f) -> bool {{ return true; }}\n");
    let also_imported = format!("{text}fn has() {{}}\n");
    assert!(ShaderFiles::with_edits(ShaderEdits::new()).is_ok());
    for (edited, problem) in
        [(recursive, "cyclic"), (circular_constants, "cyclic"), (repeated, "duplicate"), (also_imported, "duplicate")]
    {
        let edits = ShaderEdits::from([("lib/decals".into(), edited)]);
        let message = ShaderFiles::with_edits(edits).unwrap_err().to_string();
        assert!(message.starts_with("shaders/lib/decals.wgsl, line ") && message.contains(problem), "{message}");
    }
}

#[test]
fn records_have_the_same_layout_in_rust_and_wgsl() {
    let modules: Vec<_> = files_with_entry_points().into_iter().map(|file| validated(file, 1).0).collect();
    let layout_in_wgsl = |name: &str| {
        // Linking puts the module's path before each name.
        let is_named = |ty: &&naga::Type| ty.name.as_ref().is_some_and(|linked| linked.ends_with(name));
        let mut types = modules.iter().flat_map(|module| module.types.iter().map(|(_, ty)| ty));
        let Some(TypeInner::Struct { members, span }) = types.find(is_named).map(|ty| &ty.inner) else {
            panic!("no shader declares {name}")
        };
        let fields = members.iter().map(|member| (member.name.as_deref().unwrap(), member.offset as usize));
        (fields.collect::<Vec<_>>(), *span as usize)
    };
    for layout in records::LAYOUTS {
        assert_eq!(layout_in_wgsl(&format!("records_{}", layout.name)), (layout.fields.to_vec(), layout.bytes));
    }
    let grid = (ClusterGridUniform::FIELD_OFFSETS.to_vec(), size_of::<ClusterGridUniform>());
    assert_eq!(layout_in_wgsl("_ClusterGrid"), grid);
}

#[test]
fn a_path_fits_the_room_that_it_is_given() {
    let (module, _) = validated(Shader::ShadePaths.file(), 1);
    let is_path = |ty: &&naga::Type| ty.name.as_ref().is_some_and(|name| name.ends_with("state_Path"));
    let path = module.types.iter().map(|(_, ty)| ty).find(is_path).unwrap();
    assert!(u64::from(path.inner.size(module.to_ctx())) <= super::constants::PATH_BYTES);
}

#[test]
fn the_first_feature_bits_follow_the_core_texture_slots() {
    for (slot, name) in crate::scene::MaterialTextures::SLOT_NAMES[..5].iter().enumerate() {
        let feature = Features::from_name(&format!("{}_TEXTURE", name.to_uppercase())).unwrap();
        assert_eq!(feature.bits(), 1 << slot);
    }
}

/// Software adapters give equal depths with or without it, so no picture would show that it is missing.
#[test]
fn every_vertex_stage_behind_the_equal_test_is_invariant() {
    for stage in [VertexStage::MESH, VertexStage::MESH_POSITIONS, VertexStage::TERRAIN, VertexStage::TERRAIN_POSITIONS]
    {
        let (module, _) = validated(stage.file, 1);
        let entry = module.entry_points.iter().find(|entry| entry.name == stage.entry).unwrap();
        let result = entry.function.result.as_ref().unwrap();
        let position = match &module.types[result.ty].inner {
            TypeInner::Struct { members, .. } => &members[0].binding,
            _ => &result.binding,
        };
        assert_eq!(position, &Some(Binding::BuiltIn(BuiltIn::Position { invariant: true })), "{}", stage.entry);
    }
}

#[test]
fn every_entry_point_that_writes_a_sample_mask_is_mended_for_vulkan() {
    let is_mask = |binding: &Option<Binding>| *binding == Some(Binding::BuiltIn(BuiltIn::SampleMask));
    for &shader in Shader::ALL {
        let (module, _) = validated(shader.file(), 1);
        for entry in &module.entry_points {
            let writes_mask =
                entry.function.result.as_ref().is_some_and(|result| match &module.types[result.ty].inner {
                    TypeInner::Struct { members, .. } => members.iter().any(|member| is_mask(&member.binding)),
                    _ => is_mask(&result.binding),
                });
            let mended = ShaderFiles::default().mended_spirv(shader, &entry.name, &[]);
            assert_eq!(mended.is_some(), writes_mask, "{shader:?}: {}", entry.name);
        }
    }
}

#[test]
fn an_edit_that_reads_a_binding_which_its_stage_lacks_is_left_for_wgpu_to_refuse() {
    let (_, text) = ShaderFiles::built_in().find(|&(file, _)| file == "depth").unwrap();
    let statement = "return masked_samples(fragment, base_color_of(fragment).a);";
    // Only the vertex stage has the first, and the depth pass has no such group as the second's.
    for value in ["package::bindings::camera::materials[0].details", "package::bindings::lighting::shading.pool_end"] {
        let (path, member) = value.split_at(value.find(['[', '.']).unwrap());
        let name = path.rsplit("::").next().unwrap();
        let edited = format!("import {path};\n{}", text.replace(statement, &format!("return {name}{member};")));
        let files = ShaderFiles::with_edits(ShaderEdits::from([("depth".into(), edited)])).unwrap();
        assert!(files.mended_spirv(Shader::Depth, "alpha_to_coverage", &[]).is_none(), "{value}");
    }
}

#[test]
fn linking_gives_the_same_text_every_time() {
    let link = || ShaderFiles::default().link(Shader::Opaque.file(), 1).unwrap().into_wgsl();
    let first = link();
    assert!((0..8).all(|_| link() == first));
}

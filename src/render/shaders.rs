//! Assembles shaders from their files, behind the constants that they share with Rust.

use super::records;
use crate::gpu::{Gpu, ShaderEdits};
use crate::scene::{MaterialTextures, Tonemap, ViewMode, Wrap};
use crate::visibility::VolumeKind;
use std::fmt::Write;

macro_rules! shared_constants {
    ($prefix:literal, $table:ident: $($(#[$doc:meta])* $name:ident = $value:expr,)*) => {
        $($(#[$doc])* pub const $name: u32 = $value;)*
        pub(super) const $table: (&str, &[(&str, u32)]) = ($prefix, &[$((stringify!($name), $name)),*]);
    };
}

/// The bits of a shader's `FEATURES`.
pub mod feature {
    shared_constants! { "FEATURE_", TABLE:
        BASE_COLOR_TEXTURE = 1 << 0,
        METALLIC_ROUGHNESS_TEXTURE = 1 << 1,
        NORMAL_TEXTURE = 1 << 2,
        OCCLUSION_TEXTURE = 1 << 3,
        EMISSIVE_TEXTURE = 1 << 4,
        CORE_TEXTURES = (1 << 5) - 1,
        BRUTE_FORCE = 1 << 5,
        REFINED = 1 << 6,
        DECALS = 1 << 7,
        DECAL_TEXTURES = 1 << 8,
        PROBES = 1 << 9,
        AMBIENT = 1 << 10,
        ENVIRONMENT_MAP = 1 << 11,
        DIRECTIONAL = 1 << 12,
        SHADOWS = 1 << 13,
        PROJECTORS = 1 << 14,
        FOG = 1 << 15,
        MSAA = 1 << 16,
        SPECULAR_AA = 1 << 17,
        DEBUG_VIEW = 1 << 18,
        UV_TRANSFORMS = 1 << 19,
        LAYER_TEXTURES = 1 << 20,
        UNLIT = 1 << 21,
        SPECULAR = 1 << 22,
        CLEARCOAT = 1 << 23,
        SHEEN = 1 << 24,
        ANISOTROPY = 1 << 25,
        TRANSMISSION = 1 << 26,
        LAYERS = UNLIT | SPECULAR | CLEARCOAT | SHEEN | ANISOTROPY | TRANSMISSION,
        /// All that a material can ask for. Each changes nothing for a material that did not.
        OF_MATERIALS = CORE_TEXTURES | UV_TRANSFORMS | LAYER_TEXTURES | LAYERS,
        /// Not specialised: the camera's uniform says what is on.
        ANY = 1 << 30,
    }

    pub fn bits_where<const N: usize>(choices: [(u32, bool); N]) -> u32 {
        choices.into_iter().map(|(bit, is_on)| if is_on { bit } else { 0 }).sum()
    }
}

shared_constants! { "", CONSTANTS:
    TILE_SEGMENTS = 6,
    SEGMENT_WORDS = 6,
    LIGHT_ROWS = size_of::<records::Light>() as u32 / 16,
    METER_SIDE = 64,
    FOG_SLICES = super::passes::FOG_SLICES,
    SPLIT_SUM_TEXELS = 32,
    /// Not a setting: the view behind the report's `lights_per_pixel`.
    VIEW_LIGHT_COUNTS = 255,
    SLOT_COUNT = MaterialTextures::SLOT_COUNT as u32,
    WRAP_REPEAT = Wrap::Repeat as u32,
    WRAP_MIRROR = Wrap::Mirror as u32,
    /// Half floats count exactly up to twice this.
    COUNT_RADIX = 1024,
    /// Of each list. Software adapters end a shader's loops after 65,535 iterations in all.
    MOST_INSPECTED_ENTRIES = 4096,
    ENTRY_LIGHT = VolumeKind::Light as u32,
    ENTRY_DECAL = VolumeKind::Decal as u32,
    ENTRY_PROBE = VolumeKind::Probe as u32,
    ENTRY_DIRECTIONAL = 3,
    /// Added to the first three.
    ENTRY_VISITED = 4,
    OUTPUT_RADIANCE = 0,
    OUTPUT_HEAT = 1,
    OUTPUT_AS_STORED = 2,
}

/// The heat maps' sRGB colours, from none to `heat_max`.
pub const HEAT_PALETTE: [[u8; 3]; 6] =
    [[8, 8, 28], [52, 36, 140], [24, 140, 170], [90, 200, 90], [250, 210, 50], [240, 50, 35]];

/// The display colour of a count, as post.wgsl has it.
pub fn heat_color(count: usize, heat_max: u32) -> glam::Vec3 {
    let last = HEAT_PALETTE.len() - 1;
    let place = ((1.0 + count as f32).log2() / (1.0 + heat_max as f32).log2()).min(1.0) * last as f32;
    let below = (place as usize).min(last - 1);
    let [low, high] = [below, below + 1].map(|index| glam::Vec3::from(HEAT_PALETTE[index].map(f32::from)) / 255.0);
    low.lerp(high, place - below as f32)
}

macro_rules! shaders {
    ($($name:ident: $($file:literal)+,)*) => {
        #[derive(Clone, Copy, Debug)]
        pub enum Shader { $($name),* }

        impl Shader {
            pub const ALL: &[Self] = &[$(Self::$name),*];

            /// Each file's name, without `.wgsl`, and its text as it was when the program was built.
            pub fn built_in_files(self) -> &'static [(&'static str, &'static str)] {
                match self {
                    $(Self::$name => &[$(($file, include_str!(concat!("../../shaders/", $file, ".wgsl")))),+],)*
                }
            }
        }
    };
}

shaders! {
    Prepass: "common" "camera" "geometry" "prepass",
    Forward: "common" "camera" "geometry" "records" "clusters" "brdf" "layers" "shadows" "lights" "decals" "ambient" "fog_lookup" "transmission" "debug_views" "forward",
    Inspect: "common" "camera" "geometry" "records" "clusters" "brdf" "layers" "shadows" "lights" "decals" "ambient" "fog_lookup" "transmission" "debug_views" "forward" "inspect",
    Background: "common" "camera" "records" "clusters" "fog_lookup" "background",
    Refine: "common" "camera" "records" "refine",
    Fog: "common" "camera" "records" "clusters" "shadows" "lights" "fog",
    FogSum: "common" "fog_sum",
    ShadowTile: "common" "shadow_tile",
    MoveLights: "move_lights",
    Cubes: "common" "cubes",
    Accumulate: "common" "accumulate",
    Bloom: "common" "bloom",
    Meter: "meter",
    Post: "common" "post",
    Lines: "common" "camera" "records" "lines",
    Traversal: "common" "camera" "bvh" "traversal",
    Preview: "common" "preview",
    Versus: "common" "versus",
}

impl Shader {
    pub fn source(self, gpu: &Gpu) -> String {
        self.source_for_samples(gpu, 1)
    }

    /// For shaders that read a depth buffer with this many samples.
    pub fn source_for_samples(self, gpu: &Gpu, depth_samples: u32) -> String {
        self.assembled(&gpu.shader_edits, depth_samples)
    }

    pub(super) fn files(self, edits: &ShaderEdits) -> impl Iterator<Item = (&'static str, &str)> {
        self.built_in_files().iter().map(|&(name, text)| (name, edits.get(name).map_or(text, String::as_str)))
    }

    pub(super) fn assembled(self, edits: &ShaderEdits, depth_samples: u32) -> String {
        let mut constants =
            vec![("DEPTH_SAMPLES".to_owned(), depth_samples), ("HEAT_COLORS".to_owned(), HEAT_PALETTE.len() as u32)];
        for (prefix, table) in [CONSTANTS, feature::TABLE] {
            constants.extend(table.iter().map(|(name, value)| (format!("{prefix}{name}"), *value)));
        }
        for (prefix, words) in
            [("VIEW_", ViewMode::WORDS), ("TONEMAP_", Tonemap::WORDS), ("SLOT_", &MaterialTextures::SLOT_NAMES)]
        {
            constants.extend((0..).zip(words).map(|(value, word)| (format!("{prefix}{}", word.to_uppercase()), value)));
        }
        let palette = HEAT_PALETTE.map(|[r, g, b]| format!("vec3f({r}, {g}, {b}) / 255.0")).join(", ");
        let depth_buffer = if depth_samples > 1 { "texture_multisampled_2d" } else { "texture_2d" };

        // After the files, so that line numbers in messages start with theirs.
        let mut source: String =
            self.files(edits).flat_map(|(_, text)| text.lines()).flat_map(|line| [line, "\n"]).collect();
        _ = writeln!(source, "const HEAT_PALETTE = array({palette});\nalias DepthBuffer = {depth_buffer}<f32>;");
        constants.iter().for_each(|(name, value)| _ = writeln!(source, "const {name}: u32 = {value}u;"));
        source
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use wgpu::naga::{self, Binding, BuiltIn, TypeInner};

    fn checked(shader: Shader, samples: u32) -> (naga::Module, naga::valid::ModuleInfo) {
        shader.checked(&ShaderEdits::new(), samples).unwrap_or_else(|error| panic!("{shader:?}: {error}"))
    }

    fn parsed(shader: Shader, samples: u32) -> naga::Module {
        checked(shader, samples).0
    }

    #[test]
    fn every_shader_is_valid_without_a_gpu_and_translates_to_hlsl_and_msl() {
        use naga::back::{hlsl, msl, pipeline_constants::process_overrides};
        for (&shader, samples) in Shader::ALL.iter().flat_map(|shader| [(shader, 1), (shader, 4)]) {
            let (module, info) = checked(shader, samples);
            let constants = module.overrides.iter().map(|_| ("FEATURES".to_owned(), f64::from(feature::ANY))).collect();
            let (module, info) = process_overrides(&module, &info, None, &constants).unwrap();

            let (mut text, options) = (String::new(), hlsl::Options::default());
            let written = hlsl::Writer::new(&mut text, &options, &Default::default()).write(&module, &info, None);
            let hlsl_entries = written.unwrap_or_else(|error| panic!("{shader:?} as HLSL: {error}")).entry_point_names;
            assert!(!hlsl_entries.is_empty() && hlsl_entries.iter().all(Result::is_ok), "{shader:?}: {hlsl_entries:?}");

            let options = msl::Options { lang_version: (2, 4), ..Default::default() };
            let written = msl::write_string(&module, &info, &options, &Default::default());
            let msl_entries = written.unwrap_or_else(|error| panic!("{shader:?} as MSL: {error}")).1.entry_point_names;
            assert!(!msl_entries.is_empty() && msl_entries.iter().all(Result::is_ok), "{shader:?}: {msl_entries:?}");
        }
    }

    #[test]
    fn a_fault_in_an_edited_file_is_reported_with_that_file_and_line() {
        let (_, text) = Shader::Forward.built_in_files().iter().find(|(name, _)| *name == "decals").unwrap();
        for fault in ["fn broken( {}", "fn broken() -> f32 { return vec2f(); }", "fn broken() -> f32 { }"] {
            let edits = ShaderEdits::from([("decals".into(), format!("\r\n\r\n{fault}\r\n{text}"))]);
            let message = Shader::Forward.checked(&edits, 1).unwrap_err().to_string();
            assert!(message.starts_with("shaders/decals.wgsl, line 3: "), "{message}");
        }
    }

    #[test]
    fn records_have_the_same_layout_in_rust_and_wgsl() {
        let modules: Vec<_> = Shader::ALL.iter().map(|&shader| parsed(shader, 1)).collect();
        for &(name, size, fields) in records::LAYOUTS {
            let mut types = modules.iter().flat_map(|module| module.types.iter().map(|(_, ty)| ty));
            let found = types.find(|ty| ty.name.as_deref() == Some(name)).map(|ty| &ty.inner);
            let Some(TypeInner::Struct { members, span }) = found else { panic!("no shader declares {name}") };
            let in_wgsl: Vec<_> =
                members.iter().map(|member| (member.name.as_deref().unwrap(), member.offset as usize)).collect();
            assert_eq!((in_wgsl.as_slice(), *span as usize), (fields, size), "{name}");
        }
    }

    /// Software adapters give equal depths with or without it, so no picture would show that it is missing.
    #[test]
    fn every_vertex_stage_behind_the_equal_test_is_invariant() {
        for shader in [Shader::Prepass, Shader::Forward] {
            let module = parsed(shader, 1);
            let stages: Vec<_> = module.entry_points.iter().filter(|entry| entry.name.starts_with("place_")).collect();
            assert_eq!(stages.len(), 2);
            for stage in stages {
                let result = stage.function.result.as_ref().unwrap();
                let position = match &module.types[result.ty].inner {
                    TypeInner::Struct { members, .. } => &members[0].binding,
                    _ => &result.binding,
                };
                assert_eq!(position, &Some(Binding::BuiltIn(BuiltIn::Position { invariant: true })), "{}", stage.name);
            }
        }
    }
}

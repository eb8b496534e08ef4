//! The shader files, and the bind groups that each pipeline takes.

use super::bindings::*;
use super::constants;
use crate::gpu::bindings::{Bindings, GroupSpec};
use crate::gpu::linker::{LinkedShader, NameChecks, ShaderFault};
use crate::gpu::sample_mask::MendedSpirv;
use std::borrow::Cow;
use std::collections::HashMap;
use wgpu::naga;

macro_rules! shaders {
    ($($name:ident: $file:literal with [$($group:ident),*];)*) => {
        /// A file of entry points, with the bind groups that they take.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum Shader { $($name),* }

        impl Shader {
            #[cfg(test)]
            pub const ALL: &[Self] = &[$(Self::$name),*];

            pub fn file(self) -> &'static str {
                match self { $(Self::$name => $file),* }
            }

            pub fn groups(self) -> &'static [&'static GroupSpec] {
                match self { $(Self::$name => &[$($group::SPEC),*]),* }
            }
        }

        const ENTRY_FILES: &[(&str, &str)] = embed![$($file),*];
    };
}

/// Each file's path below `shaders/`, without `.wgsl`, and its text as it was when the program was built.
macro_rules! embed {
    ($($file:literal),* $(,)?) => { &[$(($file, include_str!(concat!("../../../shaders/", $file, ".wgsl")))),*] };
}

shaders! {
    MoveLights: "move_lights" with [MoveLightsBindings];
    MoveObjects: "move_objects" with [MoveObjectsBindings];
    Gather: "gather" with [GatherBindings];
    Bend: "bend" with [BendBindings];
    Cull: "cull" with [CameraBindings, CullBindings];
    Compact: "compact" with [CompactBindings];
    Pyramid: "pyramid" with [PyramidBindings];
    BoundVolumes: "bound_volumes" with [CameraBindings, VolumesBindings, BoundVolumesBindings];
    SortVolumes: "sort_volumes" with [SortVolumesBindings];
    VolumeTree: "volume_tree" with [CameraBindings, VolumesBindings, VolumeTreeBindings];
    ListClusters: "list_clusters" with [CameraBindings, VolumesBindings, ListClustersBindings];
    ClearShadowTile: "shadows" with [];
    RestoreShadowTile: "shadows" with [ShadowCacheBindings];
    StoreCubeFace: "light_tree" with [CubeFaceBindings];
    LightTree: "light_tree" with [LightTreeBindings];
    Prefilter: "prefilter" with [PrefilterBindings];
    Depth: "depth" with [CameraBindings, MaterialBindings];
    Refine: "refine" with [CameraBindings, RefineBindings];
    RayMasks: "ray_masks" with [RayMasksBindings];
    TraceShadows: "trace_shadows" with [CameraBindings, LightingBindings, PixelShadowsBindings];
    TraceShadowsInHardware: "hardware/trace_shadows" with [CameraBindings, LightingBindings, PixelShadowsBindings, HardwareRaysBindings];
    DenoiseShadows: "denoise_shadows" with [CameraBindings, LightingBindings, PixelShadowsBindings];
    LightVoxels: "voxels" with [CameraBindings, LightingBindings, VoxelsBindings];
    AverageTextures: "voxels" with [TextureMeansBindings, MaterialBindings];
    Surfaces: "surfaces" with [CameraBindings, LightingBindings, MaterialBindings];
    Ao: "ao" with [CameraBindings, ScreenBindings];
    Ssr: "ssr" with [CameraBindings, ScreenBindings];
    Cones: "cones" with [CameraBindings, LightingBindings, ScreenBindings, VoxelsBindings];
    SpreadCones: "spread_cones" with [CameraBindings, ScreenBindings];
    Smoke: "smoke" with [CameraBindings, LightingBindings, FogScatterBindings];
    FogScatter: "fog" with [CameraBindings, LightingBindings, FogScatterBindings];
    FogIntegrate: "fog" with [FogIntegrateBindings];
    Opaque: "opaque" with [CameraBindings, LightingBindings, MaterialBindings];
    Background: "background" with [CameraBindings, LightingBindings, BackgroundBindings];
    LightBodies: "light_bodies" with [CameraBindings, LightingBindings];
    Backdrop: "backdrop" with [ImageBindings];
    Transparent: "transparent" with [CameraBindings, LightingBindings, MaterialBindings];
    Accumulate: "accumulate" with [AccumulateBindings];
    Traversal: "traversal" with [CameraBindings, LightingBindings];
    StartPaths: "path/start" with [CameraBindings, PathsBindings];
    ExtendPaths: "path/extend" with [CameraBindings, LightingBindings, PathsBindings];
    ReadMaterials: "path/read_materials" with [CameraBindings, PathMeshesBindings, MaterialBindings, PathsBindings];
    ShadePaths: "path/shade" with [CameraBindings, LightingBindings, PathsBindings];
    AddPaths: "path/picture" with [CameraBindings, PathSumsBindings, PathsBindings];
    ShowPaths: "path/picture" with [CameraBindings, PathPictureBindings, PathsBindings];
    Motion: "motion" with [CameraBindings, MotionBindings];
    Taa: "taa" with [CameraBindings, TaaBindings];
    Meter: "meter" with [MeterBindings];
    Bloom: "bloom" with [ImageBindings];
    Post: "post" with [PostBindings];
    Lines: "lines" with [CameraBindings, LinesBindings];
    Occlusion: "occlusion" with [CameraBindings, OcclusionBindings];
    Inspector: "tools/inspector" with [CameraBindings, LightingBindings, MaterialBindings, InspectorBindings];
    Audit: "tools/audit" with [CameraBindings, LightingBindings, MaterialBindings, AuditBindings];
    LightMeter: "tools/light_meter" with [CameraBindings, LightingBindings, LightMeterBindings];
    Preview: "tools/preview" with [PreviewBindings];
    Versus: "tools/versus" with [VersusBindings];
}

/// The vertex stages that several passes share.
const VERTEX_FILES: &[(&str, &str)] = embed!["vertex/mesh", "vertex/screen", "vertex/terrain"];

/// The files that are only imported.
const LIBRARY_FILES: &[(&str, &str)] = embed![
    "lib/ambient",
    "lib/area_lights",
    "lib/beams",
    "lib/blur",
    "lib/brdf",
    "lib/camera",
    "lib/clusters",
    "lib/color",
    "lib/cube_atlas",
    "lib/debug_views",
    "lib/decals",
    "lib/depth_surface",
    "lib/directions",
    "lib/extensions",
    "lib/features",
    "lib/fog",
    "lib/form_factor",
    "lib/forward",
    "lib/fragment",
    "lib/ground",
    "lib/guarded",
    "lib/height_map",
    "lib/haze",
    "lib/light_samples",
    "lib/light_shapes",
    "lib/lights",
    "lib/lists/touch",
    "lib/lists/volumes",
    "lib/mask",
    "lib/material",
    "lib/material_surface",
    "lib/math",
    "lib/octahedral",
    "lib/overlap",
    "lib/path/direct_light",
    "lib/path/lamps",
    "lib/path/pixels",
    "lib/path/scattering",
    "lib/path/sky",
    "lib/path/smoke",
    "lib/path/state",
    "lib/path/tables",
    "lib/prefix_sum",
    "lib/probe_weight",
    "lib/random",
    "lib/rays/any_hit",
    "lib/rays/closest_hit",
    "lib/rays/hits",
    "lib/rays/intersect",
    "lib/rays/masks",
    "lib/rays/rows",
    "lib/rays/terrain",
    "lib/rays/terrain_rows",
    "lib/records",
    "lib/refine/bounds",
    "lib/refine/depths",
    "lib/screen/cells",
    "lib/screen/light",
    "lib/screen/surface",
    "lib/segments",
    "lib/shadow_estimates",
    "lib/shadow_rays",
    "lib/shadow_slots",
    "lib/shadows",
    "lib/smoke/density",
    "lib/smoke/lists",
    "lib/smoke/march",
    "lib/smoke/slices",
    "lib/split_sum",
    "lib/surface",
    "lib/tangent_frame",
    "lib/thin_film",
    "lib/tone_curves",
    "lib/traced_shadows",
    "lib/transmission",
    "lib/view_volumes",
    "lib/voxels/cones",
    "lib/voxels/lookup",
    "lib/voxels/sides",
    "standalone/bvh",
    "standalone/cluster_lists",
];

/// The entry points that write `@builtin(sample_mask)`.
const SAMPLE_MASK_ENTRIES: [&str; 2] = ["alpha_to_coverage", "shade_masked_samples"];

/// Texts that stand in for built-in files, by their paths below `shaders/` without `.wgsl`.
pub type ShaderEdits = HashMap<String, String>;

/// The shaders' source: the built-in files, any edits to them, and the modules that are generated from Rust.
#[derive(Clone, Debug, Default)]
pub struct ShaderFiles {
    edits: ShaderEdits,
}

/// The files that have entry points.
fn roots() -> Vec<&'static str> {
    let mut roots: Vec<_> = ENTRY_FILES.iter().chain(VERTEX_FILES).map(|&(file, _)| file).collect();
    roots.dedup();
    roots
}

impl ShaderFiles {
    /// Fails if any shader would not compile with these edits.
    pub fn with_edits(edits: ShaderEdits) -> Result<Self, ShaderFault> {
        let files = Self { edits };
        for root in roots() {
            let read = |file: &str| files.read(file, 1);
            LinkedShader::link(root, &read, NameChecks::On)?.validate(&read)?;
        }
        Ok(files)
    }

    /// Names an entry point or an `override` that pipelines ask for, and that the edits have taken away. A trial frame
    /// would not find them all, since it runs only the passes that its scene needs.
    pub fn missing_name(&self) -> Option<String> {
        let built_in = Self::default();
        for root in roots().into_iter().filter(|&root| self.edits.contains_key(root)) {
            let edited_names = self.names_for_pipelines(root);
            if let Some(name) = built_in.names_for_pipelines(root).iter().find(|name| !edited_names.contains(name)) {
                return Some(format!("shaders/{root}.wgsl has no `{name}`"));
            }
        }
        None
    }

    fn names_for_pipelines(&self, root: &str) -> Vec<String> {
        let Ok((module, _)) = self.validate(root, 1) else { return Vec::new() };
        let entry_points = module.entry_points.iter().map(|entry_point| entry_point.name.clone());
        let overrides = module.overrides.iter().filter_map(|(_, constant)| constant.name.clone());
        entry_points.chain(overrides).collect()
    }

    /// Each built-in file's path and text.
    pub fn built_in() -> impl Iterator<Item = (&'static str, &'static str)> {
        [ENTRY_FILES, VERTEX_FILES, LIBRARY_FILES].into_iter().flatten().copied()
    }

    /// A file and all that it imports, as plain WGSL. `depth_samples` is for a shader that reads a depth buffer.
    pub fn link(&self, root: &str, depth_samples: u32) -> Result<LinkedShader, ShaderFault> {
        // Edits were checked when they were taken, and a test checks the built-in files.
        LinkedShader::link(root, &|file| self.read(file, depth_samples), NameChecks::Off)
    }

    /// Links a file, and checks it as a device would.
    pub fn validate(
        &self,
        root: &str,
        depth_samples: u32,
    ) -> Result<(naga::Module, naga::valid::ModuleInfo), ShaderFault> {
        self.link(root, depth_samples)?.validate(&|file| self.read(file, depth_samples))
    }

    /// For a fragment stage that wgpu would translate wrongly for Vulkan. None for any other, and for a faulty one,
    /// whose fault wgpu then reports.
    pub fn mended_spirv(&self, shader: Shader, entry: &str, constants: &[(&str, f64)]) -> Option<MendedSpirv> {
        if !SAMPLE_MASK_ENTRIES.contains(&entry) {
            return None;
        }
        let (module, info) = self.validate(shader.file(), 1).ok()?;
        if !fits_layout(shader, &module, &info, entry) {
            return None;
        }
        MendedSpirv::new(&module, &info, entry, constants)
    }

    fn read(&self, file: &str, depth_samples: u32) -> Option<Cow<'_, str>> {
        if let Some(name) = file.strip_prefix("bindings/") {
            let group = GROUPS.iter().find(|group| group.name == name)?;
            return Some(format!("import package::lib::records;\n{}", group.wgsl_declarations(depth_samples)).into());
        }
        if let Some(module) = constants::wgsl_module(file) {
            return Some(module.into());
        }
        let text = match self.edits.get(file) {
            Some(edited) => edited.as_str(),
            None => Self::built_in().find(|&(name, _)| name == file)?.1,
        };
        // Library users get this file as plain WGSL, and declare the one binding that it reads. Our own declaration is
        // imported on the first line, so that line numbers stay true.
        Some(match file {
            "standalone/cluster_lists" => format!("import package::bindings::lighting::cluster_words; {text}").into(),
            _ => text.into(),
        })
    }
}

/// Whether each binding that a fragment stage uses is one that the shader's groups give to that stage. wgpu does not check
/// this of a module that it has not translated itself, and an edited shader may use any.
fn fits_layout(shader: Shader, module: &naga::Module, info: &naga::valid::ModuleInfo, entry: &str) -> bool {
    let Some(entry_index) = module.entry_points.iter().position(|one| one.name == entry) else { return false };
    let is_given = |variable: &naga::GlobalVariable| {
        let Some(place) = &variable.binding else { return true };
        let Some(group) = shader.groups().iter().find(|group| group.index == place.group) else { return false };
        let Some(binding) = group.bindings.get(place.binding as usize) else { return false };
        // A declaration from the table has the table's type, and linking has put its module's name before its own.
        let is_from_table =
            variable.name.as_ref().is_some_and(|name| name.contains(group.name) && name.ends_with(binding.name));
        is_from_table && binding.stages.contains(wgpu::ShaderStages::FRAGMENT)
    };
    let uses = info.get_entry_point(entry_index);
    module.global_variables.iter().all(|(handle, variable)| uses[handle].is_empty() || is_given(variable))
}

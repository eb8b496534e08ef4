//! Every entry point of every shader, with values of its `override` constants that together reach all of its code.

use crate::render::interface::constants::{INPUT_COUNTS, INPUT_DISPLAY_COLOR, INPUT_RADIANCE};
use crate::render::interface::features::Features;
use crate::render::interface::pipelines::Override;
use crate::render::interface::shaders::{ShaderEdits, ShaderFiles};
use crate::render::interface::tests::files_with_entry_points;
use crate::scene::Tonemap;
use std::collections::BTreeMap;
use std::path::Path;
use std::sync::LazyLock;
use wgpu::naga::{self, back::pipeline_constants::process_overrides};

/// Plain WGSL, with all that it imports.
pub struct Source {
    /// Fit to be a file's name.
    pub name: String,
    pub wgsl: String,
    pub module: naga::Module,
    pub info: naga::valid::ModuleInfo,
}

/// Values of `override` constants, each by its `@id` or else its name.
pub type Constants = BTreeMap<String, u32>;

/// As in the window, the files in the folder that `FROXEL_SHADERS` names stand in for the built-in ones.
pub static FILES: LazyLock<ShaderFiles> = LazyLock::new(|| {
    let Some(folder) = std::env::var_os("FROXEL_SHADERS") else { return ShaderFiles::default() };
    let mut edits = ShaderEdits::new();
    for (file, _) in ShaderFiles::built_in() {
        if let Ok(text) = std::fs::read_to_string(Path::new(&folder).join(format!("{file}.wgsl"))) {
            edits.insert(file.into(), text);
        }
    }
    assert!(!edits.is_empty(), "FROXEL_SHADERS names a folder with no shaders");
    ShaderFiles::with_edits(edits).unwrap_or_else(|fault| panic!("{fault}"))
});

impl Source {
    pub fn link(file: &str, depth_samples: u32) -> Self {
        let (module, info) = FILES.validate(file, depth_samples).unwrap_or_else(|fault| panic!("{fault}"));
        let wgsl = FILES.link(file, depth_samples).unwrap().into_wgsl();
        let suffix = if depth_samples > 1 { "-msaa" } else { "" };
        Self { name: file.replace('/', "-") + suffix, wgsl, module, info }
    }
}

pub fn sources() -> Vec<Source> {
    let mut sources: Vec<Source> = Vec::new();
    // Ray queries are no part of WebGPU, and only Vulkan is given them.
    for file in files_with_entry_points().into_iter().filter(|file| !file.starts_with("hardware/")) {
        for depth_samples in [1, 4] {
            let source = Source::link(file, depth_samples);
            if sources.iter().all(|earlier| earlier.wgsl != source.wgsl) {
                sources.push(source);
            }
        }
    }
    // Linking drops the functions that only the library's users call, so these files are also checked whole.
    sources.push(standalone("bvh", "bvh: array<BvhNode>"));
    sources.push(standalone("cluster_lists", "cluster_words: array<u32>"));
    sources
}

fn standalone(name: &str, storage_variable: &str) -> Source {
    let (_, text) = ShaderFiles::built_in().find(|&(file, _)| file == format!("standalone/{name}")).unwrap();
    let wgsl = format!("{text}\n@group(0) @binding(0) var<storage> {storage_variable};");
    let module = naga::front::wgsl::parse_str(&wgsl).unwrap();
    let mut validator = naga::valid::Validator::new(naga::valid::ValidationFlags::all(), Default::default());
    let info = validator.validate(&module).unwrap();
    Source { name: format!("standalone-{name}"), wgsl, module, info }
}

/// Every combination of the values of the constants that an entry point reads.
pub fn constants_to_try(source: &Source, entry: &naga::EntryPoint) -> Vec<Constants> {
    let mut module = source.module.clone();
    module.entry_points.retain(|other| other.name == entry.name);
    naga::compact::compact(&mut module, naga::compact::KeepUnused::No);

    let mut combinations = vec![Constants::new()];
    for (_, constant) in module.overrides.iter() {
        let name = constant.name.as_deref().unwrap();
        let is_bool = module.types[constant.ty].inner.scalar() == Some(naga::Scalar::BOOL);
        let alone = |value| Constants::from([(name.to_owned(), value)]);
        let choices = match name {
            // The two words of the features are set together.
            _ if name.ends_with("MATERIAL_FEATURES") => continue,
            _ if name.ends_with("VIEW_FEATURES") => features_to_try(),
            _ if is_bool => vec![alone(0), alone(1)],
            _ => values_of(name).into_iter().map(alone).collect(),
        };

        for mut combination in std::mem::take(&mut combinations) {
            for choice in &choices {
                combination.extend(choice.clone());
                combinations.push(combination.clone());
            }
        }
    }
    combinations
}

/// The first leaves all the code in. The others let the compiler fold each test, one way and then the other.
fn features_to_try() -> Vec<Constants> {
    let constants =
        |features| Override::features(features).iter().map(|one| (one.name.to_owned(), one.value)).collect();
    [Features::UNSPECIALIZED, Features::empty(), every_lit_feature()].map(constants).into()
}

fn values_of(name: &str) -> Vec<u32> {
    match name {
        "TONE_CURVE" => (0..Tonemap::WORDS.len() as u32).collect(),
        "INPUT" => vec![INPUT_RADIANCE, INPUT_COUNTS, INPUT_DISPLAY_COLOR],
        "OBJECTS_PER_PAGE" => vec![1 << 20],
        _ => panic!("list the values of `override {name}` here"),
    }
}

/// All but the features that take the place of others.
pub fn every_lit_feature() -> Features {
    let other_views = Features::DEBUG_VIEW | Features::ONLY_INDIRECT;
    Features::all() - Features::UNSPECIALIZED - Features::UNLIT - Features::BRUTE_FORCE - other_views
}

/// A module with one entry point and no `override` left, as wgpu hands it to a back end.
pub fn specialize(
    source: &Source,
    entry: &naga::EntryPoint,
    constants: &Constants,
) -> (naga::Module, naga::valid::ModuleInfo) {
    let constants = constants.iter().map(|(key, &value)| (key.clone(), f64::from(value))).collect();
    let selected = Some((entry.stage, entry.name.as_str()));
    let (module, info) = process_overrides(&source.module, &source.info, selected, &constants)
        .unwrap_or_else(|error| panic!("{}, {}: {error}", source.name, entry.name));
    (module.into_owned(), info.into_owned())
}

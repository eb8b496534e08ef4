//! `info`: lists the adapters and the built-in scenes, the settings, or what a scene holds.

use super::args::Common;
use super::console::{print, warn, warn_of_unused_report};
use super::failure::Failure;
use super::open::open;
use crate::geometry::Aabb;
use crate::gpu::{GpuError, adapters, describe_adapter};
use crate::scene::settings::DEFINITIONS;
use crate::scene::{Image, Light, LightKind, Scene, Settings};
use crate::workbench::Opened;
use crate::{catalog, import};

/// The width of the column of names in a scene's description, with its indent.
const NAME_COLUMN_CHARS: usize = 15;

pub fn run(common: &Common, lists_settings: bool) -> Result<(), Failure> {
    warn_of_unused_report(common)?;
    let lines = if lists_settings {
        settings()
    } else if common.scene.is_some() {
        scene(common)?
    } else {
        [adapter_list()?, built_in_scenes()].concat()
    };
    print(&(lines.join("\n") + "\n"))
}

/// A Markdown table, which is also the one in docs/settings.md.
fn settings() -> Vec<String> {
    let mut lines = vec!["| Key | Default | Takes | Meaning |".to_owned(), "|---|---|---|---|".to_owned()];
    for setting in DEFINITIONS.iter() {
        let default = (setting.get)(&Settings::default());
        lines.push(format!("| `{}` | `{default}` | {} | {} |", setting.key, setting.domain, setting.help));
    }
    lines
}

fn adapter_list() -> Result<Vec<String>, GpuError> {
    let adapters = adapters(&wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle_from_env()));
    if adapters.is_empty() {
        return Err(GpuError::NoAdapter);
    }
    let mut lines = vec!["Adapters, the fastest first:".to_owned()];
    for adapter in &adapters {
        lines.push(format!("  {}: {}", describe_adapter(adapter), adapter.get_info().driver_info));
    }
    Ok(lines)
}

fn built_in_scenes() -> Vec<String> {
    let mut lines = vec![
        format!("Built-in scenes: {}", catalog::names().collect::<Vec<_>>().join(", ")),
        "Lessons, short scene files that also open by name:".to_owned(),
    ];
    let name_chars = import::lessons().map(|lesson| lesson.name.len()).max().unwrap_or(0);
    for lesson in import::lessons() {
        lines.push(format!("  {:<name_chars$}  {}", lesson.name, lesson.summary));
    }
    lines
}

fn scene(common: &Common) -> Result<Vec<String>, Failure> {
    let Opened { live, record, .. } = open(common)?;
    warn(common, Vec::from_iter(live.range_warning()))?;
    let scene = live.scene();
    let triangles: usize =
        scene.objects.iter().map(|object| scene.meshes()[object.mesh.index()].triangle_count()).sum();
    let clips = scene.clips().map(|(name, seconds)| format!("{name} ({seconds:.2} s)"));
    let rows = [
        ("objects", scene.objects.len().to_string()),
        ("triangles", triangles.to_string()),
        ("meshes", scene.own_mesh_count().to_string()),
        ("materials", scene.materials().len().to_string()),
        ("images", images(scene.images())),
        ("lights", lights(scene)),
        ("decals", scene.decals.len().to_string()),
        ("probes", scene.probes.len().to_string()),
        ("volumes", scene.smoke.len().to_string()),
        ("terrain", scene.terrain.as_ref().map_or("none".into(), terrain)),
        ("cameras", joined(scene.named_cameras.iter().map(|(name, _)| name.clone()), ", ")),
        ("clips", numbered(clips)),
        ("scenes", numbered(record.scene_names.iter().cloned())),
        ("variants", numbered(record.variant_names.iter().cloned())),
        ("level", level(scene)),
        ("bounds", bounds(scene, live.bounds())),
        ("unsupported", joined(record.warnings.iter().cloned(), &format!("\n{:NAME_COLUMN_CHARS$}", ""))),
    ];
    let mut lines = vec![record.request.title()];
    for (name, value) in rows {
        lines.push(format!("{:<NAME_COLUMN_CHARS$}{value}", format!("  {name}")));
    }
    Ok(lines)
}

fn terrain(terrain: &crate::scene::Terrain) -> String {
    let samples = terrain.map.size();
    format!("{} by {} samples over {} by {} m", samples.x, samples.y, terrain.size.x, terrain.size.y)
}

fn images(images: &[Image]) -> String {
    let decoded_megabytes = images.iter().map(Image::decoded_bytes).sum::<u64>() as f64 / 1e6;
    let held_megabytes = images.iter().map(Image::memory_bytes).sum::<usize>() as f64 / 1e6;
    format!("{} ({decoded_megabytes:.1} MB decoded), held in {held_megabytes:.1} MB", images.len())
}

fn lights(scene: &Scene) -> String {
    let count_of = |kind: LightKind| scene.lights.iter().filter(|light| light.kind == kind).count();
    let total = scene.lights.len();
    let point = count_of(LightKind::Point);
    let directional = count_of(LightKind::Directional);
    let count_where = |holds: fn(&Light) -> bool| scene.lights.iter().filter(|light| holds(light)).count();
    let rect = count_where(|light| matches!(light.kind, LightKind::Rect { .. }));
    let spot = total - point - directional - rect;
    let mut text = format!("{total} ({point} point, {spot} spot, {directional} directional");
    for (separator, count, what) in [
        (",", rect, "rect"),
        (";", count_where(|light| light.radius > 0.0), "with a radius"),
        (";", count_where(|light| light.profile.is_some()), "with an IES profile"),
        (";", count_where(|light| light.visible), "visible"),
    ] {
        if count > 0 {
            text += &format!("{separator} {count} {what}");
        }
    }
    text + ")"
}

/// In the coordinates of the file.
fn bounds(scene: &Scene, bounds: Aabb) -> String {
    if !bounds.is_valid() {
        return "none".into();
    }
    let origin = scene.origin();
    let corners = format!("{:.3} to {:.3}", origin + bounds.min.as_dvec3(), origin + bounds.max.as_dvec3());
    if origin == glam::DVec3::ZERO { corners } else { format!("{corners}, drawn around {origin}") }
}

fn level(scene: &Scene) -> String {
    match scene.level() {
        Some(level) => format!("{} brushes, {} cells", scene.brushes.len(), level.cells().cells().len()),
        None => "none".into(),
    }
}

/// Each name after its number, from 0. A name may be empty.
fn numbered(names: impl Iterator<Item = String>) -> String {
    joined(names.enumerate().map(|(number, name)| format!("{number} {name}").trim().to_owned()), ", ")
}

fn joined(items: impl Iterator<Item = String>, separator: &str) -> String {
    let items: Vec<_> = items.collect();
    if items.is_empty() { "none".into() } else { items.join(separator) }
}

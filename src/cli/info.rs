//! `info`.

use super::args::Common;
use super::open::open;
use super::{Failure, print, warn, warn_of_unused_report};
use crate::gpu::{GpuError, adapters, describe_adapter};
use crate::scene::settings::DEFINITIONS;
use crate::scene::{LightKind, Settings};
use crate::workbench::Opened;

pub fn run(common: &Common, lists_settings: bool) -> Result<(), Failure> {
    warn_of_unused_report(common)?;
    let lines = match common.scene {
        _ if lists_settings => settings(),
        Some(_) => scene(common)?,
        None => machine()?,
    };
    print(&(lines.join("\n") + "\n"));
    Ok(())
}

/// A Markdown table, which is also the one in docs/settings.md.
fn settings() -> Vec<String> {
    let rows = DEFINITIONS
        .iter()
        .map(|d| format!("| `{}` | `{}` | {} | {} |", d.key, (d.get)(&Settings::default()), d.domain, d.help));
    ["| Key | Default | Takes | Meaning |".into(), "|---|---|---|---|".into()].into_iter().chain(rows).collect()
}

fn machine() -> Result<Vec<String>, GpuError> {
    let adapters = adapters(&wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle_from_env()));
    if adapters.is_empty() {
        return Err(GpuError::NoAdapter);
    }
    let mut lines = vec!["Adapters, the fastest first:".to_owned()];
    lines.extend(
        adapters.iter().map(|adapter| format!("  {}: {}", describe_adapter(adapter), adapter.get_info().driver_info)),
    );
    lines.push(format!("Built-in scenes: {}", crate::catalog::names().collect::<Vec<_>>().join(", ")));
    Ok(lines)
}

fn scene(common: &Common) -> Result<Vec<String>, Failure> {
    let Opened { live, record, .. } = open(common)?;
    warn(common, Vec::from_iter(live.range_warning()))?;
    let (scene, bounds) = (live.scene(), live.bounds());
    let triangles: usize =
        scene.objects.iter().map(|object| scene.meshes()[object.mesh.index()].triangle_count()).sum();
    let lights = |is_kind: fn(LightKind) -> bool| scene.lights.iter().filter(|light| is_kind(light.kind)).count();
    let [point, directional] = [lights(|kind| kind == LightKind::Point), lights(|kind| kind == LightKind::Directional)];
    let image_bytes: usize = scene.images().iter().map(|image| size_of_val(image.pixels())).sum();
    let or_none = |items: Vec<&str>, separator| if items.is_empty() { "none".into() } else { items.join(separator) };
    let rows = [
        ("objects", scene.objects.len().to_string()),
        ("triangles", triangles.to_string()),
        ("meshes", scene.own_mesh_count().to_string()),
        ("materials", scene.materials().len().to_string()),
        ("images", format!("{} ({:.1} MB decoded)", scene.images().len(), image_bytes as f64 / 1e6)),
        (
            "lights",
            format!(
                "{} ({point} point, {} spot, {directional} directional)",
                scene.lights.len(),
                scene.lights.len() - point - directional
            ),
        ),
        ("decals", scene.decals.len().to_string()),
        ("probes", scene.probes.len().to_string()),
        ("cameras", or_none(scene.named_cameras.iter().map(|(name, _)| name.as_str()).collect(), ", ")),
        ("clips", numbered(scene.clips().map(|(name, seconds)| format!("{name} ({seconds:.2} s)")))),
        ("scenes", numbered(record.scene_names.iter().cloned())),
        (
            "level",
            scene.level().map_or("none".into(), |level| {
                format!("{} brushes, {} cells", scene.brushes.len(), level.cells().cells().len())
            }),
        ),
        ("bounds", if bounds.is_valid() { format!("{:.3} to {:.3}", bounds.min, bounds.max) } else { "none".into() }),
        ("unsupported", or_none(record.warnings.iter().map(String::as_str).collect(), "\n               ")),
    ];
    Ok([record.request.title()].into_iter().chain(rows.map(|(name, value)| format!("  {name:<13}{value}"))).collect())
}

fn numbered(names: impl Iterator<Item = String>) -> String {
    let names: Vec<_> = names.enumerate().map(|(number, name)| format!("{number} {name}").trim().to_owned()).collect();
    if names.is_empty() { "none".into() } else { names.join(", ") }
}

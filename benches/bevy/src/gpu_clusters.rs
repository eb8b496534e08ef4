//! Times the passes of Bevy's GPU cluster builder by its own timestamps, on Froxel's grid, with lights alone.

use crate::clusters::froxels_grid;
use crate::export::Export;
use crate::frames::{WARM_UP_FRAMES, frame, headless_app, spawn_camera};
use bevy::diagnostic::{DiagnosticPath, DiagnosticsStore};
use bevy::prelude::*;
use bevy::render::diagnostic::RenderDiagnosticsPlugin;
use bevy::render::renderer::RenderAdapterInfo;
use serde_json::{Value, json};

const CLUSTERING: DiagnosticPath = DiagnosticPath::const_new("render/clustering/elapsed_gpu");

pub fn measure(export: &Export, count: usize) -> Value {
    let mut app = headless_app(RenderDiagnosticsPlugin);
    let world = app.world_mut();
    let (camera, _) = spawn_camera(export, world, export.size());
    world.entity_mut(camera).insert(froxels_grid(export));
    export.spawn_lights(world);

    (0..WARM_UP_FRAMES + count).for_each(|_| frame(&mut app));
    let history = app.world().resource::<DiagnosticsStore>().get(&CLUSTERING).expect("the adapter has no timestamps");
    let mut times_ms: Vec<f64> = history.values().copied().collect();
    times_ms.drain(..times_ms.len() - count);
    times_ms.sort_by(f64::total_cmp);
    json!({ "median_ms": times_ms[count / 2], "adapter": app.world().resource::<RenderAdapterInfo>().name })
}

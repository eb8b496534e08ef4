//! A view that culling and clustering stay with while the camera leaves it.

use super::clusters::{MAX_CLUSTERS, cells, corners, inset_corners};
use super::line_list::{LineList, MAX_BOXES, nearest_in_view};
use crate::geometry::{Aabb, View};
use crate::render::interface::constants::heat_color;
use crate::scene::{LightKind, Settings};
use crate::visibility::{ClusterBuilder, ClusterError, LiveScene, VolumeKind};
use glam::{UVec3, Vec2, Vec3};

const CULLED_COLOR: Vec3 = Vec3::new(1.0, 0.25, 0.2);

/// Its lists are only looked at. The picture has lists of its own, so that it is lit correctly from anywhere.
#[derive(Debug)]
pub struct FrozenView {
    view: View,
    clusters: ClusterBuilder,
}

impl FrozenView {
    pub fn new(view: View) -> Self {
        Self { view, clusters: ClusterBuilder::default() }
    }

    pub fn view(&self) -> &View {
        &self.view
    }

    pub fn clusters(&self) -> &ClusterBuilder {
        &self.clusters
    }

    /// Its tile across, its tile down and its slice. None outside the view.
    pub fn cluster_holding(&self, point: Vec3) -> Option<UVec3> {
        let grid = self.clusters.lists().grid();
        let size = UVec3::from(grid.size());
        let clip = self.view.clip_from_offset() * (point - self.view.eye).extend(1.0);
        let uv = 0.5 + 0.5 * Vec2::new(clip.x, -clip.y) / clip.w;
        let depth = self.view.depth_of(point);
        let slice = grid.slice_depths().partition_point(|&boundary| boundary <= depth).checked_sub(1)? as u32;
        let is_inside = slice < size.z && uv.min_element() >= 0.0 && uv.max_element() < 1.0;
        is_inside.then(|| (uv * size.truncate().as_vec2()).as_uvec2().extend(slice).min(size - 1))
    }

    pub fn build_clusters(&mut self, live: &mut LiveScene) -> Result<(), ClusterError> {
        let settings = live.scene().settings;
        live.build_clusters(&mut self.clusters, &self.view, &settings)?;
        Ok(())
    }

    pub fn draw(&self, live: &LiveScene, drawn_objects: &[u32], seen_from: &View, lines: &mut LineList) {
        let settings = &live.scene().settings;
        let Some(&far) = self.clusters.lists().grid().slice_depths().last() else { return };
        lines.set_color(Vec3::ONE, 1.0);
        lines.box_edges(corners(&self.view, [Vec2::ZERO, Vec2::ONE], [self.view.near, far]));
        self.draw_clusters(settings, lines);
        if settings.draw_culled {
            draw_culled_objects(live, drawn_objects, seen_from, lines);
            self.draw_culled_lights(live, seen_from, lines);
        }
    }

    /// Those that list anything, coloured by how much.
    fn draw_clusters(&self, settings: &Settings, lines: &mut LineList) {
        let lists = self.clusters.lists();
        let mut drawn = 0;
        for (cluster, cell) in cells(lists) {
            let entries: usize = VolumeKind::ALL.iter().map(|&kind| lists.list(cluster, kind).len()).sum();
            if entries == 0 || settings.draw_slice.is_some_and(|only| only != cell.z) {
                continue;
            }
            let corners = inset_corners(cell, lists, &self.view);
            let color = heat_color(entries, settings.heat_max);
            if settings.draw_slice.is_some() {
                lines.set_color(color, 0.9);
                lines.box_edges(corners);
                lines.set_color(color, 0.3);
                lines.box_faces(corners);
            } else {
                lines.set_color(color, 0.45);
                lines.box_edges(corners);
            }
            drawn += 1;
            if drawn == MAX_CLUSTERS {
                return;
            }
        }
    }

    fn draw_culled_lights(&self, live: &LiveScene, seen_from: &View, lines: &mut LineList) {
        let lights = &live.scene().lights;
        let mut is_listed = vec![false; lights.len()];
        for light in self.clusters.lists().all_of(VolumeKind::Light) {
            is_listed[light as usize] = true;
        }
        let culled = lights
            .iter()
            .zip(is_listed)
            .filter(|(light, is_listed)| !is_listed && light.kind != LightKind::Directional);
        let positions = culled.map(|(light, _)| light.position_at(live.seconds()));
        lines.set_color(CULLED_COLOR, 0.9);
        for position in nearest_in_view(positions.map(|position| (Aabb::at(position), position)), seen_from, MAX_BOXES)
        {
            lines.cross(position, seen_from);
        }
    }
}

fn draw_culled_objects(live: &LiveScene, drawn_objects: &[u32], seen_from: &View, lines: &mut LineList) {
    let mut is_drawn = vec![false; live.scene().objects.len()];
    for &object in drawn_objects {
        is_drawn[object as usize] = true;
    }
    let culled = (0..).zip(is_drawn).filter(|(_, is_drawn)| !is_drawn).map(|(object, _)| live.object_bounds(object));
    lines.set_color(CULLED_COLOR, 0.35);
    for bounds in nearest_in_view(culled.map(|bounds| (bounds, bounds)), seen_from, MAX_BOXES) {
        lines.box_edges(bounds.corners());
    }
}

//! A view that culling and clustering stay with while the camera leaves it.

use super::pen::{MOST_BOXES, Pen, nearest_in_view};
use crate::geometry::{Aabb, View};
use crate::render::shaders::heat_color;
use crate::visibility::{ClusterBuilder, ClusterError, LiveScene, VolumeKind};
use glam::{UVec3, Vec2, Vec3};

const MOST_CLUSTERS: usize = 1 << 14;
/// Each cluster is drawn a little smaller, so that its neighbours can be told from it.
const CLUSTER_SHRINK: f32 = 0.08;
const CULLED_COLOR: Vec3 = Vec3::new(1.0, 0.25, 0.2);

/// Its lists are only looked at. The picture has lists of its own, so that it is lit correctly from anywhere.
#[derive(Debug)]
pub struct Frozen {
    pub view: View,
    pub clusters: ClusterBuilder,
}

impl Frozen {
    pub fn new(view: View) -> Self {
        Self { view, clusters: ClusterBuilder::default() }
    }

    pub fn build(&mut self, live: &mut LiveScene) -> Result<(), ClusterError> {
        let settings = live.scene().settings;
        live.build_clusters(&mut self.clusters, &self.view, &settings).map(drop)
    }

    pub fn draw(&self, live: &LiveScene, drawn_objects: &[u32], seen_from: &View, pen: &mut Pen) {
        let (settings, grid) = (&live.scene().settings, self.clusters.lists().grid());
        let (size, Some(&far)) = (UVec3::from(grid.size()), grid.slice_depths().last()) else { return };
        pen.dip(Vec3::ONE, 1.0);
        pen.box_edges(self.corners([Vec2::ZERO, Vec2::ONE], [self.view.near, far]));

        let place = |cluster: u32| UVec3::new(cluster % size.x, cluster / size.x % size.y, cluster / (size.x * size.y));
        let load = |cluster: u32| {
            VolumeKind::ALL.map(|kind| self.clusters.lists().list(cluster as usize, kind).len()).iter().sum()
        };
        let wanted = (0..size.element_product())
            .filter(|&cluster| settings.draw_slice.is_none_or(|only| only == place(cluster).z));
        for (place, load) in
            wanted.map(|cluster| (place(cluster), load(cluster))).filter(|&(_, load)| load > 0).take(MOST_CLUSTERS)
        {
            let shares = [CLUSTER_SHRINK, 1.0 - CLUSTER_SHRINK];
            let [near, far] = [0, 1].map(|end| grid.slice_depths()[place.z as usize + end]);
            let uv = shares.map(|share| (place.truncate().as_vec2() + share) / size.truncate().as_vec2());
            let (corners, color) = (
                self.corners(uv, shares.map(|share| near + share * (far - near))),
                heat_color(load, settings.heat_max),
            );
            pen.dip(color, if settings.draw_slice.is_some() { 0.9 } else { 0.45 });
            pen.box_edges(corners);
            if settings.draw_slice.is_some() {
                pen.dip(color, 0.3);
                pen.box_faces(corners);
            }
        }
        if settings.draw_culled {
            self.draw_culled(live, drawn_objects, seen_from, pen);
        }
    }

    fn draw_culled(&self, live: &LiveScene, drawn_objects: &[u32], seen_from: &View, pen: &mut Pen) {
        let (scene, lists) = (live.scene(), self.clusters.lists());
        let (mut is_drawn, mut is_listed) = (vec![false; scene.objects.len()], vec![false; scene.lights.len()]);
        drawn_objects.iter().for_each(|&object| is_drawn[object as usize] = true);
        lists.all_of(VolumeKind::Light).for_each(|light| is_listed[light as usize] = true);

        pen.dip(CULLED_COLOR, 0.35);
        let objects =
            (0..).zip(is_drawn).filter(|(_, is_drawn)| !is_drawn).map(|(object, _)| live.object_bounds(object));
        nearest_in_view(objects.map(|bounds| (bounds, bounds)), seen_from, MOST_BOXES)
            .for_each(|bounds| pen.box_edges(bounds.corners()));
        pen.dip(CULLED_COLOR, 0.9);
        let lights = scene
            .lights
            .iter()
            .zip(is_listed)
            .filter(|(light, is_listed)| !is_listed && light.kind != crate::scene::LightKind::Directional);
        let places =
            lights.map(|(light, _)| light.position_at(live.seconds())).map(|point| (Aabb::from_points([point]), point));
        nearest_in_view(places, seen_from, MOST_BOXES).for_each(|point| pen.mark(point, seen_from));
    }

    /// Of the part of the view between two places in its picture, counted from the top left, and two depths.
    fn corners(&self, uv: [Vec2; 2], depths: [f32; 2]) -> [Vec3; 8] {
        std::array::from_fn(|corner| {
            let ndc = Vec2::new(2.0 * uv[corner & 1].x - 1.0, 1.0 - 2.0 * uv[corner >> 1 & 1].y);
            self.view.point_at(ndc, depths[corner >> 2])
        })
    }
}

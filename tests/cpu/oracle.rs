//! Whether a volume touches a cluster, decided in `f64` and with none of the builder's methods.

use froxel::geometry::Volume;
use froxel::glam::DVec3;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
    /// A plane lies between them.
    Apart,
    /// They share a point.
    Overlapping,
    /// So nearly touching that neither could be shown.
    Grazing,
}

/// The point of the volume that lies farthest along a direction.
pub fn extreme_point(volume: &Volume, direction: DVec3) -> DVec3 {
    let direction = direction.normalize();
    match volume {
        Volume::Sphere(sphere) => sphere.center.as_dvec3() + f64::from(sphere.radius) * direction,
        Volume::Cone(cone) => {
            let axis = cone.axis.as_dvec3().normalize();
            let sideways = axis.cross(direction).cross(axis).normalize_or(axis.any_orthonormal_vector());
            let angle = axis.cross(direction).length().atan2(axis.dot(direction)).min(cone.half_angle_radians.into());
            let ray = angle.cos() * axis + angle.sin() * sideways;
            cone.apex.as_dvec3() + if ray.dot(direction) > 0.0 { f64::from(cone.range) * ray } else { DVec3::ZERO }
        }
        Volume::Box(shape) => {
            let rotation = shape.rotation.as_dquat().normalize();
            shape.center.as_dvec3()
                + rotation * (0.5 * shape.size.as_dvec3() * (rotation.inverse() * direction).signum())
        }
        _ => unreachable!("the tests make no other shape"),
    }
}

/// Bits 0, 1 and 2 of a corner's index choose its side in x, y and depth.
pub fn judge(volume: &Volume, cluster: &[DVec3; 8]) -> Verdict {
    match (walk_together(volume, cluster), volume) {
        (Verdict::Grazing, Volume::Box(shape)) => {
            try_every_plane(volume, DVec3::AXES.map(|axis| shape.rotation.as_dquat() * axis), cluster)
        }
        (verdict, _) => verdict,
    }
}

/// Two polyhedra that are apart have a plane between them that is parallel to two of their edges.
fn try_every_plane(volume: &Volume, box_edges: [DVec3; 3], cluster: &[DVec3; 8]) -> Verdict {
    let cluster_edges =
        [(0, 1), (0, 2), (0, 4), (1, 5), (2, 6), (3, 7)].map(|(from, to)| (cluster[to] - cluster[from]).normalize());
    let edges = || cluster_edges.into_iter().chain(box_edges);
    let separates =
        |normal: DVec3| cluster.iter().all(|corner| (*corner - extreme_point(volume, normal)).dot(normal) > 0.0);
    let is_apart =
        edges().flat_map(|a| edges().map(move |b| a.cross(b))).filter(|normal| normal.length() > 1e-9).any(separates);
    if is_apart { Verdict::Apart } else { Verdict::Overlapping }
}

/// Gilbert's method: walk toward the origin within the set of differences between the two shapes' points.
fn walk_together(volume: &Volume, cluster: &[DVec3; 8]) -> Verdict {
    let lowest = |direction: DVec3| {
        let corner = cluster.iter().max_by(|a, b| a.dot(direction).total_cmp(&b.dot(direction))).unwrap();
        extreme_point(volume, -direction) - *corner
    };
    let mut nearest =
        lowest((volume.bounds().center().as_dvec3() - cluster[0].midpoint(cluster[7])).normalize_or(DVec3::X));
    for _ in 0..2000 {
        if nearest.length() < 1e-9 {
            return Verdict::Overlapping;
        }
        let next = lowest(nearest);
        if next.dot(nearest) > 0.0 {
            return Verdict::Apart;
        }
        nearest = nearest.lerp(next, (nearest.dot(nearest - next) / nearest.distance_squared(next)).min(1.0));
    }
    Verdict::Grazing
}

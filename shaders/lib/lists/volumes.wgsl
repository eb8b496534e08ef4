// What the passes that build cluster lists share: the volumes, their sort keys, and boxes of clusters.
//
//     bound_volumes ──> sort_volumes ──> volume_tree ──> list_clusters
//     a box of clusters  by Morton code   a box around     a workgroup for each cluster
//     and a key for each                  each 64          walks the tree

import package::bindings::camera::camera;
import package::bindings::volumes::{boxes, build, lights};
import package::lib::view_volumes::{ViewVolume, box_volume, light_volume};

/// The first and the last cluster each way. A corner is `| slice : 16 | row : 8 | column : 8 |`.
alias ClusterBox = vec2u;

/// It holds no cluster.
const EMPTY_BOX = ClusterBox(0xffffffffu, 0u);

fn pack_corner(corner: vec3u) -> u32 {
    return corner.x | (corner.y << 8u) | (corner.z << 16u);
}

fn unpack_corner(packed: u32) -> vec3u {
    return vec3u(packed & 0xffu, (packed >> 8u) & 0xffu, packed >> 16u);
}

fn holds(box: ClusterBox, cluster: vec3u) -> bool {
    return all(unpack_corner(box.x) <= cluster) && all(cluster <= unpack_corner(box.y));
}

/// 0 for a light, 1 for a decal and 2 for a probe.
fn kind_of(volume: u32) -> u32 {
    return u32(volume >= build.light_count) + u32(volume >= build.light_count + build.decal_count);
}

fn load_volume(volume: u32) -> ViewVolume {
    if volume < build.light_count {
        return light_volume(lights[volume]);
    }
    let box = boxes[volume - build.light_count];
    return box_volume(box.center - camera.eye, mat3x3f(box.half_axes[0].xyz, box.half_axes[1].xyz, box.half_axes[2].xyz));
}

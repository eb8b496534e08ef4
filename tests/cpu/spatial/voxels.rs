//! The sparse voxel octree and the brick map, against dense grids.

use crate::Dice;
use froxel::geometry::{Aabb, Ray, Triangle};
use froxel::glam::{UVec3, Vec3, vec3};
use froxel::spatial::{BrickMap, Step, VoxelOctree};

fn cells(size: UVec3) -> impl Iterator<Item = UVec3> {
    (0..size.element_product()).map(move |i| UVec3::new(i % size.x, i / size.x % size.y, i / (size.x * size.y)))
}

/// Large ones, specks, slivers, some that lie flat and some without area.
fn triangles(dice: &mut Dice) -> Vec<(Triangle, Vec3)> {
    let triangle = |number: usize| {
        let center = dice.point(10.0);
        let size = dice.scale(0.01, 8.0);
        let [a, b, c] = [(); 3].map(|()| center + dice.point(size));
        let corners = [[a, b, c], [a, dice.point(10.0), a + 0.01], [a, b, c].map(|p| p.with_y(0.0)), [a, b, b]];
        (Triangle::from(corners[number % 4]), dice.point(1.0).abs())
    };
    (0..24).map(triangle).collect()
}

/// A square of 2 metres in the plane z = `depth`.
fn wall(depth: f32, color: Vec3) -> [(Triangle, Vec3); 2] {
    let [a, b, c, d] = [(-1.0, -1.0), (1.0, -1.0), (1.0, 1.0), (-1.0, 1.0)].map(|(x, y)| vec3(x, y, depth));
    [[a, b, c], [a, c, d]].map(|corners| (Triangle::from(corners), color))
}

#[test]
fn the_octree_holds_the_voxels_of_a_dense_grid_and_rays_find_the_first() {
    for seed in 0..6 {
        let mut dice = Dice::new(seed);
        let triangles = triangles(&mut dice);
        let octree = VoxelOctree::build(&triangles, 32).unwrap();

        let mut filled = Vec::new();
        for bounds in cells(UVec3::splat(32)).map(|cell| octree.cell_bounds(cell, 5)) {
            let touching: Vec<_> = triangles.iter().filter(|(triangle, _)| triangle.overlaps(&bounds)).collect();
            let voxel = octree.voxel_at(bounds.center(), 5);
            assert_eq!(voxel.is_some(), !touching.is_empty(), "seed {seed}, {bounds:?}");
            if let Some(voxel) = voxel {
                let mean_color = touching.iter().map(|(_, color)| color).sum::<Vec3>() / touching.len() as f32;
                assert!(voxel.color.abs_diff_eq(mean_color, 0.003));
                filled.push(bounds);
            }
        }
        assert_eq!(octree.leaf_count(), filled.len());

        for parent in cells(UVec3::splat(8)).map(|cell| octree.cell_bounds(cell, 3)) {
            let holds = |leaf: &Aabb| leaf.center().clamp(parent.min, parent.max) == leaf.center();
            assert_eq!(octree.voxel_at(parent.center(), 3).is_some(), filled.iter().any(holds));
        }

        let mut hit_count = 0;
        for number in 0..300 {
            let direction = if number % 4 == 0 { -Vec3::AXES[dice.index(3)] } else { dice.direction() };
            let ray = Ray::new(dice.point(14.0), direction);
            let expected = filled.iter().filter_map(|bounds| ray.entry(bounds)).min_by(f32::total_cmp);
            assert_eq!(octree.closest_hit(&ray, ()).map(|hit| hit.distance), expected, "seed {seed}, {ray:?}");
            hit_count += usize::from(expected.is_some());
        }
        assert!(hit_count > 10);
    }
}

#[test]
fn a_thin_wall_stops_a_cone_of_any_width_and_hides_what_is_behind_it() {
    let octree = VoxelOctree::build(&[wall(0.9, Vec3::X), wall(-0.9, Vec3::Z)].concat(), 64).unwrap();
    for half_angle in [0.0, 0.02, 0.1, 0.2] {
        let seen = octree.trace_cone(&Ray::new(vec3(0.1, 0.2, 3.0), Vec3::NEG_Z), half_angle);
        assert!(seen.abs_diff_eq(Vec3::X.extend(1.0), 0.01), "{half_angle}: {seen}");
    }
    assert_eq!(octree.trace_cone(&Ray::new(vec3(-3.0, 0.0, 0.1), Vec3::X), 0.01).w, 0.0);

    let root = octree.voxel_at(Vec3::ZERO, 0).unwrap();
    assert!(root.color.abs_diff_eq(vec3(0.5, 0.0, 0.5), 0.01));
    // From the side the walls hide 3%. The filter does not know that their voxels line up, and so says more.
    assert!(root.opacity.z == 1.0 && root.opacity.x < 0.5, "{root:?}");
}

#[test]
fn the_octrees_memory_follows_the_area_of_the_surfaces() {
    let triangles = triangles(&mut Dice::new(1));
    let [coarse, fine] = [256, 512].map(|resolution| VoxelOctree::build(&triangles, resolution).unwrap());
    assert!(fine.memory_bytes() <= 5 * coarse.memory_bytes());
    assert!(fine.memory_bytes() <= 4 * 512_usize.pow(3) / 100);
}

#[test]
fn bad_input_is_refused_and_no_triangle_gives_an_empty_octree() {
    assert!(VoxelOctree::build(&wall(0.0, Vec3::ONE), 48).is_err());
    assert!(VoxelOctree::build(&wall(f32::NAN, Vec3::ONE), 32).is_err());
    assert_eq!(VoxelOctree::build(&[], 32).unwrap().closest_hit(&Ray::new(Vec3::Z, Vec3::NEG_Z), ()), None);
    assert!(BrickMap::from_voxels(UVec3::ZERO, []).is_err());
    assert!(BrickMap::from_voxels(UVec3::ONE, [(UVec3::X, 1.0)]).is_err());
    assert!(BrickMap::from_voxels(UVec3::ONE, [(UVec3::ZERO, f32::INFINITY)]).is_err());
}

/// It ends within a node and within a brick.
const SIZE: UVec3 = UVec3::new(150, 70, 77);

/// A ball with a uniform core, a negative sheet, and specks.
fn value_at(voxel: UVec3) -> f32 {
    let ball = (3.0 - 0.1 * voxel.as_vec3().distance(vec3(60.0, 50.0, 40.0))).clamp(0.0, 1.0);
    let is_speck = voxel.dot(UVec3::new(7919, 104_729, 1_299_709)).is_multiple_of(9973);
    ball - f32::from(voxel.x == 149) + 5.0 * f32::from(is_speck)
}

#[test]
fn the_brick_map_has_the_values_of_a_dense_grid_within_its_bounds() {
    let map = BrickMap::from_fn(SIZE, value_at).unwrap();
    assert!(cells(SIZE).all(|voxel| map.value(voxel) == value_at(voxel)));
    assert_eq!(map.value(SIZE), 0.0);
    assert!(map.memory_bytes() < 4 * SIZE.element_product() as usize / 2);

    let mut dice = Dice::new(2);
    for _case in 0..200 {
        let first = SIZE.map(|side| dice.index(side as usize) as u32);
        let size = UVec3::new(90, 12, 12).map(|side| 1 + dice.index(side as usize) as u32);
        let bounds = map.value_bounds(first, first + size - 1);
        assert!(cells(size).all(|within| bounds.contains(&map.value(first + within))));
    }
    assert_eq!(map.value_bounds(UVec3::new(56, 48, 40), UVec3::new(63, 55, 47)), 1.0..=1.0);
}

#[test]
fn a_ray_through_the_brick_map_meets_what_it_would_in_a_dense_grid_in_fewer_steps() {
    let map = BrickMap::from_fn(SIZE, value_at).unwrap();
    let filled: Vec<_> = cells(SIZE).filter(|&voxel| value_at(voxel) != 0.0).collect();
    let mut dice = Dice::new(3);
    let mut steps: Vec<Step> = Vec::new();
    let mut voxels_crossed = 0.0;
    for number in 0..60 {
        let target = 0.5 * (dice.point(1.0) + 1.0) * SIZE.as_vec3();
        let direction = if number % 4 == 0 { -Vec3::AXES[dice.index(3)] } else { dice.direction() };
        let ray = Ray::new(target - dice.between(0.0, 200.0) * direction, direction);
        let length_in = |first: UVec3, size: UVec3| {
            let [low, high] = [first, first + size].map(|corner| (corner.as_vec3() - ray.origin()) / direction);
            (low.max(high).min_element() - low.min(high).max_element().max(0.0)).max(0.0)
        };
        let expected: f32 = filled.iter().map(|&voxel| value_at(voxel) * length_in(voxel, UVec3::ONE)).sum();
        let integral = map.integral(&ray, &mut steps);
        assert!((integral - expected).abs() < 0.02, "{ray:?}: {integral} is not {expected}");
        voxels_crossed += length_in(UVec3::ZERO, SIZE) * direction.abs().element_sum();
    }
    assert!((steps.len() as f32) < 0.5 * voxels_crossed, "{} of {voxels_crossed}", steps.len());
}

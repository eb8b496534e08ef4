use froxel::geometry::Triangle;
use froxel::scene::Topology;
use std::error::Error;

/// Every triangle of a model, or else of the built-in `foundry`, in world space.
pub fn triangles(model: Option<String>) -> Result<Vec<Triangle>, Box<dyn Error>> {
    let scene = match model {
        Some(path) => froxel::import::load(path.as_ref(), Default::default())?.scene,
        None => froxel::catalog::scene("foundry").ok_or("there is no foundry")?,
    };
    let mut triangles = Vec::new();
    for object in &scene.objects {
        let mesh = &scene.meshes()[object.mesh.index()];
        let corner = |index: u32| object.world_from_mesh.transform_point3(mesh.vertices()[index as usize].position);
        if mesh.topology() == Topology::Triangles {
            triangles.extend(mesh.indices().as_chunks().0.iter().map(|indices| Triangle::from(indices.map(corner))));
        }
    }
    if triangles.is_empty() { Err("the model has no triangles".into()) } else { Ok(triangles) }
}

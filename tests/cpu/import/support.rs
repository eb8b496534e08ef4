use base64::prelude::*;
use froxel::glam::Vec3;
use froxel::import::{self, LoadOptions, Loaded};
use froxel::scene::{Image, Material, Mesh, Scene, Texture};
use froxel::visibility::LiveScene;
use serde_json::{Value, json};
use std::path::{Path, PathBuf};

pub const TRIANGLE: [f32; 9] = [0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 1.0, 0.0];

/// A scratch folder.
pub struct Folder(tempfile::TempDir);

impl Folder {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    pub fn with_samples() -> Self {
        let folder = Self::new();
        for entry in
            Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/cpu/import/samples").read_dir().unwrap().flatten()
        {
            std::fs::copy(entry.path(), folder.0.path().join(entry.file_name())).unwrap();
        }
        folder
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn read(&self, name: &str) -> Vec<u8> {
        std::fs::read(self.path(name)).unwrap()
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) -> PathBuf {
        std::fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        std::fs::write(self.path(name), content).unwrap();
        self.path(name)
    }

    pub fn load(&self, name: &str, content: impl AsRef<[u8]>) -> Result<Loaded, String> {
        self.load_with(name, content, LoadOptions::default())
    }

    pub fn load_with(&self, name: &str, content: impl AsRef<[u8]>, options: LoadOptions) -> Result<Loaded, String> {
        import::load(&self.write(name, content), options).map_err(|error| error.to_string())
    }
}

/// The scene of a load that had nothing to say.
#[track_caller]
pub fn clean(outcome: Result<Loaded, String>) -> Scene {
    let loaded = outcome.unwrap();
    assert_eq!(loaded.warnings, [""; 0]);
    loaded.scene
}

#[track_caller]
pub fn assert_refused(outcome: Result<Loaded, String>, expected: &str) {
    let message = outcome.err().unwrap_or_else(|| panic!("it loaded, and should have said: {expected}"));
    assert!(message.contains(expected), "`{message}` lacks `{expected}`");
}

/// There is one warning for each text, in order.
#[track_caller]
pub fn assert_warned(loaded: &Loaded, expected: &[&str]) {
    let matches = loaded.warnings.iter().zip(expected).all(|(warning, text)| warning.contains(text));
    assert!(matches && loaded.warnings.len() == expected.len(), "{:#?} are not {expected:?}", loaded.warnings);
}

#[track_caller]
pub fn assert_close(actual: Vec3, expected: impl Into<Vec3>) {
    let expected = expected.into();
    assert!(actual.abs_diff_eq(expected, 1e-4), "{actual} is not {expected}");
}

/// A glTF file in the making.
#[derive(Clone)]
pub struct Gltf {
    pub json: Value,
    pub bytes: Vec<u8>,
}

impl Gltf {
    /// One node with one triangle, whose positions are the first accessor.
    pub fn triangle() -> Self {
        let json = json!({
            "asset": { "version": "2.0" },
            "nodes": [{ "mesh": 0 }],
            "meshes": [{ "primitives": [{ "attributes": { "POSITION": 0 }, "material": 0 }] }],
            "materials": [{}],
            "accessors": [],
            "bufferViews": [],
        });
        let mut gltf = Self { json, bytes: Vec::new() };
        gltf.floats("VEC3", &TRIANGLE);
        gltf
    }

    /// The triangle, with an image as its base colour.
    pub fn textured(uri: &str) -> Self {
        Self::triangle()
            .with("/materials/0/pbrMetallicRoughness/baseColorTexture/index", 0)
            .with("/textures", json!([{ "source": 0 }]))
            .with("/images", json!([{ "uri": uri }]))
    }

    /// Sets a value, making the objects that lead to it.
    pub fn with(mut self, pointer: &str, value: impl Into<Value>) -> Self {
        self.set(pointer, value);
        self
    }

    pub fn set(&mut self, pointer: &str, value: impl Into<Value>) {
        let slot = pointer.split('/').skip(1).fold(&mut self.json, |slot, key| match key.parse::<usize>() {
            Ok(index) => &mut slot[index],
            Err(_) => &mut slot[key],
        });
        *slot = value.into();
    }

    pub fn set_in_primitive(&mut self, pointer: &str, value: impl Into<Value>) {
        self.set(&format!("/meshes/0/primitives/0/{pointer}"), value);
    }

    pub fn push(&mut self, list: &str, item: Value) -> usize {
        let mut items = self.json[list].as_array().cloned().unwrap_or_default();
        items.push(item);
        let index = items.len() - 1;
        self.json[list] = items.into();
        index
    }

    pub fn view(&mut self, bytes: &[u8]) -> usize {
        let view = json!({ "buffer": 0, "byteOffset": self.bytes.len(), "byteLength": bytes.len() });
        self.bytes.extend(bytes);
        self.bytes.resize(self.bytes.len().next_multiple_of(4), 0);
        self.push("bufferViews", view)
    }

    pub fn accessor<T: bytemuck::Pod>(&mut self, kind: &str, component_type: u32, components: &[T]) -> usize {
        let width = match kind {
            "SCALAR" => 1,
            "MAT4" => 16,
            vector => vector[3..].parse().unwrap(),
        };
        let (view, count) = (self.view(bytemuck::cast_slice(components)), components.len() / width);
        self.push(
            "accessors",
            json!({ "bufferView": view, "componentType": component_type, "count": count, "type": kind }),
        )
    }

    pub fn floats(&mut self, kind: &str, components: &[f32]) -> usize {
        self.accessor(kind, 5126, components)
    }

    pub fn attribute(&mut self, name: &str, kind: &str, components: &[f32]) {
        let accessor = self.floats(kind, components);
        self.set_in_primitive(&format!("attributes/{name}"), accessor);
    }

    /// Adds a clip of one channel, with keys at 0 and 2 seconds. Nodes' own properties are named as in core glTF.
    pub fn clip(&mut self, pointer: &str, interpolation: &str, kind: &str, values: &[f32]) {
        let (input, output) = (self.floats("SCALAR", &[0.0, 2.0]), self.floats(kind, values));
        let target = match pointer.split('/').collect::<Vec<_>>()[..] {
            ["", "nodes", node, path] => json!({ "node": node.parse::<u32>().unwrap(), "path": path }),
            _ => json!({ "path": "pointer", "extensions": { "KHR_animation_pointer": { "pointer": pointer } } }),
        };
        let samplers = json!([{ "input": input, "output": output, "interpolation": interpolation }]);
        self.push("animations", json!({ "samplers": samplers, "channels": [{ "sampler": 0, "target": target }] }));
    }

    pub fn text(&self) -> String {
        let uri = format!("data:application/octet-stream;base64,{}", BASE64_STANDARD.encode(&self.bytes));
        serde_json::to_string_pretty(&self.with_buffer(json!({ "uri": uri }))).unwrap()
    }

    pub fn glb(&self) -> Vec<u8> {
        let mut json = self.with_buffer(json!({})).to_string().into_bytes();
        json.resize(json.len().next_multiple_of(4), b' ');
        let [version, total, json_length, length] =
            [2, 28 + json.len() + self.bytes.len(), json.len(), self.bytes.len()]
                .map(|word| (word as u32).to_le_bytes());
        [b"glTF", &version[..], &total, &json_length, b"JSON", &json, &length, b"BIN\0", &self.bytes].concat()
    }

    fn with_buffer(&self, buffer: Value) -> Value {
        let mut json = self.json.clone();
        if json["buffers"].is_null() {
            json["buffers"] = json!([buffer]);
        }
        json
    }

    pub fn load(&self) -> Result<Loaded, String> {
        Folder::new().load("model.glb", self.glb())
    }

    #[track_caller]
    pub fn scene(&self) -> Scene {
        clean(self.load())
    }

    #[track_caller]
    pub fn at(&self, seconds: f64) -> Scene {
        posed(self.scene(), seconds)
    }
}

#[track_caller]
pub fn posed(scene: Scene, seconds: f64) -> Scene {
    let posed = LiveScene::new(scene, seconds).unwrap().scene().clone();
    posed.validate().unwrap();
    posed
}

pub fn mesh_of(scene: &Scene, object: usize) -> &Mesh {
    &scene.meshes()[scene.objects[object].mesh.index()]
}

pub fn material_of(scene: &Scene, object: usize) -> Material {
    scene.materials()[scene.objects[object].material.index()]
}

pub fn image_of(scene: &Scene, texture: Option<Texture>) -> &Image {
    &scene.images()[texture.expect("there should be a texture").image.index()]
}

/// Where an object's corners are in the world, in the order drawn.
pub fn corners(scene: &Scene, object: usize) -> Vec<Vec3> {
    let (mesh, world_from_mesh) = (mesh_of(scene, object), scene.objects[object].world_from_mesh);
    mesh.indices()
        .iter()
        .map(|&index| world_from_mesh.transform_point3(mesh.vertices()[index as usize].position))
        .collect()
}

pub fn encoded(image: impl Into<image::DynamicImage>, format: image::ImageFormat) -> Vec<u8> {
    let mut bytes = std::io::Cursor::new(Vec::new());
    image.into().write_to(&mut bytes, format).unwrap();
    bytes.into_inner()
}

/// One row of pixels.
pub fn png(pixels: &[[u8; 4]]) -> Vec<u8> {
    let image = image::RgbaImage::from_raw(pixels.len() as u32, 1, pixels.concat()).unwrap();
    encoded(image, image::ImageFormat::Png)
}

use froxel::capture;
use froxel::glam::{UVec2, Vec2, Vec3, Vec4};
use froxel::gpu::Gpu;
use froxel::import::{self, ImportError, Loaded};
use froxel::render::Renderer;
use froxel::scene::{Image, Scene, Settings, Value};
use std::path::{Path, PathBuf};
use std::sync::{LazyLock, Mutex, MutexGuard, PoisonError};

/// Looks straight down on 8 by 8 metres, with +X to the right and +Z toward the bottom.
pub const FROM_ABOVE: &str =
    "camera = { position = [0, 20, 0], look_at = [0, 0, 0], up = [0, 0, -1], ortho_height = 8, near = 1, far = 40 }\n";
pub const FLOOR: &str =
    "[[object]]\nshape = 'plane'\nscale = [10, 1, 10]\nmaterial = { base_color = [0.5, 0.5, 0.5], roughness = 1 }\n";
pub const SQUARE: UVec2 = UVec2::splat(128);

/// Two renderers serve all tests in turn, because compiling pipelines is most of a small frame's cost. A driver compiles on
/// one thread, so with a single renderer the other cores would mostly wait.
pub fn renderer_of(scene: Scene) -> MutexGuard<'static, Renderer> {
    fn open() -> Mutex<Renderer> {
        let gpu = Gpu::new(None).expect("these tests need an adapter; scripts/test installs a software one");
        Mutex::new(Renderer::new(&gpu, Scene::default()).unwrap())
    }
    static SHARED: [LazyLock<Mutex<Renderer>>; 2] = [LazyLock::new(open), LazyLock::new(open)];
    let mut renderer =
        SHARED[0].try_lock().unwrap_or_else(|_| SHARED[1].lock().unwrap_or_else(PoisonError::into_inner));
    renderer.set_time(0.0);
    renderer.set_camera(None);
    renderer.omit_list_entry(None);
    renderer.set_scene(scene).unwrap();
    renderer
}

/// A scratch folder.
pub struct Folder(tempfile::TempDir);

impl Folder {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    pub fn path(&self) -> &Path {
        self.0.path()
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) -> PathBuf {
        let path = self.path().join(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(&path, content).unwrap();
        path
    }

    pub fn write_png(&self, name: &str, image: &Image) {
        capture::save_png(&self.path().join(name), image).unwrap();
    }

    pub fn load(&self, name: &str, content: impl AsRef<[u8]>) -> Result<Loaded, ImportError> {
        import::load(&self.write(name, content), Default::default())
    }

    /// A scene from the text of a scene file, less its `version`.
    pub fn scene(&self, text: &str) -> Scene {
        let loaded = self.load("scene.toml", format!("version = 1\n{text}")).unwrap_or_else(|error| panic!("{error}"));
        assert_eq!(loaded.warnings, [""; 0]);
        loaded.scene
    }
}

pub fn scene(text: &str) -> Scene {
    Folder::new().scene(text)
}

pub fn image_of(width: u32, height: u32, pixel: impl Fn(u32, u32) -> [u8; 4]) -> Image {
    Image::new(UVec2::new(width, height), (0..width * height).map(|i| pixel(i % width, i / width)).collect()).unwrap()
}

/// Applies assignments such as `"prepass=false msaa=4"`.
pub fn with(mut settings: Settings, assignments: &str) -> Settings {
    for (key, value) in assignments.split_whitespace().map(|assignment| assignment.split_once('=').unwrap()) {
        settings.set(key, &Value::parse(value)).unwrap();
    }
    settings
}

/// A scene from the text of a scene file and assignments such as `"prepass=false msaa=4"`.
pub fn scene_with(text: &str, assignments: &str) -> Scene {
    let mut scene = scene(text);
    scene.settings = with(scene.settings, assignments);
    scene
}

/// A frame under other settings, which are then taken back. Its probes are captured under those settings too, so that
/// a brute-force reference owes nothing to the cluster lists.
pub fn picture_with(renderer: &mut Renderer, size: UVec2, assignments: &str) -> Image {
    let settings = renderer.settings();
    renderer.set_settings(with(settings, assignments)).unwrap();
    renderer.recapture_probes();
    let picture = capture::frame(renderer, size).unwrap();
    renderer.set_settings(settings).unwrap();
    picture
}

/// Within one step at every pixel. If not, both pictures and their difference are saved.
#[track_caller]
pub fn assert_same(name: &str, expected: &Image, actual: &Image) {
    assert_within(name, expected, actual, 1.0, 0);
}

#[track_caller]
pub fn assert_within(name: &str, expected: &Image, actual: &Image, tolerance: f32, pixels_over: usize) {
    let difference = capture::compare(expected, actual, tolerance).expect("the sizes differ");
    if difference.pixels_over > pixels_over {
        let stem = Path::new(env!("CARGO_TARGET_TMPDIR")).join(name.replace(|c: char| !c.is_alphanumeric(), "-"));
        for (ending, image) in [("expected.png", expected), ("actual.png", actual), ("diff.png", &difference.picture)] {
            capture::save_png(&stem.with_extension(ending), image).unwrap();
        }
        let (over, largest, place) = (difference.pixels_over, difference.largest, difference.largest_at);
        panic!("{name}: {over} pixels differ, by up to {largest} at {place}; see {}.*.png", stem.display());
    }
}

/// Guards against two pictures that are equal because both are blank.
#[track_caller]
pub fn assert_not_blank(picture: &Image) {
    let shades: std::collections::HashSet<_> =
        picture.pixels().iter().map(|pixel| pixel.map(|channel| channel / 8)).collect();
    assert!(shades.len() >= 8.min(picture.pixels().len()), "the picture has only {} shades", shades.len());
}

pub struct Radiance {
    pub size: UVec2,
    pub texels: Vec<Vec4>,
}

impl Radiance {
    pub fn of(scene: Scene, size: UVec2) -> Self {
        Self::from_frame(&mut renderer_of(scene), size)
    }

    pub fn from_frame(renderer: &mut Renderer, size: UVec2) -> Self {
        capture::frame(renderer, size).unwrap();
        let (size, texels) = renderer.read_radiance().unwrap();
        assert!(texels.iter().all(|texel| texel.is_finite() && texel.min_element() >= 0.0));
        Self { size, texels }
    }

    /// One more frame, with no settling.
    pub fn of_next_frame(renderer: &mut Renderer, size: UVec2) -> Self {
        renderer.render(capture::Offscreen::new(renderer.gpu(), size).unwrap().texture()).unwrap();
        let (size, texels) = renderer.read_radiance().unwrap();
        Self { size, texels }
    }

    pub fn at(&self, x: u32, y: u32) -> Vec3 {
        self.texels[(y * self.size.x + x) as usize].truncate()
    }

    pub fn middle(&self) -> Vec3 {
        self.at(self.size.x / 2, self.size.y / 2)
    }

    /// With [`FROM_ABOVE`]: the radiance over a place on the floor.
    pub fn over(&self, x: f32, z: f32) -> Vec3 {
        let pixel = ((Vec2::new(x, z) / 8.0 + 0.5) * self.size.as_vec2()).as_uvec2();
        self.at(pixel.x, pixel.y)
    }

    /// With [`FROM_ABOVE`]: each pixel's place on the floor, and its radiance.
    pub fn on_floor(&self) -> impl Iterator<Item = (Vec3, Vec3)> {
        (0..).zip(&self.texels).map(|(i, texel): (u32, _)| {
            let place =
                8.0 * ((UVec2::new(i % self.size.x, i / self.size.x).as_vec2() + 0.5) / self.size.as_vec2() - 0.5);
            (Vec3::new(place.x, 0.0, place.y), texel.truncate())
        })
    }
}

/// Within a share of the expected value's brightest channel, or next to nothing.
#[track_caller]
pub fn assert_near(actual: Vec3, expected: impl Into<Vec3>, share: f32) {
    let expected = expected.into();
    assert!(
        actual.abs_diff_eq(expected, share * expected.max_element() + 1e-4),
        "{actual} is not within {share} of {expected}"
    );
}

/// The path tracer's picture of a scene, with any other settings.
pub fn path_traced(mut scene: Scene, size: UVec2, assignments: &str) -> Radiance {
    scene.settings = with(scene.settings, &format!("view=path-traced {assignments}"));
    Radiance::of(scene, size)
}

impl Radiance {
    pub fn mean(&self) -> Vec3 {
        self.texels.iter().map(|texel| texel.truncate()).sum::<Vec3>() / self.texels.len() as f32
    }

    /// A smaller picture, each of whose pixels is the mean of a square of these. The size must be a multiple of its side.
    pub fn averaged(&self, side: u32) -> Self {
        let size = self.size / side;
        let mut texels = vec![Vec4::ZERO; size.element_product() as usize];
        for (index, texel) in (0..).zip(&self.texels) {
            let block = UVec2::new(index % self.size.x, index / self.size.x) / side;
            texels[(block.y * size.x + block.x) as usize] += texel / (side * side) as f32;
        }
        Self { size, texels }
    }

    /// The sum of all differences, as a share of the expected picture's light.
    pub fn error_against(&self, expected: &Self) -> f32 {
        let gap = |(own, expected): (&Vec4, &Vec4)| (own - expected).truncate().abs().element_sum();
        let mean_gap = self.texels.iter().zip(&expected.texels).map(gap).sum::<f32>() / self.texels.len() as f32;
        mean_gap / expected.mean().element_sum()
    }
}

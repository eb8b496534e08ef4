use super::SettingError;

/// Why a scene cannot be drawn.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum SceneError {
    /// One item has a value that makes no sense.
    #[error("{kind} {index}: {problem}")]
    Item {
        /// What the item is, such as `light`.
        kind: &'static str,
        /// Its position among those of its kind.
        index: usize,
        /// What is wrong with it.
        problem: &'static str,
    },
    /// The camera gives no picture.
    #[error("camera: {0}")]
    Camera(&'static str),
    /// The environment's radiance is negative or not finite.
    #[error("environment: {0}")]
    Environment(&'static str),
    /// The terrain has a value that makes no sense.
    #[error("terrain: {0}")]
    Terrain(&'static str),
    /// A limit is exceeded.
    #[error("the scene has {count} {kind}, and the limit is {limit}")]
    TooMany {
        /// What there are too many of.
        kind: &'static str,
        /// How many there are.
        count: usize,
        /// How many there may be.
        limit: u32,
    },
    /// A triangle names a vertex that does not exist.
    #[error("a triangle uses vertex {index}, but there are only {vertex_count}")]
    VertexIndex {
        /// The vertex named.
        index: u32,
        /// How many there are.
        vertex_count: usize,
    },
    /// An image is empty, or its pixels do not match its size.
    #[error("an image needs exactly width times height pixels, and at least one")]
    ImageSize,
    /// A light's profile has angles or values that make no sense.
    #[error("light profile: {0}")]
    Profile(&'static str),
    /// A setting is out of range.
    #[error(transparent)]
    Setting(#[from] SettingError),
}

//! The settings whose value is one of a few words.

use super::value::{Domain, Field, Value};
use crate::spatial::{BvhBuilder, KdAxis, KdSplit, RTreeLoading, Straddlers};

/// Gives each variant of an enum its word, in the order of the variants.
macro_rules! words {
    ($($name:ident { $($variant:ident = $word:literal),* $(,)? })*) => {$(
        impl $name {
            /// In the order of the variants.
            pub(crate) const WORDS: &[&str] = &[$($word),*];
            pub(super) const DOMAIN: Domain = Domain::Words(Self::WORDS);
        }

        impl Field for $name {
            fn to_value(&self) -> Value {
                Value::Word(match self { $(Self::$variant => $word),* }.into())
            }
            fn from_value(value: &Value) -> Option<Self> {
                let Value::Word(word) = value else { return None };
                [$(($word, Self::$variant)),*].into_iter().find(|(known, _)| known.eq_ignore_ascii_case(word)).map(|x| x.1)
            }
        }
    )*};
}

macro_rules! choices {
    ($($(#[$doc:meta])* $name:ident { $($(#[$variant_doc:meta])* $variant:ident = $word:literal,)* })*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum $name { $($(#[$variant_doc])* $variant,)* }

        words! { $name { $($variant = $word),* } }
    )*};
}

words! {
    BvhBuilder {
        Sah = "sah",
        Median = "median",
        Lbvh = "lbvh",
        Hlbvh = "hlbvh",
        Ploc = "ploc",
        Incremental = "incremental",
        SpatialSplits = "sbvh",
    }
    Straddlers { Kept = "kept", Repeated = "repeated" }
    KdAxis { RoundRobin = "round-robin", Longest = "longest", Variance = "variance" }
    RTreeLoading { Bulk = "bulk", Insertion = "insertion" }
    KdSplit { Median = "median", Midpoint = "midpoint", Sah = "sah" }
}

choices! {
    /// How a light's shadow is found.
    ShadowMethod {
        /// From pictures of depth, drawn from the light.
        Maps = "maps",
        /// By rays through the scene's BVH.
        Traced = "traced",
    }

    /// Where the light comes from that reaches a surface by way of others.
    Indirect {
        /// From probes and the environment alone.
        Off = "off",
        /// From cones that read the light which voxels hold.
        Voxels = "voxels",
    }

    /// Which lights, decals and probes a pixel visits.
    Lighting {
        /// Those listed for its cluster.
        Clustered = "clustered",
        /// All of them: the reference.
        BruteForce = "brute-force",
    }

    /// How objects outside the view are found.
    Culling {
        /// An octree.
        Octree = "octree",
        /// Everything is drawn.
        None = "none",
        /// A SIMD test of every object.
        Flat = "flat",
        /// A bounding volume hierarchy.
        Bvh = "bvh",
        /// A quadtree across X and Z.
        Quadtree = "quadtree",
        /// A hashed uniform grid.
        Grid = "grid",
        /// A kd-tree.
        KdTree = "kdtree",
        /// A compute shader tests every opaque object. Shadows and see-through objects stay with the CPU.
        Gpu = "gpu",
        /// An R*-tree.
        RTree = "rtree",
        /// A hierarchy of bounding spheres.
        SphereTree = "spheretree",
        /// A hierarchical hash grid.
        HierarchicalGrid = "hgrid",
    }

    /// How the nodes of the culling BVH are stored.
    BvhForm {
        /// Two children to a node; refitted, and built again when it has worn.
        Binary = "binary",
        /// Eight children to a node, tested at once.
        Wide = "wide",
        /// Fat boxes, whose items are inserted again when they leave them.
        Dynamic = "dynamic",
    }

    /// How the nodes of the octree are stored.
    OctreeForm {
        /// Each knows its children, and items move one by one.
        Pointers = "pointers",
        /// In Morton order, and built again when anything moves.
        Linear = "linear",
    }

    /// How the nodes of the quadtree are stored.
    QuadtreeForm {
        /// Each knows its children, and items move one by one.
        Pointers = "pointers",
        /// In Morton order, and built again when anything moves.
        Linear = "linear",
        /// Each holds one item, and divides its cell there.
        Point = "point",
    }

    /// Where scattered objects go.
    ScatterLayout {
        /// Evenly through a box.
        Uniform = "uniform",
        /// On the surface of a ball.
        Shell = "shell",
        /// In a few dense clouds.
        Clumps = "clumps",
    }

    /// The colours of scattered lights.
    ScatterPalette {
        /// Every hue.
        Rainbow = "rainbow",
        /// From candles to filament lamps.
        Warm = "warm",
        /// From daylight to deep blue.
        Cool = "cool",
        /// No colour.
        White = "white",
        /// Magenta and cyan.
        Neon = "neon",
    }

    /// Which of a tree node's boxes is drawn.
    NodeBounds {
        /// Its cell, or the box around its items.
        Tight = "tight",
        /// The box that its items may move in.
        Loose = "loose",
        /// The two together.
        Both = "both",
    }

    /// The shape of the query tool.
    QueryShape {
        /// The tool is off.
        None = "none",
        /// A point.
        Point = "point",
        /// A cube.
        Box = "box",
        /// A ball.
        Sphere = "sphere",
        /// A segment with a radius.
        Capsule = "capsule",
        /// A segment.
        Ray = "ray",
        /// The pyramid that a camera sees.
        Frustum = "frustum",
    }

    /// What the query tool looks for.
    QueryFind {
        /// Every item that the shape touches.
        Overlaps = "overlaps",
        /// The items closest to its position.
        Nearest = "nearest",
        /// Every two items that are close to each other.
        Pairs = "pairs",
        /// The first item on the way from its position to its end.
        ClosestHit = "closest-hit",
        /// Any item on that way.
        AnyHit = "any-hit",
    }

    /// Whose boxes the query tool searches.
    QueryItems {
        /// The objects'.
        Objects = "objects",
        /// Those of the lights' volumes.
        Lights = "lights",
    }

    /// What the query tool steps through.
    QueryPlay {
        /// The query.
        Traversal = "traversal",
        /// The building of the tree.
        Build = "build",
    }

    /// How two frames are shown together.
    CompareMode {
        /// There is only one.
        Off = "off",
        /// One on each side of a line.
        Split = "split",
        /// Their difference.
        Difference = "difference",
        /// The middle of each, next to one another.
        Beside = "beside",
    }

    /// A panel of the overlay.
    Panel {
        /// A control for every setting.
        Settings = "settings",
        /// The scene editor.
        Edit = "edit",
        /// The query tool.
        Query = "query",
        /// The pixel inspector.
        Pixel = "pixel",
        /// Two frames together.
        Compare = "compare",
        /// Where the time goes.
        Timings = "timings",
        /// No panel is open.
        None = "none",
        /// The scenes, and the few settings that matter most.
        Start = "start",
        /// What each light costs, and what it gives.
        Cost = "cost",
        /// Guided lessons.
        Learn = "learn",
    }

    /// How rooms out of sight are found.
    Rooms {
        /// The view is clipped through the portals between cells.
        Portals = "portals",
        /// A table says which cells may be seen from the eye's cell.
        Pvs = "pvs",
        /// Walls hide nothing until the depth test.
        Off = "off",
    }

    /// How the level's BSP tree chooses each splitting plane.
    RoomSplitter {
        /// Weighs even halves against few cut polygons.
        Balanced = "balanced",
        /// The plane that cuts the fewest polygons.
        FewestSplits = "fewest-splits",
        /// The plane of the largest polygon.
        Largest = "largest",
        /// Any polygon's plane.
        Random = "random",
        /// Planes that face along an axis go first.
        AxisAligned = "axis-aligned",
    }

    /// Which processor builds the cluster lists.
    ListBuilder {
        /// The CPU rasterizes the volumes.
        Cpu = "cpu",
        /// Compute shaders build a tree over the volumes, and walk it for each cluster.
        Gpu = "gpu",
    }

    /// Where the cluster builder gets its candidates.
    ClusterSource {
        /// From bounding volume hierarchies.
        Bvh = "bvh",
        /// It tests every volume.
        Flat = "flat",
    }

    /// How a volume is turned into clusters.
    ClusterMethod {
        /// Its outline is rasterized in each slice.
        Tight = "tight",
        /// One screen rectangle serves every slice within its depth bounds.
        Plain = "plain",
    }

    /// A preset for the settings that trade speed for looks.
    Quality {
        /// Every setting has its default.
        Basic = "basic",
        /// For integrated graphics.
        Medium = "medium",
        /// For a graphics card.
        High = "high",
    }

    /// How radiance is mapped to the display.
    Tonemap {
        /// Khronos PBR Neutral: keeps base colours as they are.
        Neutral = "neutral",
        /// AgX: bright colours fade to white.
        Agx = "agx",
        /// A fit of the ACES film look.
        Aces = "aces",
        /// Clips at white.
        None = "none",
    }

    /// What the picture shows.
    ViewMode {
        /// The shaded scene.
        Lit = "lit",
        /// Distance along the view axis, on the scale of the slices.
        Depth = "depth",
        /// World-space shading normals.
        Normals = "normals",
        /// A colour for each depth slice.
        Slices = "slices",
        /// Lights visited at each pixel.
        Lights = "lights",
        /// Decals visited at each pixel.
        Decals = "decals",
        /// Probes visited at each pixel.
        Probes = "probes",
        /// Surfaces drawn at each pixel, hidden or not.
        Overdraw = "overdraw",
        /// BVH nodes visited by a ray through each pixel.
        Traversal = "traversal",
        /// The true picture, by path tracing.
        PathTraced = "path-traced",
        /// Ambient occlusion, whether `ao` is on or not.
        Ao = "ao",
        /// All the light that comes from no lamp directly.
        Indirect = "indirect",
        /// The light that the voxels hold for each surface, whether `indirect` is on or not.
        Voxels = "voxels",
        /// Steps taken through smoke at each pixel.
        SmokeSteps = "smoke-steps",
        /// The base colour, after decals.
        Albedo = "albedo",
        /// The roughness that shading uses, from black for a mirror to white.
        Roughness = "roughness",
        /// A colour for each of the terrain's levels of detail.
        TerrainLod = "terrain-lod",
    }
}

impl ViewMode {
    /// Whether the picture is light, which is exposed and tone-mapped.
    #[cfg(feature = "render")]
    pub(crate) fn is_radiance(self) -> bool {
        matches!(self, Self::Lit | Self::PathTraced | Self::Indirect | Self::Voxels)
    }

    /// Whether the forward pass lights the surfaces.
    pub(crate) fn is_shaded(self) -> bool {
        matches!(self, Self::Lit | Self::Indirect)
    }

    /// Whether the picture is a count, shown through the heat palette.
    pub(crate) fn is_heat_map(self) -> bool {
        matches!(self, Self::Lights | Self::Decals | Self::Probes | Self::Overdraw | Self::Traversal | Self::SmokeSteps)
    }
}

impl Culling {
    /// The values that name a structure which the CPU can query: all but `gpu`.
    pub(super) const ON_CPU: Domain =
        Domain::Words(&["octree", "none", "flat", "bvh", "quadtree", "grid", "kdtree", "rtree", "spheretree", "hgrid"]);
}

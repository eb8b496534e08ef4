//! The settings whose value is one of a few words.

use super::value::{Domain, Field, Value};

macro_rules! choices {
    ($($(#[$doc:meta])* $name:ident { $($(#[$variant_doc:meta])* $variant:ident = $word:literal,)* })*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum $name { $($(#[$variant_doc])* $variant,)* }

        impl $name {
            /// In the order of the variants.
            pub(crate) const WORDS: &[&str] = &[$($word),*];
            pub(super) const DOMAIN: Domain = Domain::Words(Self::WORDS);
        }

        impl Field for $name {
            fn to_value(&self) -> Value {
                Value::Word(Self::WORDS[*self as usize].into())
            }
            fn from_value(value: &Value) -> Option<Self> {
                let Value::Word(word) = value else { return None };
                [$(Self::$variant),*].into_iter().find(|&choice| Self::WORDS[choice as usize].eq_ignore_ascii_case(word))
            }
        }
    )*};
}

choices! {
    /// Which lights, decals and probes a pixel visits.
    Lighting {
        /// Those listed for its cluster.
        Clustered = "clustered",
        /// All of them: the reference.
        BruteForce = "brute-force",
    }

    /// How objects outside the view are found.
    Culling {
        /// A loose octree.
        Octree = "octree",
        /// Everything is drawn.
        None = "none",
        /// A SIMD test of every object.
        Flat = "flat",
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
    }
}

impl ViewMode {
    /// Whether the picture is a count, shown through the heat palette.
    pub(crate) fn is_heat_map(self) -> bool {
        matches!(self, Self::Lights | Self::Decals | Self::Probes | Self::Overdraw)
    }
}

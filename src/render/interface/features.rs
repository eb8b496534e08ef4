//! The parts of the forward shader that a pipeline can do without.

use glam::UVec2;

bitflags::bitflags! {
    /// Shaders test these with `has(feature::NAME)`.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct Features: u64 {
        // What a material asks for. The first five are in the order of the core texture slots.
        const BASE_COLOR_TEXTURE = 1 << 0;
        const METALLIC_ROUGHNESS_TEXTURE = 1 << 1;
        const NORMAL_TEXTURE = 1 << 2;
        const OCCLUSION_TEXTURE = 1 << 3;
        const EMISSIVE_TEXTURE = 1 << 4;
        const UV_TRANSFORMS = 1 << 5;
        const EXTENSION_TEXTURES = 1 << 6;
        const UNLIT = 1 << 7;
        const SPECULAR = 1 << 8;
        const CLEARCOAT = 1 << 9;
        const SHEEN = 1 << 10;
        const ANISOTROPY = 1 << 11;
        const TRANSMISSION = 1 << 12;
        /// A texture of directions lies otherwise than the mesh's tangents.
        const TURNED_TANGENTS = 1 << 13;
        const DISPERSION = 1 << 14;
        const IRIDESCENCE = 1 << 15;
        /// The surface is painted by its height and its slope.
        const TERRAIN = 1 << 16;

        // What a view asks for, in the second word.
        const BRUTE_FORCE = 1 << 32;
        const REFINED = 1 << 33;
        const DECALS = 1 << 34;
        const DECAL_TEXTURES = 1 << 35;
        const PROBES = 1 << 36;
        const AMBIENT = 1 << 37;
        const ENVIRONMENT_MAP = 1 << 38;
        const DIRECTIONAL = 1 << 39;
        /// Some directional light has shadow maps.
        const CASCADES = 1 << 40;
        const PROJECTORS = 1 << 41;
        const FOG = 1 << 42;
        const MSAA = 1 << 43;
        const SPECULAR_AA = 1 << 44;
        const DEBUG_VIEW = 1 << 45;
        /// Some light is a sphere, a rectangle or a disc in the sky.
        const LIGHT_SHAPES = 1 << 46;
        const LIGHT_PROFILES = 1 << 47;

        /// The lights' shadows come from rays. At least one of the next two says from which.
        const TRACED_SHADOWS = 1 << 48;
        /// From those that the `trace_shadows` pass has cast for the pixel.
        const PIXEL_SHADOWS = 1 << 49;
        /// From a ray that the shader casts itself, where that pass has none.
        const INLINE_RAYS = 1 << 50;
        /// Some material has an alpha mask that rays must test.
        const RAY_MASKS = 1 << 51;
        /// Traced shadows are gathered over frames.
        const SHADOW_NOISE = 1 << 52;

        const SMOKE = 1 << 53;
        const AO = 1 << 54;
        const SSR = 1 << 55;
        /// Diffuse light comes from the cones.
        const INDIRECT = 1 << 56;
        const CONE_REFLECTIONS = 1 << 57;
        /// For `view = indirect`.
        const ONLY_INDIRECT = 1 << 58;
        /// Rays can meet a terrain.
        const RAY_TERRAIN = 1 << 59;
        /// A directional light's cascades fade into each other.
        const CASCADE_BLEND = 1 << 60;
        /// Some light that is not directional has a shadow map.
        const LOCAL_SHADOW_MAPS = 1 << 61;

        /// The pipeline serves every case, and the camera's uniform says at run time what is on.
        const UNSPECIALIZED = 1 << 63;

        const CORE_TEXTURES = (1 << 5) - 1;
        const SHADOW_MAPS = Self::CASCADES.bits() | Self::LOCAL_SHADOW_MAPS.bits();
        /// All that decides which lights reach a point, and with what.
        const LIGHTS = Self::BRUTE_FORCE.bits()
            | Self::SHADOW_MAPS.bits()
            | Self::PROJECTORS.bits()
            | Self::LIGHT_SHAPES.bits()
            | Self::LIGHT_PROFILES.bits()
            | Self::TRACED_SHADOWS.bits()
            | Self::INLINE_RAYS.bits()
            | Self::RAY_MASKS.bits()
            | Self::RAY_TERRAIN.bits()
            | Self::CASCADE_BLEND.bits();
        const TRACING = Self::TRACED_SHADOWS.bits()
            | Self::PIXEL_SHADOWS.bits()
            | Self::INLINE_RAYS.bits()
            | Self::RAY_MASKS.bits()
            | Self::RAY_TERRAIN.bits()
            | Self::SHADOW_NOISE.bits();
        /// The effects that start from the shape of each pixel's opaque surface.
        const SCREEN_LIGHT = Self::AO.bits() | Self::SSR.bits() | Self::INDIRECT.bits() | Self::CONE_REFLECTIONS.bits();
        /// Even a pipeline that is not specialised fixes these. They differ from pass to pass, or would not leave it enough
        /// registers.
        const ALWAYS_FIXED = Self::TRACING.bits() | Self::LIGHT_SHAPES.bits() | Self::SMOKE.bits() | Self::SCREEN_LIGHT.bits();
        /// The KHR_materials extensions.
        const EXTENSIONS = Self::UNLIT.bits()
            | Self::SPECULAR.bits()
            | Self::CLEARCOAT.bits()
            | Self::SHEEN.bits()
            | Self::ANISOTROPY.bits()
            | Self::TRANSMISSION.bits()
            | Self::DISPERSION.bits()
            | Self::IRIDESCENCE.bits();
        /// All that a material can ask for. Each changes nothing for a material that did not ask for it.
        const MATERIAL = Self::CORE_TEXTURES.bits()
            | Self::UV_TRANSFORMS.bits()
            | Self::TURNED_TANGENTS.bits()
            | Self::TERRAIN.bits()
            | Self::EXTENSION_TEXTURES.bits()
            | Self::EXTENSIONS.bits();
    }
}

impl Features {
    /// For what the depth buffer does not hold, such as glass and fog. Any traced shadows are traced on the spot.
    pub fn without_pixel_shadows(self) -> Self {
        if self.contains(Self::TRACED_SHADOWS) { (self - Self::PIXEL_SHADOWS) | Self::INLINE_RAYS } else { self }
    }

    /// WGSL has no 64-bit integers, so shaders get the material's word and the view's as a vector.
    pub fn words(self) -> UVec2 {
        UVec2::new(self.bits() as u32, (self.bits() >> 32) as u32)
    }
}

use crate::scene::Value;
use clap::{Args, Parser, Subcommand};
use glam::UVec2;
use std::path::PathBuf;

/// A clustered forward renderer that shows what thousands of lights cost, and why. With no command, opens a window.
#[derive(Parser)]
#[command(name = "froxel", version, args_conflicts_with_subcommands = true)]
#[command(
    after_help = "Exit status: 0 done; 1 a comparison or a check failed; 2 bad input or usage; 3 no usable adapter or display."
)]
pub struct Arguments {
    #[command(subcommand)]
    pub command: Option<Command>,
    #[command(flatten)]
    pub common: Common,
}

#[derive(Subcommand)]
pub enum Command {
    /// Renders one settled frame with no window
    Capture {
        #[command(flatten)]
        common: Common,
        /// A .png (tone-mapped sRGB) or an .exr (linear radiance)
        #[arg(short, long, value_name = "FILE")]
        output: PathBuf,
        /// Writes this many frames, 1/60 s apart, as FILE-0000.png and so on
        #[arg(long, value_name = "N", value_parser = frame_count)]
        frames: Option<u32>,
        /// Draws the overlay too
        #[arg(long)]
        overlay: bool,
    },
    /// Times frames after a warm-up, and prints medians and 99th percentiles
    Bench {
        #[command(flatten)]
        common: Common,
        /// Frames to time, 1/60 s apart
        #[arg(long, value_name = "N", default_value = "60", value_parser = frame_count)]
        frames: u32,
        /// Times each spatial structure on the scene's own objects, lights and triangles instead, with no GPU
        #[arg(long)]
        structures: bool,
    },
    /// Builds the cluster lists and writes the last frame's as JSON
    Clusters {
        #[command(flatten)]
        common: Common,
        /// The lists file
        #[arg(short, long, value_name = "FILE.json")]
        output: PathBuf,
        /// Frames to build and time, 1/60 s apart
        #[arg(long, value_name = "N", default_value = "1", value_parser = frame_count)]
        frames: u32,
    },
    /// Ranks the lights by what they cost against what they give, worst first, and suggests shorter ranges
    Audit {
        #[command(flatten)]
        common: Common,
        /// Writes the scene with the suggested ranges
        #[arg(long, value_name = "FILE.toml")]
        fix: Option<PathBuf>,
    },
    /// Compares two images, or two folders of them, and exits with 1 if they differ
    Compare(CompareOptions),
    /// Checks that this adapter draws right, with no files, and exits with 1 if it does not
    Selftest(SelftestOptions),
    /// Lists the adapters, or what a scene holds and what of it is unsupported
    Info {
        #[command(flatten)]
        common: Common,
        /// Lists every setting with its default instead
        #[arg(long)]
        settings: bool,
    },
}

#[derive(Args)]
pub struct CompareOptions {
    /// An image, or a folder, which is searched to any depth
    pub a: PathBuf,
    /// Another
    pub b: PathBuf,
    /// Writes a PNG of the differences; for folders, a folder of them
    #[arg(long, value_name = "FILE")]
    pub diff: Option<PathBuf>,
    /// The most that any channel of a pixel may differ, in steps of 1/255
    #[arg(long, value_name = "STEPS", default_value = "1", value_parser = not_negative)]
    pub tolerance: f32,
    /// The share of each image's pixels that may be over the tolerance, such as 0.001 or 0.1%
    #[arg(long, value_name = "SHARE", default_value = "0", value_parser = share)]
    pub allow: f64,
    /// The most that each image's mean perceptual error may be, in CIELAB units [default: no limit]
    #[arg(long, value_name = "DELTA_E", value_parser = not_negative)]
    pub max_mean_error: Option<f32>,
    /// Writes each image's result as JSON
    #[arg(long, value_name = "FILE.json")]
    pub report: Option<PathBuf>,
}

#[derive(Args)]
pub struct SelftestOptions {
    /// Writes the adapter, its driver, its limits and the results as JSON, for a bug report
    #[arg(long, value_name = "FILE.json")]
    pub report: Option<PathBuf>,
    /// Uses the adapter whose name contains this [default: the fastest]
    #[arg(long, value_name = "NAME")]
    pub adapter: Option<String>,
    /// Runs only the checks whose name contains this
    #[arg(long, value_name = "NAME")]
    pub only: Option<String>,
}

#[derive(Args)]
pub struct Common {
    /// A scene file (.toml), a model (.gltf, .glb, .obj) or a built-in name [default: foundry]
    pub scene: Option<PathBuf>,
    /// The picture's size in pixels [default: 1920x1080, or 1280x720 for a window]
    #[arg(long, value_name = "WxH", value_parser = size)]
    pub size: Option<UVec2>,
    /// The moment to show or start from
    #[arg(long, value_name = "SECONDS", default_value = "0", allow_negative_numbers = true, value_parser = finite)]
    pub time: f64,
    /// Changes a setting; `froxel info --settings` lists them
    #[arg(long, value_name = "KEY=VALUE", value_parser = assignment)]
    pub set: Vec<(String, Value)>,
    /// A position and a point to look at, the name of a model's camera, or `inside`
    #[arg(long, value_name = "px,py,pz,tx,ty,tz|NAME", allow_hyphen_values = true)]
    pub camera: Option<String>,
    /// Makes the view orthographic, and this many metres tall
    #[arg(long, value_name = "METRES")]
    pub ortho_height: Option<f32>,
    /// Plays this one of a model's animations, by name or number
    #[arg(long, value_name = "NAME")]
    pub clip: Option<String>,
    /// Opens this one of a glTF file's scenes, by name or number
    #[arg(long = "scene", value_name = "NAME")]
    pub model_scene: Option<String>,
    /// Gives a glTF model this one of its material variants, by name or number
    #[arg(long, value_name = "NAME")]
    pub variant: Option<String>,
    /// Changes a setting for the second side of `compare.mode`
    #[arg(long, value_name = "KEY=VALUE", value_parser = assignment)]
    pub versus: Vec<(String, Value)>,
    /// Scatters this many moving lights
    #[arg(long, value_name = "N")]
    pub lights: Option<u32>,
    /// Scatters this many decals
    #[arg(long, value_name = "N")]
    pub decals: Option<u32>,
    /// Scatters this many reflection probes
    #[arg(long, value_name = "N")]
    pub probes: Option<u32>,
    /// Writes the timings and counts of `capture`, `bench` or `audit` as JSON
    #[arg(long, value_name = "FILE.json")]
    pub report: Option<PathBuf>,
    /// Treats a warning as an error
    #[arg(long)]
    pub strict: bool,
    /// Uses the adapter whose name contains this [default: the fastest]
    #[arg(long, value_name = "NAME")]
    pub adapter: Option<String>,
    /// Lets a model read files outside its own folder
    #[arg(long)]
    pub allow_outside_files: bool,
}

impl Common {
    pub fn headless_size(&self) -> UVec2 {
        self.size.unwrap_or(UVec2::new(1920, 1080))
    }

    /// The moment of a frame in a sequence.
    pub fn seconds_at(&self, frame: u32) -> f64 {
        self.time + f64::from(frame) / 60.0
    }

    /// `--set` and its short forms.
    pub fn assignments(&self) -> impl Iterator<Item = (String, Value)> {
        let short = [("scatter.lights", self.lights), ("scatter.decals", self.decals), ("scatter.probes", self.probes)];
        self.set
            .iter()
            .cloned()
            .chain(short.into_iter().filter_map(|(key, count)| Some((key.into(), Value::Number(count?.into())))))
    }
}

fn size(text: &str) -> Result<UVec2, String> {
    let side = |side: &str| side.trim().parse().ok().filter(|side| (1..=32_768).contains(side));
    let size =
        text.split_once(['x', 'X', '×']).and_then(|(width, height)| Some(UVec2::new(side(width)?, side(height)?)));
    size.ok_or_else(|| "write a width and a height, each from 1 to 32768, such as 1280x720".into())
}

fn finite(text: &str) -> Result<f64, String> {
    text.trim()
        .parse()
        .ok()
        .filter(|number: &f64| number.is_finite())
        .ok_or_else(|| "write a finite number, such as 2.5".into())
}

fn not_negative(text: &str) -> Result<f32, String> {
    finite(text)
        .ok()
        .filter(|&number| number >= 0.0)
        .map(|number| number as f32)
        .ok_or_else(|| "write a number that is at least 0".into())
}

fn share(text: &str) -> Result<f64, String> {
    // Dividing by 100 would round a second time, and could fail an image that is exactly at the limit.
    let number = match text.trim().strip_suffix('%') {
        Some(percent) => finite(&format!("{percent}e-2")),
        None => finite(text),
    };
    number
        .ok()
        .filter(|share| (0.0..=1.0).contains(share))
        .ok_or_else(|| "write a share from 0 to 1, such as 0.001, or a percentage, such as 0.1%".into())
}

fn frame_count(text: &str) -> Result<u32, String> {
    text.trim()
        .parse()
        .ok()
        .filter(|count| (1..=1_000_000).contains(count))
        .ok_or_else(|| "write a count from 1 to 1000000".into())
}

fn assignment(text: &str) -> Result<(String, Value), String> {
    let (key, value) = text.split_once('=').ok_or("write KEY=VALUE, such as lighting=brute-force")?;
    Ok((key.trim().to_lowercase(), Value::parse(value)))
}

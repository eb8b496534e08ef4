//! Frame time against light count: `cargo bench --bench scaling`. It prints a table, and redraws the manual's plot.

use froxel::capture::{self, Measurement, Offscreen};
use froxel::glam::UVec2;
use froxel::gpu::Gpu;
use froxel::render::Renderer;
use froxel::scene::Lighting;
use std::fmt::Write;

const SIZE: UVec2 = UVec2::new(640, 360);
const COUNTS: [u32; 7] = [16, 64, 256, 1024, 4096, 16_384, 65_536];
const METHODS: [(&str, &str, Lighting, bool); 3] = [
    ("refined", "#1b8a5a", Lighting::Clustered, true),
    ("clustered", "#2b6cb0", Lighting::Clustered, false),
    ("brute force", "#c53030", Lighting::BruteForce, false),
];
/// A method stops after its first frame that takes longer.
const PATIENCE_MS: f64 = 1500.0;

fn main() {
    let gpu = Gpu::new(None).unwrap();
    let (mut renderer, target) =
        (Renderer::new(&gpu, Default::default()).unwrap(), Offscreen::new(&gpu, SIZE).unwrap());
    let mut series: [Vec<f64>; 3] = Default::default();
    println!("| Lights | Refined ms | Clustered ms | Brute force ms |");
    for (row, count) in COUNTS.into_iter().enumerate() {
        renderer.set_scene(froxel::catalog::swarm(count)).unwrap();
        let mut first_picture = None;
        for (&(.., lighting, refine), times) in
            METHODS.iter().zip(&mut series).filter(|(_, times)| times.iter().all(|&ms| ms < PATIENCE_MS))
        {
            let (mut settings, mut measurement) = (renderer.settings(), Measurement::default());
            (settings.lighting, settings.cluster_refine) = (lighting, refine);
            renderer.set_settings(settings).unwrap();
            let picture = capture::frame(&mut renderer, SIZE).unwrap();
            assert_eq!(
                capture::compare(first_picture.get_or_insert(picture.clone()), &picture, 1.0).unwrap().pixels_over,
                0
            );
            (0..3).for_each(|_| measurement.render(&mut renderer, &target, 0.0).unwrap());
            times.push(measurement.frame_time().unwrap().median_ms);
        }
        println!(
            "| {count} | {} |",
            series.each_ref().map(|times| times.get(row).map_or(String::new(), |ms| format!("{ms:.1}"))).join(" | ")
        );
    }
    let adapter = gpu.info().name.replace('&', "&amp;").replace('<', "&lt;");
    std::fs::write(concat!(env!("CARGO_MANIFEST_DIR"), "/docs/images/scaling.svg"), plot(&series, &adapter)).unwrap();
}

/// Both axes are logarithmic.
fn plot(series: &[Vec<f64>; 3], adapter: &str) -> String {
    let decades = series.iter().flatten().map(|ms| ms.log10());
    let (low, high) = (decades.clone().fold(f64::MAX, f64::min).floor(), decades.fold(f64::MIN, f64::max).ceil());
    let (x, y) = (|row: usize| 70 + 80 * row, |decade: f64| 290.0 - 250.0 * (decade - low) / (high - low));
    let mut svg = String::from(
        r#"<svg xmlns="http://www.w3.org/2000/svg" width="640" height="340" font-family="sans-serif" font-size="12">"#,
    );
    svg += "\n<rect width=\"640\" height=\"340\" fill=\"white\"/>\n";
    let mut text = |x: usize, y: f64, anchor: &str, color: &str, text: &str| {
        writeln!(svg, r#"<text x="{x}" y="{y:.0}" text-anchor="{anchor}" fill="{color}">{text}</text>"#).unwrap();
    };
    text(320, 20.0, "middle", "black", &format!("Frame time at {}x{} on {adapter}", SIZE.x, SIZE.y));
    text(310, 330.0, "middle", "black", "lights");
    COUNTS.iter().enumerate().for_each(|(row, count)| text(x(row), 308.0, "middle", "black", &count.to_string()));
    let mut lines = String::new();
    for decade in (low as i32..=high as i32).map(f64::from) {
        text(62, y(decade) + 4.0, "end", "black", &format!("{} ms", 10f64.powf(decade)));
        writeln!(lines, r##"<path d="M70 {:.0}H550" stroke="#ddd"/>"##, y(decade)).unwrap();
    }
    for ((name, color, ..), times) in METHODS.iter().zip(series) {
        let points: Vec<_> =
            times.iter().enumerate().map(|(row, ms)| format!("{},{:.1}", x(row), y(ms.log10()))).collect();
        writeln!(lines, r#"<polyline points="{}" fill="none" stroke="{color}" stroke-width="2"/>"#, points.join(" "))
            .unwrap();
        text(x(times.len() - 1) + 8, y(times[times.len() - 1].log10()) + 4.0, "start", color, name);
    }
    svg + &lines + "</svg>\n"
}

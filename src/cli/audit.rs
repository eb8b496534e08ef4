//! `audit`.

use super::args::Common;
use super::console::{print, warn};
use super::failure::Failure;
use super::headless::{settle, start};
use super::outputs::Outputs;
use crate::capture::{Offscreen, write_whole};
use crate::editor::{EditError, Editor};
use crate::import::ItemKind;
use crate::render::tools::{Audit, AuditError, ItemCost};
use crate::scene::Image;
use crate::workbench::{Workbench, scattered_lights_stay};
use serde_json::{Value, json};
use std::fmt::Write;
use std::path::Path;

/// The table shows this many of each kind. The report has them all.
const PRINTED_COUNT: usize = 20;
const KINDS: [ItemKind; 3] = [ItemKind::Light, ItemKind::Decal, ItemKind::Probe];

pub fn run(common: &Common, fix: Option<&Path>) -> Result<(), Failure> {
    let mut outputs = Outputs::with_stdout();
    if let Some(path) = fix {
        Editor::check_scene_path(path)?;
        outputs.add(path)?;
    }
    let (mut bench, target) = start(common, outputs)?;
    let before = settled_picture(&mut bench, &target, common)?;
    let audit = bench.renderer.audit(common.headless_size())?;
    // The files are written even if the table cannot be printed.
    let printed = print(&table(&audit, &bench));
    if let Some(path) = &common.report {
        write_whole(path, format!("{:#}\n", report(&audit, &bench)).as_bytes())?;
    }
    let Some(path) = fix else { return printed };

    let suggestions = audit.suggestions();
    let left_count = bench.editor.set_ranges(&mut bench.renderer, &suggestions)?;
    warn(common, (left_count > 0).then(|| scattered_lights_stay(left_count)).into_iter().collect())?;
    write_whole(path, bench.text_for(path)?.as_bytes())?;
    let [mean, largest] = change_in_steps(&before, &settled_picture(&mut bench, &target, common)?);
    printed.and(print(&format!(
        "\nWrote {} with {} shorter ranges. The picture changes by {mean:.3}/255 on average, and {largest}/255 at most.\n",
        path.display(),
        suggestions.len() - left_count,
    )))
}

fn settled_picture(bench: &mut Workbench, target: &Offscreen, common: &Common) -> Result<Image, Failure> {
    settle(&mut bench.renderer, common)?;
    bench.renderer.render(target.texture())?;
    Ok(target.read()?)
}

/// The mean and the largest change of a colour channel.
fn change_in_steps(before: &Image, after: &Image) -> [f64; 2] {
    let pixels = before.pixels().iter().zip(after.pixels());
    let changes =
        pixels.flat_map(|(before, after)| (0..3).map(|channel| f64::from(before[channel].abs_diff(after[channel]))));
    let [sum, largest] = changes.fold([0.0, 0.0], |[sum, largest], change| [sum + change, change.max(largest)]);
    [sum / (3 * before.pixels().len()) as f64, largest]
}

fn name_of(bench: &Workbench, kind: ItemKind, index: u32) -> Option<&str> {
    let source = bench.editor.source();
    let address = (*source.origins(kind).get(index as usize)?)?;
    source.label_of(address).or(source.name_of(address))
}

fn report(audit: &Audit, bench: &Workbench) -> Value {
    // By way of text, so that 4.2 does not come out as 4.199999809.
    let metres = |metres: Option<f32>| metres.and_then(|metres| metres.to_string().parse::<f64>().ok());
    let entry = |kind: ItemKind, cost: &ItemCost| {
        let mut entry = json!({
            "index": cost.index,
            "name": name_of(bench, kind, cost.index),
            "clusters": cost.clusters,
            "pixels": cost.pixels,
            "pixels_reached": cost.pixels_reached,
            "share_of_cost": cost.share_of_cost,
        });
        if kind == ItemKind::Light {
            entry["share_of_light"] = cost.share_of_worth.into();
            entry["range"] = metres(cost.range).into();
            entry["suggested_range"] = metres(cost.suggested_range.or(cost.range)).into();
        }
        entry
    };
    let mut report = json!({ "size": audit.size.to_array() });
    for (kind, costs) in KINDS.into_iter().zip(&audit.costs) {
        report[format!("{}s", kind.key())] = costs.iter().map(|cost| entry(kind, cost)).collect();
    }
    report
}

fn table(audit: &Audit, bench: &Workbench) -> String {
    let mut text = String::new();
    for (kind, costs) in KINDS.into_iter().zip(&audit.costs) {
        let evaluated: Vec<_> = costs.iter().filter(|cost| cost.pixels > 0).collect();
        if evaluated.is_empty() {
            continue;
        }
        let worth = if kind == ItemKind::Light { "light" } else { "covers" };
        let headings = [kind.key(), "clusters", "pixels", "cost", worth, "range", "suggested"];
        text += &line(headings.map(String::from), "name", kind);
        for cost in evaluated.iter().take(PRINTED_COUNT) {
            let percent = |share: f64| format!("{:.2}%", 100.0 * share);
            let metres = |metres: Option<f32>| {
                metres.map_or("-".into(), |metres| format!("{} m", crate::editor::tidy(metres, 3)))
            };
            let [index, clusters, pixels] = [cost.index, cost.clusters, cost.pixels].map(|count| count.to_string());
            let [cost_share, worth_share] = [cost.share_of_cost, cost.share_of_worth].map(percent);
            let cells =
                [index, clusters, pixels, cost_share, worth_share, metres(cost.range), metres(cost.suggested_range)];
            // A name may hold anything, even what a terminal would obey.
            text += &line(
                cells,
                &name_of(bench, kind, cost.index).unwrap_or_default().replace(char::is_control, " "),
                kind,
            );
        }
        let _ =
            writeln!(text, "{} of the {} {}s are evaluated in this view.\n", evaluated.len(), costs.len(), kind.key());
    }
    let shortened = audit.lights().iter().filter(|light| light.suggested_range.is_some());
    let share = shortened.clone().fold(0.0, |sum, light| sum + light.share_of_cost);
    text + &format!(
        "{} lights could have a shorter range. They are {:.0}% of the lights' cost.\n",
        shortened.count(),
        100.0 * share
    )
}

/// Only lights have the last two cells.
fn line(cells: [String; 7], name: &str, kind: ItemKind) -> String {
    let shown = &cells[..if kind == ItemKind::Light { 7 } else { 5 }];
    let figures: String = shown.iter().map(|cell| format!("{cell:>10}")).collect();
    format!("{figures}  {name}").trim_end().to_owned() + "\n"
}

impl From<AuditError> for Failure {
    fn from(error: AuditError) -> Self {
        match error {
            AuditError::Unsupported => Self::Device(error.to_string()),
            AuditError::Render(error) => error.into(),
        }
    }
}

impl From<EditError> for Failure {
    fn from(error: EditError) -> Self {
        match error {
            EditError::Render(error) => error.into(),
            other => Self::BadInput(other.to_string()),
        }
    }
}

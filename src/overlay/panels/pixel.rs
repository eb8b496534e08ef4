//! The pixel inspector.

use super::item_list::label_of_item;
use crate::import::ItemKind;
use crate::overlay::viewport::Viewport;
use crate::overlay::widgets::{ACCENT, BAD, GOOD, button, color32, compact, heading, hint, pair_with_bar, pairs};
use crate::render::instruments::{Contribution, Inspection};
use crate::scene::Panel;
use crate::visibility::queries::nearest_lights;
use crate::workbench::Workbench;
use egui::{CollapsingHeader, Color32, RichText, Ui};
use glam::Vec3;

const LIST_POINTS: f32 = 240.0;
const ROW_POINTS: f32 = 15.0;
const NEAREST_LIGHTS: usize = 5;

fn three(vector: Vec3) -> String {
    vector.to_array().map(|number| format!("{:.3}", crate::editor::tidy(number, 4))).join("  ")
}

pub fn show(ui: &mut Ui, bench: &mut Workbench, viewport: &mut Viewport) {
    let Some(found) = bench.tools.inspection.clone() else {
        return hint(
            ui,
            "Click a surface in the picture, to see what was listed for that pixel and what each light gave.",
        );
    };
    surface(ui, bench, &found);
    let mut clicked = None;
    for (kind, list) in [ItemKind::Light, ItemKind::Decal, ItemKind::Probe].into_iter().zip(&found.listed) {
        if kind == ItemKind::Light || !list.is_empty() {
            clicked = clicked.or(contributions(ui, bench, kind, list).map(|item| (kind, item)));
        }
    }
    if found.is_cut_short {
        ui.label(RichText::new("A list is longer than the inspector can show.").color(ACCENT));
    }
    let nearest = CollapsingHeader::new("Nearest lights").show_unindented(ui, |ui| {
        for hit in nearest_lights(bench.renderer.live_scene(), &[found.position], NEAREST_LIGHTS).concat() {
            hint(ui, format!("{:.2} m   {}", hit.distance, label_of_item(bench, ItemKind::Light, hit.item)));
        }
    });
    nearest.header_response.on_hover_text("Whether they are listed or not. A kd-tree finds them.");
    if button(ui, "Edit this object", "Selects it in the Edit panel.") {
        clicked = Some((ItemKind::Object, found.object));
    }
    if clicked.is_some() {
        viewport.select(bench, clicked);
        bench.change_settings(|settings| settings.panel = Panel::Edit);
    }
}

fn surface(ui: &mut Ui, bench: &Workbench, found: &Inspection) {
    let (settings, size) = (bench.settings(), bench.renderer.stats().size);
    let pixel = (glam::Vec2::new(settings.pixel_x, settings.pixel_y) * size.as_vec2())
        .as_uvec2()
        .min(size.saturating_sub(glam::UVec2::ONE));
    let rows = [
        Some(("pixel", format!("{}, {}", pixel.x, pixel.y))),
        Some(("object", label_of_item(bench, ItemKind::Object, found.object))),
        Some(("depth", format!("{:.3} m", bench.renderer.camera().view(bench.size).depth_of(found.position)))),
        Some(("cluster", format!("tile {}, {} of slice {}", found.cluster.x, found.cluster.y, found.cluster.z))),
        Some(("position", three(found.position))),
        Some(("normal", three(found.normal))),
        Some(("base colour", three(found.base_color))),
        Some(("roughness, metallic", format!("{:.2}, {:.2}", found.roughness, found.metallic))),
        (found.alpha < 1.0).then(|| ("alpha", format!("{:.2}", found.alpha))),
        Some(("direct light", if found.is_unlit { "none: unlit".into() } else { three(found.direct_light()) })),
    ];
    pairs(ui, rows.into_iter().flatten());
}

/// Returns the item whose row was clicked.
fn contributions(ui: &mut Ui, bench: &Workbench, kind: ItemKind, list: &[Contribution]) -> Option<u32> {
    let count = |is_counted: fn(&Contribution) -> bool| list.iter().filter(|entry| is_counted(entry)).count();
    let [visited, reaching] = [count(|entry| entry.is_visited), count(|entry| entry.reaches)];
    heading(ui, &format!("{} {}s listed", list.len(), kind.key()));
    let (refined, wasted) = (list.len() - visited, visited.saturating_sub(reaching));
    hint(ui, format!("{refined} refined away, {visited} visited: {reaching} reach it and {wasted} were wasted."));
    let (total, mut clicked) = (list.iter().map(|entry| entry.given.element_sum()).sum::<f32>(), None);
    ui.scope(|ui| {
        compact(ui);
        let area = egui::ScrollArea::vertical().id_salt(kind.key()).auto_shrink([false, true]).max_height(LIST_POINTS);
        area.show_rows(ui, ROW_POINTS, list.len(), |ui, range| {
            for entry in &list[range] {
                let share = entry.given.element_sum()
                    / if kind == ItemKind::Light { total.max(f32::MIN_POSITIVE) } else { 3.0 };
                let (verdict, color, meaning) = match entry {
                    _ if share > 0.0 => {
                        (format!("{:.1}%", 100.0 * share), GOOD, format!("It gives {}.", three(entry.given)))
                    }
                    Contribution { reaches: true, .. } => (
                        "gives nothing".into(),
                        ACCENT,
                        "Its volume holds the point, but it is shadowed, behind the surface or outranked.".into(),
                    ),
                    Contribution { is_visited: true, .. } => {
                        ("wasted".into(), BAD, "The shading loop tested it, and its volume misses the point.".into())
                    }
                    _ => (
                        "refined away".into(),
                        Color32::from_gray(130),
                        "Its cluster lists it, but refining by depth spared this pixel the test.".into(),
                    ),
                };
                let name: String = label_of_item(bench, kind, entry.item).chars().take(34).collect();
                let hue = color32(entry.given / entry.given.max_element().max(f32::MIN_POSITIVE));
                let row = pair_with_bar(ui, name.into(), RichText::new(verdict).color(color), share.into(), hue);
                let response = ui.interact(row, ui.scope_id().with((kind.key(), entry.item)), egui::Sense::CLICK);
                clicked = clicked.or(response
                    .on_hover_text(format!("{meaning}\nClick to edit it."))
                    .clicked()
                    .then_some(entry.item));
            }
        });
    });
    clicked
}

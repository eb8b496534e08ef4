//! The pixel inspector.

use crate::editor::tidy;
use crate::import::ItemKind;
use crate::overlay::items::Item;
use crate::overlay::viewport::Selection;
use crate::overlay::widgets::{
    ACCENT, BAD, GOOD, button, color32, compact, heading, hint, pair_with_bar, pairs, percent, swatches,
};
use crate::render::tools::{Contribution, Inspection};
use crate::scene::Panel;
use crate::visibility::queries::{Pick, nearest_lights};
use crate::workbench::Workbench;
use egui::{CollapsingHeader, Color32, RichText, Ui};
use glam::{UVec2, Vec2, Vec3};

const LIST_POINTS: f32 = 240.0;
const ROW_POINTS: f32 = 15.0;
const MAX_NAME_CHARS: usize = 18;
/// A light that reaches a pixel is shaded in full. It is worth that if it gives at least this share of the pixel's light.
const WORTHWHILE_SHARE: f32 = 0.02;
/// Every light is faint beyond this share of its range, so that is no sign of a range that is too long.
const RIM_SHARE: f32 = 0.8;
const FAINT: Color32 = Color32::from_gray(130);
/// As a share of white. Where all the lights are this dim, the largest share of them is still worth nothing.
const FAINTEST_SEEN: f32 = 0.002;
const NEAREST_LIGHTS: usize = 5;

fn three_figures(vector: Vec3) -> String {
    vector.to_array().map(|number| format!("{:.3}", tidy(number, 4))).join("  ")
}

pub fn show(ui: &mut Ui, bench: &mut Workbench, selection: &mut Selection) {
    let Some(found) = bench.tools.inspection().cloned() else {
        return hint(
            ui,
            "Click a surface in the picture, to see what was listed for that pixel and what each light gave.",
        );
    };
    surface(ui, bench, &found);
    let mut clicked = None;
    for (kind, list) in [ItemKind::Light, ItemKind::Decal, ItemKind::Probe].into_iter().zip(&found.listed) {
        if (kind == ItemKind::Light || !list.is_empty())
            && let Some(item) = contributions(ui, bench, kind, list, found.position)
        {
            clicked = Some(item);
        }
    }
    if found.is_cut_short {
        ui.label(RichText::new("A list is longer than the inspector can show.").color(ACCENT));
    }
    let nearest = CollapsingHeader::new("Nearest lights").show_unindented(ui, |ui| {
        for hit in nearest_lights(bench.renderer.live_scene(), &[found.position], NEAREST_LIGHTS).concat() {
            let light = Item { kind: ItemKind::Light, index: hit.item };
            hint(ui, format!("{:.2} m   {}", hit.distance, light.label(bench)));
        }
    });
    nearest.header_response.on_hover_text("Whether they are listed or not. A kd-tree finds them.");
    if found.object != Pick::TERRAIN && button(ui, "Edit this object", "Selects it in the Edit panel.") {
        clicked = Some(Item { kind: ItemKind::Object, index: found.object });
    }
    if let Some(item) = clicked {
        selection.select(bench, item);
        bench.change_settings(|settings| settings.panel = Panel::Edit);
    }
}

fn surface(ui: &mut Ui, bench: &Workbench, found: &Inspection) {
    let settings = bench.settings();
    let size = bench.renderer.stats().size;
    let pixel = Vec2::new(settings.pixel_x, settings.pixel_y) * size.as_vec2();
    let pixel = pixel.as_uvec2().min(size.saturating_sub(UVec2::ONE));
    let cluster = found
        .cluster
        .map_or("outside that view".into(), |cell| format!("tile {}, {} of slice {}", cell.x, cell.y, cell.z));
    let object = match found.object {
        Pick::TERRAIN => "the terrain".into(),
        index => Item { kind: ItemKind::Object, index }.label(bench),
    };
    let mut rows = vec![
        ("pixel", format!("{}, {}", pixel.x, pixel.y)),
        ("object", object),
        ("depth", format!("{:.3} m", bench.renderer.culling_view(bench.size).depth_of(found.position))),
        (if settings.freeze { "frozen cluster" } else { "cluster" }, cluster),
        ("position", three_figures(found.position)),
        ("normal", three_figures(found.normal)),
        ("base colour", three_figures(found.base_color)),
        ("roughness, metallic", format!("{:.2}, {:.2}", found.roughness, found.metallic)),
    ];
    if found.alpha < 1.0 {
        rows.push(("alpha", format!("{:.2}", found.alpha)));
    }
    rows.push((
        "direct light",
        if found.is_unlit { "none: unlit".into() } else { three_figures(found.direct_light()) },
    ));
    pairs(ui, rows);
}

/// Returns the item whose row was clicked.
fn contributions(ui: &mut Ui, bench: &Workbench, kind: ItemKind, list: &[Contribution], point: Vec3) -> Option<Item> {
    let visited = list.iter().filter(|entry| entry.is_visited).count();
    let reaching = list.iter().filter(|entry| entry.reaches).count();
    let refined = list.len() - visited;
    let wasted = visited.saturating_sub(reaching);
    heading(ui, &format!("{} {}s listed", list.len(), kind.key()));
    hint(ui, format!("{refined} refined away, {visited} visited: {reaching} reach it and {wasted} miss it."));
    if kind == ItemKind::Light && reaching > 0 {
        swatches(ui, [(GOOD, "worth its cost"), (BAD, "shaded for next to nothing"), (FAINT, "no concern")]);
    }

    // A light's share is of all the lights' radiance. A decal or a probe has its share in each of the three channels.
    let total = if kind == ItemKind::Light { list.iter().map(|entry| entry.given.element_sum()).sum() } else { 3.0 };
    let faintest_seen = FAINTEST_SEEN * (-bench.renderer.stats().exposure_stops).exp2();
    let mut clicked = None;
    ui.scope(|ui| {
        compact(ui);
        let area = egui::ScrollArea::vertical().id_salt(kind.key()).auto_shrink([false, true]).max_height(LIST_POINTS);
        area.show_rows(ui, ROW_POINTS, list.len(), |ui, range| {
            for entry in &list[range] {
                let item = Item { kind, index: entry.item };
                let reach = Reach::of(bench, item, point);
                let name = name_with_reach(bench, item, reach);
                let share = entry.given.element_sum() / f32::max(total, f32::MIN_POSITIVE);
                let is_seen = kind != ItemKind::Light || entry.given.max_element() > faintest_seen;
                let Verdict { text, meaning } = Verdict::of(entry, share, is_seen, reach);
                let hue = color32(entry.given / entry.given.max_element().max(f32::MIN_POSITIVE));
                let row = pair_with_bar(ui, name.into(), text, share.into(), hue);
                let response = ui.interact(row, ui.scope_id().with((kind.key(), entry.item)), egui::Sense::CLICK);
                if response.on_hover_text(format!("{meaning}\nClick to edit it.")).clicked() {
                    clicked = Some(item);
                }
            }
        });
    });
    clicked
}

/// How far a point is from a light, and how far that light reaches, in metres.
#[derive(Clone, Copy)]
struct Reach {
    distance: f32,
    range: f32,
}

impl Reach {
    /// None for anything but a light with a range.
    fn of(bench: &Workbench, item: Item, point: Vec3) -> Option<Self> {
        let live = bench.renderer.live_scene();
        let is_local_light = item.kind == ItemKind::Light && live.light_volume(item.index).is_some();
        let light = is_local_light.then(|| live.light(item.index))?;
        Some(Self { distance: light.position_at(live.seconds()).distance(point), range: light.range? })
    }

    fn is_at_rim(self) -> bool {
        self.distance > RIM_SHARE * self.range
    }
}

fn name_with_reach(bench: &Workbench, item: Item, reach: Option<Reach>) -> String {
    let name: String = item.short_label(bench).replace("scattered ", "").chars().take(MAX_NAME_CHARS).collect();
    let Some(Reach { distance, range }) = reach else { return name };
    format!("{name}:  {} of {} m", tidy(distance, 2), tidy(range, 3))
}

/// What became of one entry of the pixel's list.
struct Verdict {
    text: RichText,
    /// For the tooltip.
    meaning: String,
}

impl Verdict {
    /// `is_seen` says whether what it gives is bright enough to show.
    fn of(entry: &Contribution, share: f32, is_seen: bool, reach: Option<Reach>) -> Self {
        let poor = if reach.is_some_and(Reach::is_at_rim) { FAINT } else { BAD };
        let verdict = |text: &str, color: Color32, meaning: &str| Self {
            text: RichText::new(text).color(color),
            meaning: meaning.into(),
        };
        if share > 0.0 {
            let is_worthwhile = share >= WORTHWHILE_SHARE && is_seen;
            let meaning = format!("It gives {}.", three_figures(entry.given));
            verdict(&percent(share.into()), if is_worthwhile { GOOD } else { poor }, &meaning)
        } else if entry.reaches {
            let meaning = "Its volume holds the point, but it is shadowed, behind the surface or outranked.";
            verdict("nothing", poor, meaning)
        } else if entry.is_visited {
            verdict("misses", FAINT, "Its volume misses the point, which the shading loop finds with one quick test.")
        } else {
            let meaning = "Its cluster lists it, but refining by depth spared this pixel the test.";
            verdict("refined away", FAINT, meaning)
        }
    }
}

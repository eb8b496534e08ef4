//! The lessons, and the tools that they use.

use super::*;
use crate::render::tools::debug::Role;
use crate::scene::{CompareMode, Culling, QueryShape};
use crate::workbench::{GUIDES, GuideStep};

#[test]
fn every_step_of_every_lesson_sets_up_a_picture_of_its_own() {
    let mut app = App::new(YARD);
    app.click("Learn");
    app.click(GUIDES[0].title);
    for (guide, lesson) in GUIDES.iter().enumerate() {
        app.finish_loading();
        let mut pictures: Vec<Image> = Vec::new();
        for (step, content) in lesson.steps.iter().enumerate() {
            assert_eq!(app.bench().guide_step, Some(GuideStep { guide, step }));
            assert!(app.shows(content.text) && app.bench().record().request.name.as_os_str() == lesson.scene);
            let picture = app.target.read().unwrap();
            assert!(
                pictures.iter().all(|earlier| differing_pixels(earlier, &picture) > 0),
                "{}, step {step}",
                lesson.title
            );
            pictures.push(picture);
            // A frozen view is the scene's own, wherever the reader went in the step before.
            let renderer = &app.bench().renderer;
            assert!(
                !renderer.settings().freeze || renderer.culling_view(PICTURE).eye == renderer.scene().camera.position
            );
            app.drag(egui::pos2(900.0, 300.0), egui::pos2(700.0, 300.0));
            app.bench().go_inside();
            app.frame();
            app.click(if step + 1 == lesson.steps.len() { "Next lesson" } else { "Next step" });
        }
    }
    assert!(app.messages.iter().all(|message| message.severity != Severity::Error), "{:?}", app.messages);
    app.click("All lessons");
    assert!(!app.bench().settings().draw_map && !app.bench().editor.has_unsaved_changes());
}

use std::collections::BTreeSet;

fn with_query(settings: &str) -> App {
    let mut app = App::new(&YARD.replace("pause = true", &format!("pause = true\nscatter.objects = 200\n{settings}")));
    app.click("Query");
    app
}

#[test]
fn every_structure_that_culls_on_the_cpu_plays_a_query_to_the_same_answer() {
    let mut app = with_query("query = { shape = 'sphere', size = 3 }");
    let mut answers = Vec::new();
    for word in Culling::WORDS.iter().filter(|&&word| word != "gpu") {
        let value = crate::scene::Value::parse(word);
        app.bench().change_settings(|settings| settings.set("query.structure", &value).unwrap());
        app.frames();
        let tool = app.bench().renderer.debug_draw().query().unwrap();
        let steps = (0..tool.step_count()).map(|index| tool.step(index));
        assert!(steps.clone().all(|step| step.bounds.is_valid() && tool.label_of(&step) < 10_000), "{word}");
        answers.push(steps.filter(|step| step.role == Role::Hit).map(|step| step.number).collect::<BTreeSet<_>>());
    }
    assert!(answers[0].len() > 1 && answers.iter().all(|answer| *answer == answers[0]), "{answers:?}");
}

#[test]
fn two_structures_give_one_answer_to_a_frustum_side_by_side() {
    let mut app = with_query("query = { shape = 'frustum', position = [-6, 1, 0], end = [6, 0, 0], size = 3 }");
    app.choose("against", "octree");
    assert_eq!(app.bench().settings().compare, CompareMode::Beside);
    let bench = app.bench();
    let second = bench.tools.second_side().unwrap();
    assert_eq!(second.scene().settings.query_structure, Culling::Octree);
    let [first, second] = [&bench.renderer, second].map(|side| {
        let trace = &side.debug_draw().query().unwrap().trace;
        let mut items = trace.items.clone();
        items.sort_unstable();
        (items, trace.cost.nodes_tested)
    });
    assert!(first.0 == second.0 && (5..150).contains(&first.0.len()) && first.1 != second.1, "{first:?}, {second:?}");
}

#[test]
fn a_played_build_shows_that_the_median_is_not_the_cheapest_split() {
    let mut app = with_query("scatter.layout = 'clumps'\nquery.shape = 'sphere'");
    app.choose("play", "build");
    assert!(app.shows("Splitting these 202 items") && app.shows("chosen"));
    let chosen_cost =
        |app: &mut App| app.bench().renderer.debug_draw().query().unwrap().split.as_ref().unwrap().chosen_cost;
    let by_area = chosen_cost(&mut app);
    app.bench().change_settings(|settings| settings.set("bvh.builder", &crate::scene::Value::parse("median")).unwrap());
    app.frames();
    assert!(by_area < chosen_cost(&mut app));
}

#[test]
fn a_new_query_stops_the_tour_and_dims_the_scene_and_the_camera_comes_to_it() {
    let mut app = App::new(YARD);
    app.open("lab".into());
    app.click("Query");
    app.click("Start with a sphere");
    let camera = app.bench().renderer.camera();
    app.bench().renderer.set_time(7.0);
    app.frames();
    let settings = app.bench().settings();
    assert!(app.bench().renderer.camera() == camera && settings.query == QueryShape::Sphere && settings.draw_dim > 0.0);

    let behind = 2.0 * camera.position - camera.look_at;
    app.bench().change_settings(|settings| settings.query_position = behind);
    app.frames();
    app.click("Bring it into view");
    assert_eq!(app.bench().settings().query_position, behind);
    assert!(app.place_of(behind).distance((0.5 * SCREEN).to_pos2()) < 5.0);
}

#[test]
fn dimming_darkens_the_scene_behind_a_drawing() {
    let mut app = App::new(YARD);
    let brightness = |app: &mut App| app.picture().pixels().iter().map(|pixel| u32::from(pixel[0])).sum::<u32>();
    app.bench().change_settings(|settings| settings.draw_volumes = true);
    let plain = brightness(&mut app);
    app.bench().change_settings(|settings| settings.draw_dim = 0.7);
    assert!((plain / 10..plain * 2 / 3).contains(&brightness(&mut app)));
}

#[test]
fn the_diagram_and_the_text_give_a_node_the_same_number() {
    let mut app = with_query("query = { shape = 'sphere', size = 1 }");
    let tool = app.bench().renderer.debug_draw().query().unwrap();
    // No count of the steps gives so high a number.
    let label_at = |step: usize| tool.label_of(&tool.step(step));
    let is_telling =
        |&step: &usize| tool.step(step).role == Role::Pruned && label_at(step) as usize > tool.step_count();
    let step = (0..tool.step_count()).find(is_telling).unwrap();
    let number = label_at(step);
    app.bench().change_settings(|settings| settings.query_step = Some(step as u32 + 1));
    app.frames();
    assert!(app.shows(&format!("node {number},")) && app.paints(&number.to_string()));
}

//! The work that a frame may not do, because it touches files or waits for the GPU.

use super::costs::scattered_lights_stay;
use super::files::LoadKind;
use super::requests::{Departure, Edit, Reply, Request};
use super::{Severity, Workbench};
use crate::editor::EditError;
use std::path::Path;

impl Workbench {
    /// Call this between frames. It carries out the queued requests, and looks at the loader and the watched files.
    /// Returns whether there is something new to show.
    pub fn poll(&mut self) -> bool {
        // The requests go first, because they are about the scene that the loader may be about to replace.
        let mut requests = std::mem::take(&mut self.requests);
        // A frame may be laid out twice, and ask twice.
        requests.dedup_by(|a, b| matches!((a, b), (Request::Audit, Request::Audit)));
        let mut has_news = !requests.is_empty();
        for request in requests {
            self.carry_out(request);
        }
        has_news |= self.poll_loader();
        has_news |= self.poll_compiling();
        has_news |= self.poll_scene_files();
        has_news |= self.poll_shader_files();
        has_news |= self.poll_second_side();
        has_news |= self.poll_truth_check();
        has_news |= self.poll_read_backs();
        has_news |= self.poll_gpu_times();
        has_news |= self.tools.poll_structure_table();
        has_news |= self.poll_selftest();
        has_news
    }

    /// Returns whether there is progress to show, or a frame to draw at last.
    fn poll_compiling(&mut self) -> bool {
        let has_news = self.compiling.is_under_way();
        let outcome = self.compiling.poll();
        self.report(outcome);
        has_news
    }

    fn carry_out(&mut self, request: Request) {
        match request {
            Request::Edit(edit) => {
                let outcome = self.apply(edit);
                self.report(outcome);
            }
            Request::Depart(departure) if self.has_unsaved_changes() => {
                self.replies.push(Reply::AskAboutEdits(departure));
            }
            Request::Depart(departure) | Request::DepartWithoutSaving(departure) => self.depart(departure),
            Request::CancelLoading => self.files.loading = None,
            Request::Save { then } => {
                let path = self.suggested_path();
                if self.editor.source().is_on_disk() {
                    self.save_and_depart(&path, then);
                } else {
                    self.replies.push(Reply::AskWhereToSave { suggestion: path, then });
                }
            }
            Request::SaveAs { path, may_replace, then } => {
                if may_replace || !self.is_taken(&path) {
                    self.save_and_depart(&path, then);
                } else {
                    self.replies.push(Reply::AskWhereToSave { suggestion: path, then });
                }
            }
            Request::TestPath(path) => {
                if self.is_taken(&path) {
                    self.replies.push(Reply::PathIsTaken(path));
                }
            }
            Request::Browse(browse) => self.browse(browse),
            Request::CaptureCommand => self.replies.push(Reply::CaptureCommand(self.capture_command())),
            Request::Screenshot => self.screenshot(),
            Request::CheckAgainstBruteForce => self.check_against_brute_force(),
            Request::CompareStructures => self.compare_structures(),
            Request::Audit => self.audit(),
            Request::ShowStep(step) if self.has_scene_of(step) => self.show_step(step),
            Request::ShowStep(step) => self.carry_out(Request::Depart(Departure::OpenGuide(step))),
            Request::DiscardRescue(rescue) => {
                self.report(rescue.delete());
            }
            Request::RunSelftest => self.start_selftest(),
        }
    }

    fn apply(&mut self, edit: Edit) -> Result<(), EditError> {
        let Self { editor, renderer, .. } = self;
        match edit {
            Edit::Undo => editor.undo(renderer)?,
            Edit::Redo => editor.redo(renderer)?,
            Edit::Duplicate => editor.duplicate(renderer)?,
            Edit::LayOutCopies(layout) => editor.lay_out_copies(renderer, layout)?,
            Edit::Delete => editor.delete(renderer)?,
            Edit::Add { item, point, normal } => editor.add(renderer, item, point, normal)?,
            // The item may have been deleted meanwhile, and its address would then be that of the next one.
            Edit::Drag { address, .. } | Edit::SetProperty { address, .. }
                if editor.selection.main() != Some(address) => {}
            Edit::Drag { handle, movement, .. } => editor.apply(renderer, &handle, movement)?,
            Edit::SetProperty { address, property } => editor.set_property(renderer, address, &property)?,
            Edit::SetWord { address, key, word } => editor.set_word(renderer, address, key, word)?,
            Edit::Rename { address, name } => editor.rename(renderer, address, name.trim())?,
            Edit::UseFile { purpose, path } => {
                for warning in editor.use_file(renderer, purpose, &path)? {
                    self.say(Severity::Warning, warning);
                }
            }
            Edit::SetRanges(ranges) => {
                let left_count = editor.set_ranges(renderer, &ranges)?;
                if left_count > 0 {
                    self.say(Severity::Warning, scattered_lights_stay(left_count));
                }
            }
            Edit::SetEnvironment(keys) => editor.set_environment(renderer, &keys)?,
            Edit::SetLens(lens) => editor.set_lens(renderer, lens)?,
            Edit::SetTour(tour) => editor.set_tour(renderer, &tour)?,
            Edit::KeepScattered { kind, index } => editor.keep_scattered(renderer, kind, index)?,
            Edit::Select(selection) => editor.selection = selection,
            Edit::EndGesture => editor.end_gesture(),
        }
        Ok(())
    }

    fn depart(&mut self, departure: Departure) {
        match departure {
            Departure::Quit => self.wants_to_quit = true,
            Departure::Open(name) => self.open(name),
            Departure::OpenModelScene(number) => self.open_model_scene(number),
            Departure::OpenVariant(variant) => self.reload_in_variant(variant),
            Departure::Reload => self.reload(),
            Departure::OpenGuide(step) => self.open_for(step.guide().scene.into(), LoadKind::Guide(step)),
            Departure::OpenRescue(file) => self.open_for(file, LoadKind::Rescue),
        }
    }

    fn save_and_depart(&mut self, path: &Path, then: Option<Departure>) {
        let saved = self.save(path);
        if self.report(saved).is_some()
            && let Some(departure) = then
        {
            self.depart(departure);
        }
    }

    /// Whether saving there would replace a file other than the scene's own.
    fn is_taken(&self, path: &Path) -> bool {
        let source = self.editor.source();
        let is_own_file = source.is_on_disk() && path == source.path();
        !is_own_file && path.exists()
    }
}

//! Changes a scene by changing the text of its scene file, and reading that again.
//!
//! What is on screen therefore always is what the file says: saving only writes the text, and undoing restores it.

mod copies;
mod document;
mod files;
mod items;
mod paths;
mod placement;
mod properties;
mod save;
mod scattered;
mod selection;
mod surroundings;
mod tour;

pub use copies::Layout;
pub use files::FileUse;
pub use items::NewItem;
pub use placement::{Handle, Movement, tidy};
pub use properties::{Field, Property};
pub use selection::Selection;
pub use surroundings::EnvironmentKeys;

use crate::capture::FileError;
use crate::import::{ImportError, ItemKind, Source};
use crate::render::{RenderError, Renderer};
use crate::scene::Camera;
use crate::visibility::Edited;
use document::Document;
use std::collections::VecDeque;

/// The oldest steps are forgotten beyond this much text.
const HISTORY_BYTES: usize = 256 << 20;

/// Why an edit was not made, or a file not saved.
#[derive(Debug, thiserror::Error)]
pub enum EditError {
    #[error(transparent)]
    Refused(#[from] ImportError),
    #[error(transparent)]
    Render(#[from] RenderError),
    #[error(transparent)]
    File(#[from] FileError),
    #[error("the scene file cannot be edited: {0}")]
    Syntax(#[from] toml_edit::TomlError),
    #[error("cannot save to {0}: a scene file's name must end in .toml")]
    NotToml(String),
    #[error("one mesh, a material or a built-in brush cannot be copied; for a mesh, select its node")]
    NotCopyable,
    #[error("that makes {0} copies, and the limit is {limit}", limit = copies::MAX_COPIES)]
    TooManyCopies(u64),
}

#[derive(Debug)]
pub struct Editor {
    source: Source,
    /// The parsed text, from the first edit on.
    document: Option<Document>,
    /// The text as it was opened or last saved.
    saved_text: String,
    undo_steps: VecDeque<Step>,
    redo_steps: Vec<Step>,
    /// While a drag or a typed value goes on, its changes make one step.
    is_in_gesture: bool,
    /// As they were when the present drag began: the items that it moves.
    dragged_along: Option<Vec<Handle>>,
    pub selection: Selection,
    /// Rises with every change.
    revision: u64,
    /// Those of the latest reading of the text.
    warnings: Vec<String>,
}

#[derive(Debug)]
struct Step {
    text: String,
    selection: Selection,
    edited: Edited,
    /// For a step that changes the lens: a camera that has the one to go back to.
    lens: Option<Camera>,
}

impl Editor {
    pub fn new(source: Source) -> Self {
        Self {
            saved_text: source.text().into(),
            source,
            document: None,
            undo_steps: VecDeque::new(),
            redo_steps: Vec::new(),
            is_in_gesture: false,
            dragged_along: None,
            selection: Selection::default(),
            revision: 0,
            warnings: Vec::new(),
        }
    }

    pub fn source(&self) -> &Source {
        &self.source
    }

    pub fn revision(&self) -> u64 {
        self.revision
    }

    pub fn has_unsaved_changes(&self) -> bool {
        self.revision > 0 && self.source.text() != self.saved_text
    }

    /// For a text that was opened from a file which only kept it safe.
    pub fn mark_unsaved(&mut self) {
        self.source.set_unsaved();
        self.saved_text.clear();
        self.revision += 1;
    }

    /// Whether an edit is quick enough to be made on every frame of a drag.
    pub fn is_quick(&self) -> bool {
        let compiles_level = self.selection.all().iter().any(|address| address.is_brush());
        self.source.text().len() < 1 << 20 && self.source.origins(ItemKind::Object).len() < 100_000 && !compiles_level
    }

    pub fn can_undo(&self) -> bool {
        !self.undo_steps.is_empty()
    }

    pub fn can_redo(&self) -> bool {
        !self.redo_steps.is_empty()
    }

    /// The next change is a step of its own.
    pub fn end_gesture(&mut self) {
        self.is_in_gesture = false;
        self.dragged_along = None;
    }

    pub fn undo(&mut self, renderer: &mut Renderer) -> Result<(), EditError> {
        let Some(step) = self.undo_steps.pop_back() else { return Ok(()) };
        self.restore(renderer, step).map(|left| self.redo_steps.push(left))
    }

    pub fn redo(&mut self, renderer: &mut Renderer) -> Result<(), EditError> {
        let Some(step) = self.redo_steps.pop() else { return Ok(()) };
        self.restore(renderer, step).map(|left| self.undo_steps.push_back(left))
    }

    /// Returns the step that leads back.
    fn restore(&mut self, renderer: &mut Renderer, step: Step) -> Result<Step, EditError> {
        self.document = None;
        self.end_gesture();
        let text = self.show(renderer, step.text, step.edited)?;
        let lens = step.lens.map(|lens| surroundings::swap_lens(renderer, lens)).transpose()?;
        Ok(Step { text, selection: std::mem::replace(&mut self.selection, step.selection), edited: step.edited, lens })
    }

    fn document(&mut self) -> Result<&mut Document, EditError> {
        let document = self.document.take().map_or_else(|| Document::parse(self.source.text()), Ok)?;
        Ok(self.document.insert(document))
    }

    /// Changes the text and the scene, or neither. `kind` is the kind of item that the change touches, if any.
    fn change<T>(
        &mut self,
        renderer: &mut Renderer,
        kind: Option<ItemKind>,
        change: impl FnOnce(&mut Document, &Source) -> T,
    ) -> Result<T, EditError> {
        let mut document = self.document.take().map_or_else(|| Document::parse(self.source.text()), Ok)?;
        let outcome = change(&mut document, &self.source);
        let edited = if kind == Some(ItemKind::Object) { Edited::Everything } else { Edited::Volumes };
        let text = self.show(renderer, document.text(), edited)?;
        self.document = Some(document);
        self.redo_steps.clear();
        match self.undo_steps.back_mut().filter(|_| self.is_in_gesture) {
            Some(step) if edited == Edited::Everything => step.edited = edited,
            Some(_) => {}
            None => self.undo_steps.push_back(Step { text, selection: self.selection.clone(), edited, lens: None }),
        }
        self.is_in_gesture = true;
        while self.undo_steps.len() > 1
            && self.undo_steps.iter().map(|step| step.text.len()).sum::<usize>() > HISTORY_BYTES
        {
            self.undo_steps.pop_front();
        }
        Ok(outcome)
    }

    /// As [`Editor::change`], in an undo step of its own.
    fn change_alone<T>(
        &mut self,
        renderer: &mut Renderer,
        kind: Option<ItemKind>,
        change: impl FnOnce(&mut Document, &Source) -> T,
    ) -> Result<T, EditError> {
        self.end_gesture();
        let outcome = self.change(renderer, kind, change);
        self.end_gesture();
        outcome
    }

    /// Reads a text into the scene, and returns the one that it replaces. If it is refused, that one stays.
    fn show(&mut self, renderer: &mut Renderer, text: String, edited: Edited) -> Result<String, EditError> {
        let before = self.source.text().to_owned();
        let mut read = |text| {
            let mut reading = Ok(Vec::new());
            let checked = renderer.edit(edited, |scene| {
                let kept = (edited == Edited::Volumes).then(|| std::mem::take(&mut scene.objects));
                reading = self.source.read_again(text, scene);
                kept.into_iter().for_each(|objects| scene.objects = objects);
            });
            let warnings = reading?;
            checked.map(|()| warnings).map_err(EditError::from)
        };
        match read(text) {
            Ok(warnings) => self.warnings = warnings,
            Err(error) => return read(before).and(Err(error)),
        }
        self.revision += 1;
        Ok(before)
    }
}

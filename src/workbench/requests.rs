//! What the overlay asks of the workbench, and what it is told in return.
//!
//! A frame must neither touch a file nor wait for the GPU. Whatever might do either is queued as a [`Request`], and
//! carried out between frames, in the order of asking.

use super::guides::GuideStep;
use super::rescue_file::Rescue;
use crate::editor::{EnvironmentKeys, FileUse, Handle, Layout, Movement, NewItem, Property, Selection};
use crate::import::{Address, ItemKind};
use crate::scene::{Camera, Tour};
use glam::Vec3;
use std::path::PathBuf;

#[derive(Debug)]
pub enum Request {
    Edit(Edit),
    /// If there are unsaved edits, this only gets [`Reply::AskAboutEdits`].
    Depart(Departure),
    DepartWithoutSaving(Departure),
    /// Gives up the scene that is loading. The present one stays.
    CancelLoading,
    /// Writes the scene's own file, and departs if that worked. A scene without one gets [`Reply::AskWhereToSave`].
    Save {
        then: Option<Departure>,
    },
    /// Unless it may replace another file, a path that has one gets [`Reply::AskWhereToSave`].
    SaveAs {
        path: PathBuf,
        may_replace: bool,
        then: Option<Departure>,
    },
    /// Gets [`Reply::PathIsTaken`] if saving there would replace a file other than the scene's own.
    TestPath(PathBuf),
    /// Shows the system's file chooser, and gets [`Reply::Chosen`] unless the user cancels it.
    Browse(Browse),
    /// Gets [`Reply::CaptureCommand`].
    CaptureCommand,
    Screenshot,
    CheckAgainstBruteForce,
    CompareStructures,
    /// Measures what each light, decal and probe costs in the present view.
    Audit,
    /// Sets up a step of a lesson, and opens that lesson's scene if it must.
    ShowStep(GuideStep),
    /// Deletes a file of edits that an earlier run has left.
    DiscardRescue(Rescue),
    /// Does nothing while one is running.
    RunSelftest,
}

/// What a file chooser is for.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Browse {
    Open,
    Use(FileUse),
    /// Such a chooser asks before it picks a file that exists.
    Save {
        suggestion: PathBuf,
    },
}

/// A change to the scene. Each reads the scene file's text again, which looks up the models and images that the text
/// names, and may load and upload them.
#[derive(Debug)]
pub enum Edit {
    Undo,
    Redo,
    /// Copies the selected items.
    Duplicate,
    LayOutCopies(Layout),
    /// Removes the selected items.
    Delete,
    Add {
        item: NewItem,
        point: Vec3,
        normal: Vec3,
    },
    /// One step of a gizmo's drag. Like `SetProperty`, it is dropped if its item is no longer selected.
    Drag {
        address: Address,
        handle: Handle,
        movement: Movement,
    },
    SetProperty {
        address: Address,
        property: Property,
    },
    /// None removes the key.
    SetWord {
        address: Address,
        key: &'static str,
        word: Option<&'static str>,
    },
    Rename {
        address: Address,
        name: String,
    },
    UseFile {
        purpose: FileUse,
        path: PathBuf,
    },
    /// Each light by its number in the scene, with its new range.
    SetRanges(Vec<(u32, f32)>),
    SetEnvironment(EnvironmentKeys),
    /// Takes this camera's projection and planes.
    SetLens(Camera),
    SetTour(Tour),
    /// Writes the scattered items of one kind into the file, and selects the one with this index.
    KeepScattered {
        kind: ItemKind,
        index: u32,
    },
    /// Changes no text, but must not overtake the edits before it. The same holds for `EndGesture`.
    Select(Selection),
    /// Makes the next change an undo step of its own.
    EndGesture,
}

/// Something that ends the work on the present scene.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Departure {
    Quit,
    /// A file, or a built-in scene's name.
    Open(PathBuf),
    /// Another of the present glTF file's scenes.
    OpenModelScene(usize),
    /// The present glTF file in another of its material variants, or in none.
    OpenVariant(Option<String>),
    Reload,
    /// The scene of a lesson, at this step.
    OpenGuide(GuideStep),
    /// A file of edits that an earlier run has left.
    OpenRescue(PathBuf),
}

#[derive(Debug)]
pub enum Reply {
    AskAboutEdits(Departure),
    AskWhereToSave {
        suggestion: PathBuf,
        then: Option<Departure>,
    },
    PathIsTaken(PathBuf),
    Chosen {
        browse: Browse,
        path: PathBuf,
    },
    /// The `froxel capture` command that gives the picture on screen.
    CaptureCommand(String),
}

/// How a file chooser ended.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Choice {
    File(PathBuf),
    Cancelled,
    /// No chooser could be shown, for this reason.
    Unavailable(String),
}

/// How far a request for a file chooser has got.
#[derive(Default)]
pub enum Browsing {
    #[default]
    No,
    /// Waiting for the window to show the chooser.
    Wanted(Browse),
    Open(Browse),
}

//! The workbench's side of the system's file chooser. The window shows it, and frames go on while it is open.

use super::requests::{Browse, Browsing, Choice, Reply};
use super::{Severity, Workbench};

impl Workbench {
    /// Whether a file chooser is open, or about to be.
    pub fn is_browsing(&self) -> bool {
        !matches!(self.browsing, Browsing::No)
    }

    /// The chooser to show, if one is wanted. [`Workbench::finish_browsing`] must follow.
    pub fn start_browsing(&mut self) -> Option<Browse> {
        let Browsing::Wanted(browse) = &self.browsing else { return None };
        let browse = browse.clone();
        self.browsing = Browsing::Open(browse.clone());
        Some(browse)
    }

    pub fn finish_browsing(&mut self, choice: Choice) {
        let Browsing::Open(browse) = std::mem::take(&mut self.browsing) else { return };
        match choice {
            Choice::File(path) => self.replies.push(Reply::Chosen { browse, path }),
            Choice::Cancelled => {}
            Choice::Unavailable(reason) => {
                self.say(Severity::Error, format!("No file chooser can open. Type the file's path instead. {reason}"));
            }
        }
    }

    /// One chooser at most is open.
    pub(super) fn browse(&mut self, browse: Browse) {
        if !self.is_browsing() {
            self.browsing = Browsing::Wanted(browse);
        }
    }
}

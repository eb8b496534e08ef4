//! What the real window does with the desktop around it: the file chooser, and the scale of a slow picture.

use super::*;
use std::os::unix::fs::PermissionsExt;

/// Stands in for zenity. It stays open until there is an answer, and an empty one is Cancel.
const ZENITY: &str = r#"#!/bin/sh
: > open
while [ -e open ] && [ ! -e answer ]; do /bin/sleep 0.05; done
read -r path < answer
/bin/rm open answer
[ -n "$path" ] && echo "$path"
"#;

impl Desktop {
    /// With no portal, no programs but those in the folder, and standard error in a file.
    fn open_bare(&self, size: UVec2) -> Window<'_> {
        let folder = self.folder.path();
        self.open_with(size, 1, |command| {
            command.env("DBUS_SESSION_BUS_ADDRESS", format!("unix:path={}/no-bus", folder.display()));
            command.env("PATH", folder).stderr(std::fs::File::create(folder.join("stderr")).unwrap());
        })
    }

    /// The window prints a message once a frame has shown it.
    fn times_said(&self, text: &str) -> usize {
        std::fs::read_to_string(self.folder.path().join("stderr")).unwrap().matches(text).count()
    }

    fn answer(&self, path: &str) {
        std::fs::rename(self.folder.write("answer.part", format!("{path}\n")), self.folder.path().join("answer"))
            .unwrap();
    }
}

impl Window<'_> {
    /// Opens the dialog unless it is open, and presses the first button that is enabled.
    fn press_browse(&self) {
        // The path field is the only wide patch with a white edge.
        let has_focused_field = || Patch::find(&self.picture(), Color32::WHITE, UVec2::new(100, 1)).is_some();
        self.desktop.press_with_ctrl("o");
        wait_until("the path field", has_focused_field);
        self.desktop.xdotool("key Tab");
        wait_until("the focus to move on", || !has_focused_field());
        self.desktop.xdotool("key Return");
    }
}

#[test]
fn frames_go_on_behind_the_file_chooser_and_only_a_missing_one_is_an_error() {
    let desktop = Desktop::start();
    desktop.folder.write("other.toml", SCENE);
    let window = desktop.open_bare(UVec2::new(500, 300));
    window.wait_for_title("Froxel: scene.toml");
    assert_eq!(desktop.xdotool("search --class ^froxel$").trim(), window.id);
    let is_chooser_open = || desktop.folder.path().join("open").exists();

    let zenity = desktop.folder.write("zenity", ZENITY);
    std::fs::set_permissions(&zenity, std::fs::Permissions::from_mode(0o755)).unwrap();
    window.press_browse();
    wait_until("the chooser", is_chooser_open);
    desktop.folder.write("scene.toml", format!("{SCENE}\n# changed"));
    wait_until("a frame behind the chooser", || desktop.times_said("Reloaded") > 0);
    desktop.answer("");
    wait_until("Cancel", || !is_chooser_open());
    // Cancel itself shows nothing, so another reload tells when the window has got past it.
    desktop.folder.write("post.wgsl", format!("{}\n", include_str!("../../../shaders/post.wgsl")));
    wait_until("a frame after Cancel", || desktop.times_said("Shaders reloaded") > 0);

    window.press_browse();
    wait_until("the chooser", is_chooser_open);
    desktop.answer("other.toml");
    window.wait_for_title("Froxel: other.toml");
    assert_eq!(desktop.times_said("error"), 0);

    std::fs::remove_file(zenity).unwrap();
    window.press_browse();
    wait_until("the error", || desktop.times_said("error: No file chooser can open") == 1);
}

#[test]
fn a_window_that_lowers_its_scale_idles_on_the_captured_picture() {
    let desktop = Desktop::start();
    // The settings that the window would choose by its adapter are stated.
    desktop.folder.write("scene.toml", SCENE.replace("render_scale = 1", "quality = 'basic'"));
    let window = desktop.open_bare(UVec2::new(900, 500));
    window.wait_to_show("", 350..420);
    window.wait_until_idle();
    window.wait_to_show("", 350..420);
    let is_software = renderer_of(desktop.saved_scene()).gpu().is_software();
    assert_eq!(desktop.times_said("render scale lowered to 0.7 while the picture moves"), usize::from(is_software));
}

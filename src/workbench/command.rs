//! The `froxel capture` command that gives the picture on screen.

use super::Workbench;
use super::files::is_of_a_tool;
use super::open::placed_camera;
use crate::geometry::Projection;
use crate::scene::{Camera, CompareMode, QueryShape};

/// So that a shell takes the text as one argument, and as nothing else.
fn quoted(text: &str) -> String {
    let is_plain = |c: char| c.is_alphanumeric() || "-_./=:".contains(c) || c == ',' && !cfg!(windows);
    match !text.is_empty() && text.chars().all(is_plain) {
        true => text.into(),
        // PowerShell doubles a quote within quotes.
        false => format!("'{}'", text.replace('\'', if cfg!(windows) { "''" } else { r"'\''" })),
    }
}

impl Workbench {
    /// Without the program's name. Unsaved edits are not in the file that they name.
    pub fn capture_arguments(&self) -> Vec<String> {
        let (request, scene, settings) = (&self.record().request, self.renderer.scene(), self.settings());
        let name = if request.name.exists() { std::path::absolute(&request.name).ok() } else { None };
        let mut arguments = vec!["capture".into(), name.as_ref().unwrap_or(&request.name).to_string_lossy().into()];
        let mut option = |name: &str, value: String| arguments.extend([name.into(), value]);
        option("-o", "frame.png".into());
        option("--size", format!("{}x{}", self.size.x, self.size.y));
        if self.renderer.seconds() != 0.0 {
            option("--time", self.renderer.seconds().to_string());
        }
        request.model_scene.iter().for_each(|chosen| option("--scene", chosen.clone()));
        if let Some(Camera { position, look_at, projection, .. }) = self.renderer.own_camera() {
            option(
                "--camera",
                [position, look_at].map(|point| point.to_array().map(|x| x.to_string()).join(",")).join(","),
            );
            if let Projection::Orthographic { height } = projection
                && projection != placed_camera(scene, position, look_at).projection
            {
                option("--ortho-height", height.to_string());
            }
        } else if let Some((name, _)) = scene.named_cameras.iter().skip(1).find(|(_, named)| *named == scene.camera) {
            option("--camera", name.clone());
        }
        let shows = |key: &str| {
            key.starts_with("query.") && settings.query != QueryShape::None
                || key.starts_with("compare.") && settings.compare != CompareMode::Off
        };
        // What the window chose for its adapter is part of the picture, but a lowered scale is only for speed.
        let is_lowered =
            |key: &str| key == "render_scale" && self.changed_settings().all(|(changed, _)| changed != key);
        for (key, value) in settings.changes_from(&self.record().own_settings) {
            if (!is_of_a_tool(key) || shows(key)) && !is_lowered(key) {
                option("--set", format!("{key}={}", value.to_string().replace([' ', '[', ']'], "")));
            }
        }
        for (key, value) in self.tools.second_changes.iter().filter(|_| settings.compare != CompareMode::Off) {
            option("--versus", format!("{key}={value}"));
        }
        arguments.extend(request.allow_outside_files.then(|| "--allow-outside-files".into()));
        arguments
    }

    pub fn capture_command(&self) -> String {
        self.capture_arguments().iter().fold("froxel".into(), |command, argument| command + " " + &quoted(argument))
    }
}

#[cfg(all(test, unix))]
mod tests {
    #[test]
    fn a_shell_reads_a_quoted_name_back_as_it_was() {
        for name in ["plain.toml", "two words", "it's $HOME; `id` \"x\" \\ *", "", "❤\n#"] {
            let output =
                std::process::Command::new("sh").args(["-c", &format!("printf %s {}", super::quoted(name))]).output();
            assert_eq!(String::from_utf8(output.unwrap().stdout).unwrap(), name);
        }
    }
}

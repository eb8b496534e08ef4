//! The `froxel capture` command that gives the picture on screen.

use super::Workbench;
use super::files::is_of_a_tool;
use super::open::placed_camera;
use crate::geometry::Projection;
use crate::scene::{Camera, CompareMode, QueryShape};

/// So that a shell takes the text as one argument, and as nothing else.
fn quoted(text: &str) -> String {
    let is_plain = |c: char| c.is_alphanumeric() || "-_./=:".contains(c) || c == ',' && !cfg!(windows);
    if !text.is_empty() && text.chars().all(is_plain) {
        return text.into();
    }
    // PowerShell doubles a quote within quotes.
    let escaped_quote = if cfg!(windows) { "''" } else { r"'\''" };
    format!("'{}'", text.replace('\'', escaped_quote))
}

impl Workbench {
    /// Without the program's name. Unsaved edits are not in the file that they name.
    pub fn capture_arguments(&self) -> Vec<String> {
        let request = &self.record().request;
        let scene = self.renderer.scene();
        let settings = self.settings();
        // A file gets its whole path, so that the command works in any folder. A built-in scene keeps its name.
        let whole_path = if request.name.exists() { std::path::absolute(&request.name).ok() } else { None };
        let name = whole_path.as_ref().unwrap_or(&request.name);
        let mut arguments = vec!["capture".into(), name.to_string_lossy().into()];
        let mut option = |name: &str, value: String| arguments.extend([name.into(), value]);
        option("-o", "frame.png".into());
        option("--size", format!("{}x{}", self.size.x, self.size.y));
        if self.renderer.seconds() != 0.0 {
            option("--time", self.renderer.seconds().to_string());
        }
        if let Some(model_scene) = &request.model_scene {
            option("--scene", model_scene.clone());
        }
        if let Some(variant) = &request.variant {
            option("--variant", variant.clone());
        }
        if let Some(Camera { position, look_at, projection, .. }) = self.renderer.own_camera() {
            let with_commas =
                |point| scene.position_in_file(point).to_array().map(|metres| metres.to_string()).join(",");
            option("--camera", format!("{},{}", with_commas(position), with_commas(look_at)));
            if let Projection::Orthographic { height } = projection
                && projection != placed_camera(scene, position, look_at).projection
            {
                option("--ortho-height", height.to_string());
            }
        } else if let Some((name, _)) = scene.named_cameras.iter().skip(1).find(|(_, named)| *named == scene.camera) {
            option("--camera", name.clone());
        }
        let is_of_a_running_tool = |key: &str| {
            key.starts_with("query.") && settings.query != QueryShape::None
                || key.starts_with("compare.") && settings.compare != CompareMode::Off
        };
        // What the window chose for its adapter is part of the picture.
        for (key, value) in settings.assignments_from(&self.record().own_settings) {
            if !is_of_a_tool(key) || is_of_a_running_tool(key) {
                option("--set", format!("{key}={}", value.to_string().replace([' ', '[', ']'], "")));
            }
        }
        if settings.compare != CompareMode::Off {
            for (key, value) in &self.tools.second_changes {
                option("--versus", format!("{key}={value}"));
            }
        }
        if request.allow_outside_files {
            arguments.push("--allow-outside-files".into());
        }
        arguments
    }

    pub(super) fn capture_command(&self) -> String {
        let arguments: Vec<String> = self.capture_arguments().iter().map(|argument| quoted(argument)).collect();
        format!("froxel {}", arguments.join(" "))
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

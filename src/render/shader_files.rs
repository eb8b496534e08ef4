//! Runs edited shader files in place of those built into the program.

use super::passes::Passes;
use super::shaders::Shader;
use super::{RenderError, Renderer};
use crate::gpu::{Gpu, GpuError, ShaderEdits};
use std::sync::Arc;
use wgpu::naga;

/// Why edited shaders were not taken.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum ShaderError {
    #[error("shaders/{file}.wgsl, line {line}: {problem}")]
    Source { file: &'static str, line: usize, problem: String },
    #[error("the edited shaders do not fit the program: {0}")]
    Pipeline(String),
}

impl Shader {
    /// Checks the shader as the device would, without one.
    pub(super) fn checked(
        self,
        edits: &ShaderEdits,
        depth_samples: u32,
    ) -> Result<(naga::Module, naga::valid::ModuleInfo), ShaderError> {
        let source = self.assembled(edits, depth_samples);
        let fault = |span: Option<naga::Span>, problem: String| {
            let mut line = span.map_or(1, |span| span.location(&source).line_number as usize);
            // What follows the last file is generated, so a fault there is one of that file's end.
            let mut file = "";
            for (index, (name, text)) in self.files(edits).enumerate() {
                file = name;
                let length = text.lines().count();
                if line <= length || index + 1 == self.files(edits).count() {
                    line = line.min(length);
                    break;
                }
                line -= length;
            }
            ShaderError::Source { file, line, problem }
        };
        let module = naga::front::wgsl::parse_str(&source)
            .map_err(|error| fault(error.labels().next().map(|(span, _)| span), error.message().into()))?;
        let info = naga::valid::Validator::new(naga::valid::ValidationFlags::all(), Default::default())
            .validate(&module)
            .map_err(|error| fault(error.spans().last().map(|(span, _)| *span), causes(error.as_inner())))?;
        Ok((module, info))
    }
}

fn causes(error: &dyn std::error::Error) -> String {
    std::iter::successors(Some(error), |error| error.source()).map(ToString::to_string).collect::<Vec<_>>().join(": ")
}

impl Renderer {
    /// Takes the files' texts by name, without `.wgsl`, and tries them on a frame. If they fail, the old ones stay.
    pub(crate) fn set_shaders(&mut self, edits: ShaderEdits, trial_target: &wgpu::Texture) -> Result<(), ShaderError> {
        Shader::ALL.iter().try_for_each(|shader| shader.checked(&edits, 1).map(drop))?;
        let mut gpu: Gpu = self.gpu().clone();
        gpu.shader_edits = Arc::new(edits);
        let scope = gpu.device.push_error_scope(wgpu::ErrorFilter::Validation);
        let mut old = None;
        let drawn = Passes::new(&gpu).map_err(RenderError::from).and_then(|passes| {
            old = Some(std::mem::replace(&mut self.passes, passes));
            self.render(trial_target)
        });
        let refusal = pollster::block_on(scope.pop()).map(|error| GpuError::Device(error.to_string()).into());
        let failure = refusal.or(drawn.err());
        match &failure {
            None => {
                self.meter = super::exposure::Meter::new(&gpu);
                self.recorder.gpu = gpu;
            }
            Some(_) => old.into_iter().for_each(|old| self.passes = old),
        }
        // Both were drawn by other shaders, or lost with the failed frame.
        self.world.shadows.plan.forget_tiles();
        self.recapture_probes();
        failure.map_or(Ok(()), |error| Err(ShaderError::Pipeline(error.to_string())))
    }
}

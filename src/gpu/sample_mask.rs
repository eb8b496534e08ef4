//! Mends the SPIR-V of a fragment shader that writes `@builtin(sample_mask)`.
//!
//! Vulkan wants the mask in an array of words. naga declares a bare word, which is invalid, so a driver may do anything
//! with it: <https://github.com/gfx-rs/wgpu/issues/7311>. Such a shader is therefore translated here and not by wgpu.

use super::device::Gpu;
use naga::back::{pipeline_constants::process_overrides, spv};
use naga::proc::{BoundsCheckPolicies, BoundsCheckPolicy};

// The numbers of the SPIR-V specification.
const HEADER_WORDS: usize = 5;
/// The word of the header that holds the first unused id.
const ID_BOUND: usize = 3;
const OP_TYPE_ARRAY: u32 = 28;
const OP_TYPE_POINTER: u32 = 32;
const OP_CONSTANT: u32 = 43;
const OP_VARIABLE: u32 = 59;
const OP_STORE: u32 = 62;
const OP_DECORATE: u32 = 71;
const OP_COMPOSITE_CONSTRUCT: u32 = 80;
const STORAGE_OUTPUT: u32 = 3;
const DECORATION_BUILT_IN: u32 = 11;
const BUILT_IN_SAMPLE_MASK: u32 = 20;

/// Valid SPIR-V for one fragment entry point. Only [`MendedSpirv::new`] makes it, which is why it can be trusted.
pub struct MendedSpirv {
    entry: String,
    words: Vec<u32>,
}

impl MendedSpirv {
    /// None if the module has no such entry point, or lacks one of the `override` constants.
    pub fn new(
        module: &naga::Module,
        info: &naga::valid::ModuleInfo,
        entry: &str,
        constants: &[(&str, f64)],
    ) -> Option<Self> {
        let stage = spv::PipelineOptions { shader_stage: naga::ShaderStage::Fragment, entry_point: entry.into() };
        let constants = constants.iter().map(|&(name, value)| (name.into(), value)).collect();
        let (module, info) = process_overrides(module, info, Some((stage.shader_stage, entry)), &constants).ok()?;
        let options = spv::Options {
            flags: spv::WriterFlags::empty(),
            bounds_check_policies: BoundsCheckPolicies {
                index: BoundsCheckPolicy::Restrict,
                image_load: BoundsCheckPolicy::Restrict,
                // wgpu turns on Vulkan's `robustBufferAccess`, so the device checks these.
                buffer: BoundsCheckPolicy::Unchecked,
                ..Default::default()
            },
            ..Default::default()
        };
        let words = spv::write_vec(&module, &info, &options, Some(&stage)).ok()?;
        Some(Self { entry: entry.into(), words: with_mask_in_array(&words) })
    }

    #[cfg(test)]
    pub fn words(&self) -> &[u32] {
        &self.words
    }

    /// The pipeline's layout must give the stage every binding that it uses, numbered from 0 without gaps.
    pub fn create_module(&self, gpu: &Gpu) -> wgpu::ShaderModule {
        let entry_point =
            wgpu::PassthroughShaderEntryPoint { name: self.entry.as_str().into(), workgroup_size: (0, 0, 0) };
        let descriptor = wgpu::ShaderModuleDescriptorPassthrough {
            label: Some(&self.entry),
            entry_points: vec![entry_point].into(),
            spirv: Some(self.words.as_slice().into()),
            ..Default::default()
        };
        #[expect(unsafe_code)]
        // SAFETY: the words are naga's translation of a module that it has validated, with checks of bounds, and the
        // mend changes one output's type. The caller has held the shader's bindings against the pipeline's layout.
        unsafe {
            gpu.device().create_shader_module_passthrough(descriptor)
        }
    }
}

struct Instruction<'a> {
    opcode: u32,
    operands: &'a [u32],
}

/// An instruction's first word holds its opcode in the low half, and its length in words in the high half.
fn instructions(spirv: &[u32]) -> Vec<Instruction<'_>> {
    let mut instructions = Vec::new();
    let mut rest = &spirv[HEADER_WORDS..];
    while let Some(first) = rest.first() {
        let length = (first >> 16) as usize;
        instructions.push(Instruction { opcode: first & 0xffff, operands: &rest[1..length] });
        rest = &rest[length..];
    }
    instructions
}

fn emit(spirv: &mut Vec<u32>, opcode: u32, operands: &[u32]) {
    let length = 1 + operands.len() as u32;
    spirv.push(length << 16 | opcode);
    spirv.extend(operands);
}

fn new_id(spirv: &mut [u32]) -> u32 {
    spirv[ID_BOUND] += 1;
    spirv[ID_BOUND] - 1
}

/// The ids of the output variable, and of the type that it holds.
struct MaskOutput {
    variable: u32,
    content_type: u32,
}

fn find_mask_output(instructions: &[Instruction]) -> Option<MaskOutput> {
    let operands_of = |opcode| instructions.iter().filter(move |one| one.opcode == opcode).map(|one| one.operands);
    let is_mask =
        |id| operands_of(OP_DECORATE).any(|operands| operands == [id, DECORATION_BUILT_IN, BUILT_IN_SAMPLE_MASK]);
    for operands in operands_of(OP_VARIABLE) {
        if let [pointer_type, variable, STORAGE_OUTPUT] = *operands
            && is_mask(variable)
            && let Some(&[_, _, content_type]) = operands_of(OP_TYPE_POINTER).find(|pointer| pointer[0] == pointer_type)
        {
            return Some(MaskOutput { variable, content_type });
        }
    }
    None
}

/// Turns `mask: u32` into `mask: array<u32, 1>`, and each `mask = value` into `mask = array(value)`.
fn with_mask_in_array(spirv: &[u32]) -> Vec<u32> {
    let instructions = instructions(spirv);
    let Some(mask) = find_mask_output(&instructions) else { return spirv.to_vec() };

    let mut mended = spirv[..HEADER_WORDS].to_vec();
    let array_type = new_id(&mut mended);
    for Instruction { opcode, operands } in instructions {
        match (opcode, operands) {
            (OP_VARIABLE, &[_, variable, _]) if variable == mask.variable => {
                let length = new_id(&mut mended);
                let pointer_type = new_id(&mut mended);
                emit(&mut mended, OP_CONSTANT, &[mask.content_type, length, 1]);
                emit(&mut mended, OP_TYPE_ARRAY, &[array_type, mask.content_type, length]);
                emit(&mut mended, OP_TYPE_POINTER, &[pointer_type, STORAGE_OUTPUT, array_type]);
                emit(&mut mended, OP_VARIABLE, &[pointer_type, variable, STORAGE_OUTPUT]);
            }
            (OP_STORE, &[variable, value]) if variable == mask.variable => {
                let array = new_id(&mut mended);
                emit(&mut mended, OP_COMPOSITE_CONSTRUCT, &[array_type, array, value]);
                emit(&mut mended, OP_STORE, &[variable, array]);
            }
            _ => emit(&mut mended, opcode, operands),
        }
    }
    mended
}

#[cfg(test)]
mod tests {
    use super::*;

    fn is_mask_an_array(spirv: &[u32]) -> bool {
        let instructions = instructions(spirv);
        let mask = find_mask_output(&instructions).unwrap();
        instructions.iter().any(|one| one.opcode == OP_TYPE_ARRAY && one.operands[0] == mask.content_type)
    }

    #[test]
    fn the_mask_becomes_an_array() {
        let wgsl = "@fragment fn main() -> @builtin(sample_mask) u32 { return 5u; }";
        let module = naga::front::wgsl::parse_str(wgsl).unwrap();
        let mut validator = naga::valid::Validator::new(naga::valid::ValidationFlags::all(), Default::default());
        let info = validator.validate(&module).unwrap();

        let from_naga = spv::write_vec(&module, &info, &Default::default(), None).unwrap();
        assert!(!is_mask_an_array(&from_naga), "naga has been mended, so this file can go");
        assert!(is_mask_an_array(MendedSpirv::new(&module, &info, "main", &[]).unwrap().words()));
    }
}

//! Finds what FXC refuses. That is the compiler which DirectX 12 falls back on when a program brings no other.

use wgpu::naga::{self, AddressSpace, Block, Expression, Handle, SampleLevel, Statement, TypeInner};

pub fn refused_by_fxc(
    module: &naga::Module,
    function: &naga::Function,
    info: &naga::valid::FunctionInfo,
) -> Vec<String> {
    let mut faults = Vec::new();
    for statement in statements_in(&function.body) {
        match *statement {
            Statement::Store { pointer, .. } if !is_addressable(module, function, info, pointer) => {
                faults.push("a store by a variable index into a vector, a matrix or a struct's array".into());
            }
            Statement::Loop { ref body, .. } if takes_derivatives(module, function, body) => {
                faults.push("a derivative in a loop".into());
            }
            _ => {}
        }
    }
    faults
}

/// At any depth.
fn statements_in(block: &Block) -> Vec<&Statement> {
    let mut statements = Vec::new();
    for statement in block {
        statements.push(statement);
        let inner_blocks = match statement {
            Statement::Block(inner) => vec![inner],
            Statement::If { accept, reject, .. } => vec![accept, reject],
            Statement::Switch { cases, .. } => cases.iter().map(|case| &case.body).collect(),
            Statement::Loop { body, continuing, .. } => vec![body, continuing],
            _ => Vec::new(),
        };
        statements.extend(inner_blocks.into_iter().flat_map(statements_in));
    }
    statements
}

/// A thread's own variables live in registers. Of those, FXC can index only a variable that is itself an array.
fn is_addressable(
    module: &naga::Module,
    function: &naga::Function,
    info: &naga::valid::FunctionInfo,
    pointer: Handle<Expression>,
) -> bool {
    match function.expressions[pointer] {
        Expression::AccessIndex { base, .. } => is_addressable(module, function, info, base),
        Expression::Access { base, .. } => match *info[base].ty.inner_with(&module.types) {
            TypeInner::Pointer { base: indexed, space: AddressSpace::Function | AddressSpace::Private } => {
                let is_array = matches!(module.types[indexed].inner, TypeInner::Array { .. });
                let is_member = matches!(function.expressions[base], Expression::AccessIndex { .. });
                is_array && !is_member && is_addressable(module, function, info, base)
            }
            TypeInner::ValuePointer { space: AddressSpace::Function | AddressSpace::Private, .. } => false,
            _ => true,
        },
        _ => true,
    }
}

/// FXC would have to unroll a loop that does, and it cannot tell how often one of naga's loops runs.
fn takes_derivatives(module: &naga::Module, function: &naga::Function, block: &Block) -> bool {
    statements_in(block).into_iter().any(|statement| match statement {
        Statement::Emit(emitted) => emitted.clone().any(|value| {
            matches!(
                function.expressions[value],
                Expression::Derivative { .. }
                    | Expression::ImageSample { level: SampleLevel::Auto | SampleLevel::Bias(_), .. }
            )
        }),
        Statement::Call { function: callee, .. } => {
            let callee = &module.functions[*callee];
            takes_derivatives(module, callee, &callee.body)
        }
        _ => false,
    })
}

//! Finds arithmetic whose argument cannot be shown to lie in its domain. shaders/lib/guarded.wgsl has the remedies.

use super::ranges::Values;
use wgpu::naga::{self, BinaryOperator, Expression, Handle, MathFunction, ScalarKind};

pub fn unguarded_arithmetic(
    module: &naga::Module,
    function: &naga::Function,
    info: &naga::valid::FunctionInfo,
) -> Vec<String> {
    let values = Values::of(module, function);
    let mut faults = Vec::new();
    for (handle, expression) in function.expressions.iter() {
        match *expression {
            Expression::Binary { op: BinaryOperator::Divide | BinaryOperator::Modulo, right, .. } => {
                // WGSL defines an integer's division by zero.
                let is_float = info[handle].ty.inner_with(&module.types).scalar_kind() == Some(ScalarKind::Float);
                if is_float && !is_nonzero(values, right) && !values.is_count(right) {
                    faults.push("a divisor may be zero".into());
                }
            }
            Expression::Math { fun, arg, arg1, .. } if !is_in_domain(values, fun, arg, arg1.unwrap_or(arg)) => {
                faults.push(format!("an argument of {fun:?} may be outside its domain"));
            }
            _ => {}
        }
    }
    faults
}

fn is_in_domain(values: Values, function: MathFunction, first: Handle<Expression>, second: Handle<Expression>) -> bool {
    let range = values.range(first);
    match function {
        MathFunction::Sqrt => range.min >= 0.0,
        MathFunction::InverseSqrt | MathFunction::Log | MathFunction::Log2 | MathFunction::Pow => range.is_positive(),
        MathFunction::Acos | MathFunction::Asin => range.min >= -1.0 && range.max <= 1.0,
        MathFunction::Atan2 => is_nonzero(values, second),
        MathFunction::SmoothStep => range.max < values.range(second).min,
        MathFunction::Normalize | MathFunction::Tan | MathFunction::Acosh | MathFunction::Atanh => false,
        _ => true,
    }
}

fn is_nonzero(values: Values, value: Handle<Expression>) -> bool {
    let range = values.range(value);
    if range.is_positive() || -range.max >= f32::MIN_POSITIVE.into() {
        return true;
    }
    match values.expressions[value] {
        Expression::Splat { value, .. } => is_nonzero(values, value),
        Expression::Select { condition, accept, reject } => {
            is_nonzero(values, accept) && tests_for_near_zero(values, condition, reject)
        }
        _ => values.returned_for(value).is_some_and(|(callee, returned)| is_nonzero(callee, returned)),
    }
}

/// Whether `condition` is `abs(value) < something positive`.
fn tests_for_near_zero(values: Values, condition: Handle<Expression>, value: Handle<Expression>) -> bool {
    let Expression::Binary { op: BinaryOperator::Less, left, right } = values.expressions[condition] else {
        return false;
    };
    let is_size =
        matches!(values.expressions[left], Expression::Math { fun: MathFunction::Abs, arg, .. } if arg == value);
    is_size && values.range(right).is_positive()
}

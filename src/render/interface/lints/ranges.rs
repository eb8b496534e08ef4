//! Interval arithmetic over naga's expressions: bounds on a value that hold on any card, for any input.

use wgpu::naga::{self, BinaryOperator, Expression, Handle, Literal, MathFunction, ScalarKind, Statement, TypeInner};

/// Fields of uniforms that the CPU never lets fall to zero.
const POSITIVE_FIELDS: [&str; 3] = ["size_pixels", "first_slice", "slice_scale"];
/// WGSL allows a division or a root to be off by a few units in the last place.
const INEXACT_SHARE: f64 = 1e-6;

/// Holds every component of a value.
#[derive(Clone, Copy, Debug)]
pub struct Range {
    pub min: f64,
    pub max: f64,
}

impl Range {
    const ANY: Self = Self { min: f32::MIN as f64, max: f32::MAX as f64 };

    fn at(value: f64) -> Self {
        Self { min: value, max: value }
    }

    /// The floats on either side of an exact result.
    fn rounded(exact: f64) -> Self {
        let nearest = (exact as f32).clamp(f32::MIN, f32::MAX);
        let below = if f64::from(nearest) > exact { nearest.next_down() } else { nearest };
        let above = if f64::from(nearest) < exact { nearest.next_up() } else { nearest };
        Self { min: below.max(f32::MIN).into(), max: above.min(f32::MAX).into() }
    }

    fn at_least(min: f64) -> Self {
        Self { min, ..Self::ANY }
    }

    /// A card may flush anything smaller than a normal float to zero.
    pub fn is_positive(self) -> bool {
        self.min >= f32::MIN_POSITIVE.into()
    }

    fn union(self, other: Self) -> Self {
        Self { min: self.min.min(other.min), max: self.max.max(other.max) }
    }

    /// For an operation whose extremes lie at the ends of its operands' ranges.
    fn combined(self, other: Self, operation: fn(f64, f64) -> f64) -> Self {
        let ends = [(self.min, other.min), (self.min, other.max), (self.max, other.min), (self.max, other.max)];
        ends.into_iter().map(|(a, b)| Self::rounded(operation(a, b))).reduce(Self::union).unwrap()
    }

    fn clamped(self, low: Self, high: Self) -> Self {
        self.combined(low, f64::max).combined(high, f64::min)
    }

    fn inexact(self) -> Self {
        self.combined(Self { min: 1.0 - INEXACT_SHARE, max: 1.0 + INEXACT_SHARE }, |a, b| a * b)
    }
}

/// The expressions of one function, or those of a module's constants.
#[derive(Clone, Copy)]
pub struct Values<'a> {
    module: &'a naga::Module,
    arguments: &'a [naga::FunctionArgument],
    pub expressions: &'a naga::Arena<Expression>,
}

impl<'a> Values<'a> {
    pub fn of(module: &'a naga::Module, function: &'a naga::Function) -> Self {
        Self { module, arguments: &function.arguments, expressions: &function.expressions }
    }

    pub fn range(self, value: Handle<Expression>) -> Range {
        match self.expressions[value] {
            Expression::Literal(Literal::F32(number)) => Range::at(number.into()),
            Expression::ZeroValue(_) => Range::at(0.0),
            Expression::Constant(constant) => {
                let constants = Self { expressions: &self.module.global_expressions, ..self };
                constants.range(self.module.constants[constant].init)
            }
            Expression::Compose { ref components, .. } => {
                components.iter().map(|&component| self.range(component)).reduce(Range::union).unwrap()
            }
            _ if self.is_positive_field(value) => Range::at_least(f32::MIN_POSITIVE.into()),
            Expression::Splat { value: whole, .. }
            | Expression::Swizzle { vector: whole, .. }
            | Expression::Load { pointer: whole }
            | Expression::AccessIndex { base: whole, .. } => self.range(whole),
            Expression::Select { accept, reject, .. } => self.range(accept).union(self.range(reject)),
            Expression::Binary { op, left, right } => self.range_of_operator(op, left, right),
            Expression::Math { fun, arg, arg1, arg2, .. } => self.range_of_function(fun, arg, [arg1, arg2]),
            _ => self.returned_for(value).map_or(Range::ANY, |(callee, returned)| callee.range(returned)),
        }
    }

    /// Whether it is an integer made into a float. A zero there is exact, and so would show on any adapter.
    pub fn is_count(self, value: Handle<Expression>) -> bool {
        match self.expressions[value] {
            Expression::Splat { value, .. } => self.is_count(value),
            Expression::As { kind: ScalarKind::Float, convert: Some(_), .. } => true,
            _ => false,
        }
    }

    /// For the result of a call: what the callee returns, if it returns in one place only, outside any branch.
    pub fn returned_for(self, value: Handle<Expression>) -> Option<(Values<'a>, Handle<Expression>)> {
        let Expression::CallResult(callee) = self.expressions[value] else { return None };
        let callee = &self.module.functions[callee];
        let is_straight = |statement: &&Statement| matches!(statement, Statement::Emit(_) | Statement::Call { .. });
        match callee.body.iter().find(|statement| !is_straight(statement))? {
            Statement::Return { value } => Some((Self::of(self.module, callee), (*value)?)),
            _ => None,
        }
    }

    fn range_of_operator(self, operator: BinaryOperator, left: Handle<Expression>, right: Handle<Expression>) -> Range {
        let a = self.range(left);
        let b = self.range(right);
        match operator {
            BinaryOperator::Add => a.combined(b, |a, b| a + b),
            BinaryOperator::Subtract => a.combined(b, |a, b| a - b),
            BinaryOperator::Multiply if left == right && a.min < 0.0 => Range::at_least(0.0),
            BinaryOperator::Multiply => a.combined(b, |a, b| a * b),
            BinaryOperator::Divide if b.is_positive() => a.combined(b, |a, b| a / b).inexact(),
            _ => Range::ANY,
        }
    }

    fn range_of_function(
        self,
        function: MathFunction,
        first: Handle<Expression>,
        others: [Option<Handle<Expression>>; 2],
    ) -> Range {
        let a = self.range(first);
        let [b, c] = others.map(|argument| argument.map_or(Range::ANY, |argument| self.range(argument)));
        match function {
            MathFunction::Max => a.combined(b, f64::max),
            MathFunction::Min => a.combined(b, f64::min),
            MathFunction::Clamp => a.clamped(b, c),
            MathFunction::Saturate => a.clamped(Range::at(0.0), Range::at(1.0)),
            MathFunction::Sqrt => Range { min: a.min.max(0.0).sqrt(), max: a.max.max(0.0).sqrt() }.inexact(),
            MathFunction::Dot if others[0] == Some(first) => Range::at_least(0.0),
            MathFunction::Abs | MathFunction::Length => Range::at_least(0.0),
            _ => Range::ANY,
        }
    }

    fn is_positive_field(self, value: Handle<Expression>) -> bool {
        self.member_named_by(value).is_some_and(|member| POSITIVE_FIELDS.contains(&member.name.as_deref().unwrap()))
    }

    /// For a path such as `shading.grid.first_slice`, which starts at a global or at an argument.
    fn member_named_by(self, value: Handle<Expression>) -> Option<&'a naga::StructMember> {
        let Expression::AccessIndex { base, index } = self.expressions[value] else { return None };
        let base_type = match self.expressions[base] {
            Expression::GlobalVariable(global) => self.module.global_variables[global].ty,
            Expression::FunctionArgument(position) => self.arguments[position as usize].ty,
            _ => self.member_named_by(base)?.ty,
        };
        let TypeInner::Struct { members, .. } = &self.module.types[base_type].inner else { return None };
        Some(&members[index as usize])
    }
}

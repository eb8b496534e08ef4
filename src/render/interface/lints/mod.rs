//! Reads the shaders for faults that no software adapter would show.

mod domains;
mod fxc;
mod ranges;

use super::shaders::ShaderFiles;
use std::collections::BTreeSet;
use wgpu::naga;

/// Describes each fault that it finds in a function.
type Lint = fn(&naga::Module, &naga::Function, &naga::valid::FunctionInfo) -> Vec<String>;

fn faults_in(module: &naga::Module, info: &naga::valid::ModuleInfo, lint: Lint) -> Vec<String> {
    let helpers = module.functions.iter().map(|(handle, function)| (function, &info[handle]));
    let entry_points = module.entry_points.iter().enumerate();
    let functions = helpers.chain(entry_points.map(|(index, entry)| (&entry.function, info.get_entry_point(index))));

    let mut faults = Vec::new();
    for (function, function_info) in functions {
        let name = function.name.as_deref().unwrap_or_default();
        faults.extend(lint(module, function, function_info).iter().map(|fault| format!("{name}: {fault}")));
    }
    faults
}

fn assert_no_shader_has(lint: Lint) {
    let mut faults = BTreeSet::new();
    // Linking keeps only what is used, so the library files are reached through those that import them.
    for (file, _) in ShaderFiles::built_in().filter(|(file, _)| !file.starts_with("lib/")) {
        let (module, info) = match file {
            "standalone/bvh" => {
                parsed(crate::spatial::PackedNode::WGSL, "@group(0) @binding(0) var<storage> bvh: array<BvhNode>;")
            }
            _ => ShaderFiles::default().validate(file, 1).unwrap(),
        };
        faults.extend(faults_in(&module, &info, lint));
    }
    assert!(faults.is_empty(), "{faults:#?}");
}

fn parsed(library: &str, wgsl: &str) -> (naga::Module, naga::valid::ModuleInfo) {
    let module = naga::front::wgsl::parse_str(&format!("{library}\n{wgsl}")).unwrap();
    let mut validator = naga::valid::Validator::new(naga::valid::ValidationFlags::all(), Default::default());
    let info = validator.validate(&module).unwrap();
    (module, info)
}

/// The faults in a function with this body.
fn count_faults(body: &str, lint: Lint) -> usize {
    let (_, guarded) = ShaderFiles::built_in().find(|&(file, _)| file == "lib/guarded").unwrap();
    let declarations = "struct Stack { items: array<f32, 4> }
        var<private> stack: Stack;
        var<private> items: array<f32, 4>;
        fn slope(x: f32) -> f32 { return dpdx(x); }";
    let (module, info) = parsed(guarded, &format!("{declarations} fn f(x: f32, v: vec3f, n: u32) {{ {body} }}"));
    faults_in(&module, &info, lint).len()
}

#[test]
fn every_root_power_logarithm_and_division_stays_in_its_domain() {
    assert_no_shader_has(domains::unguarded_arithmetic);
}

#[test]
fn unguarded_arithmetic_is_told_from_guarded() {
    for (unguarded, guarded) in [
        ("sqrt(1.0 - f32(n) / f32(n))", "safe_sqrt(1.0 - f32(n) / f32(n))"),
        ("sqrt(1.0 - x * x)", "sqrt(1.0 - saturate(x * x))"),
        ("sqrt(1.0 - sqrt(saturate(x)))", "sqrt(dot(v, v) + x * x)"),
        ("inverseSqrt(dot(v, v))", "inverseSqrt(positive(dot(v, v)))"),
        ("pow(abs(v), v)", "safe_pow(v, x)"),
        ("log2(abs(x))", "log2(1.0 + abs(x))"),
        ("acos(dot(v, v))", "safe_acos(dot(v, v))"),
        ("atan2(x, x)", "safe_atan2(x, x)"),
        ("normalize(v)", "safe_normalize(v)"),
        ("1.0 / x", "1.0 / nonzero(x)"),
        ("1.0 / (positive(x) * positive(x))", "1.0 / positive(x * x)"),
        ("1.0 / ((max(x, 1e-10) + 1.0) - 1.0)", "1.0 / ((max(x, 0.5) + 1.0) - 1.0)"),
        ("v / vec3f(1.0, x, 1.0)", "v / max(v, vec3f(TINY))"),
        ("smoothstep(x, 1.0, x)", "smoothstep(0.5, 1.0, x)"),
    ] {
        assert_eq!(count_faults(&format!("_ = {unguarded};"), domains::unguarded_arithmetic), 1, "{unguarded}");
        assert_eq!(count_faults(&format!("_ = {guarded};"), domains::unguarded_arithmetic), 0, "{guarded}");
    }
}

#[test]
fn no_shader_has_what_fxc_refuses() {
    assert_no_shader_has(fxc::refused_by_fxc);
}

#[test]
fn what_fxc_refuses_is_told_from_what_it_takes() {
    for (refused, taken) in [
        ("stack.items[n] = x;", "items[n] = stack.items[n];"),
        ("var w = v; if x > 0.0 { w[n] = x; }", "var w = v; w[1] = v[n];"),
        ("for (var i = 0u; i < n; i++) { _ = fwidth(x); }", "_ = fwidth(x);"),
        ("for (var i = 0u; i < n; i++) { _ = slope(x); }", "for (var i = 0u; i < n; i++) { _ = positive(x); }"),
    ] {
        assert_eq!(count_faults(refused, fxc::refused_by_fxc), 1, "{refused}");
        assert_eq!(count_faults(taken, fxc::refused_by_fxc), 0, "{taken}");
    }
}
